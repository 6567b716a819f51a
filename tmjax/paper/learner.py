"""The paper's machine, behind the interface that all learners have."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Int, PRNGKeyArray

from tmjax import machine
from tmjax.feedback import paper_feedback
from tmjax.literals import choose_literals, choose_targets
from tmjax.machine import Example, Hyperparameters, Info, PaperState
from tmjax.paper import batched, exact, sampling
from tmjax.settings import PaperSettings
from wordbase.arrays import by_platform
from wordbase.arrays.sharding import Shard
from wordbase.text.corpus import Corpus
from wordbase.training.learner import Metrics, Place

_STEPS = {"batched": batched.step, "exact": exact.step}
# Up to so many cells, an accelerator draws a whole round at once, in far fewer launches.
_MOST_DRAWN = 1 << 29
_UNROLLED = 10  # Batches.


class PaperIndex(NamedTuple):
    """A corpus as the paper's machine reads it.

    Attributes:
      contexts: which contexts hold each word, and which literals each context holds.
      seeds: the literal that each clause starts as, or None if clauses start empty.
      targets: the word that each row of weights is for, or None if every word has its own.
    """

    contexts: sampling.ContextIndex
    seeds: Int[Array, "clauses"] | None
    targets: Int[Array, "rows"] | None = None

    @property
    def words(self) -> int:
        """How many words are learned."""
        return len(self.contexts.literal_of_word if self.targets is None else self.targets)

    @property
    def literal_words(self) -> Int[Array, "literals"]:
        """The word id of each literal."""
        return self.contexts.literal_words


def build_index(
    corpus: Corpus, settings: PaperSettings, place: Place = jax.device_put
) -> PaperIndex:
    """Chooses the literals and the clauses' starts, and indexes the contexts.

    Args:
      corpus: from `wordbase.text.preparing.prepare`.
      settings: the machine's.
      place: puts the arrays on devices.

    Returns:
      The index that the other functions take.
    """
    literal_words = choose_literals(corpus.vocabulary, settings)
    contexts = sampling.build_index(corpus, literal_words, place=lambda on_host: on_host)
    seeds = _choose_seeds(contexts, settings) if settings.seeded else None
    targets = choose_targets(corpus.vocabulary, settings) if settings.targets else None
    return place(PaperIndex(contexts, seeds, targets))  # type: ignore[arg-type]


def init(key: PRNGKeyArray, index: PaperIndex, settings: PaperSettings) -> PaperState:
    """Makes an untrained machine.

    Args:
      key: decides the weights, each of which is +1 or -1.
      index: from `build_index`.
      settings: those given to `build_index`.

    Returns:
      The state before the first step.
    """
    return machine.init(key, index.words, settings.clauses, len(index.literal_words), index.seeds)


def sample(
    key: PRNGKeyArray, state: PaperState, index: PaperIndex, settings: PaperSettings
) -> Example:
    """Draws one example for each of up to `batch_size` distinct random words (Algorithm 1).

    Args:
      key: decides the words and their examples.
      state: unused, because this machine's examples do not depend on what it has learned.
      index: from `build_index`.
      settings: give `batch_size` and `accumulation`.

    Returns:
      A batch of examples.
    """
    order_key, examples_key = jax.random.split(key)
    targets = sampling.shuffled_targets(order_key, index.words, settings.batch_size)[0]
    return _examples(examples_key, index, targets, settings)


def step(
    key: PRNGKeyArray,
    state: PaperState,
    batch: Example,
    index: PaperIndex,
    settings: PaperSettings,
    devices: int = 1,
) -> tuple[PaperState, Info]:
    """Learns clauses and weights from a batch (section 3.3), by `batched.step` or `exact.step`.

    Args:
      key: decides the feedback.
      state: from `init` or the last step.
      batch: from `sample`.
      index: unused, because a batch holds all that this machine needs.
      settings: choose the step, and give T, s, the literal budget and the `rule`.
      devices: inside a `jax.shard_map`, how many devices the clauses are divided among.

    Returns:
      The next state, and the old state's votes on the batch.
    """
    hyper = Hyperparameters(settings.margin, settings.specificity, settings.literal_budget)
    rule = settings.rule if callable(settings.rule) else paper_feedback
    return _STEPS[settings.step](key, state, batch, hyper, rule, Shard(settings.clauses, devices))


def run_round(
    key: PRNGKeyArray,
    state: PaperState,
    number: Int[ArrayLike, ""],
    index: PaperIndex,
    settings: PaperSettings,
    devices: int = 1,
) -> tuple[PaperState, Metrics]:
    """Runs one round of `train`, in which every word is the target of one example.

    Args:
      key: the same for all the rounds of a run.
      state: from `init` or the last round.
      number: of this round, from 0.
      index: from `build_index`.
      settings: those given to `build_index`.
      devices: inside a `jax.shard_map`, how many devices the clauses are divided among.

    Returns:
      The next state, and the round's mean `accuracy`, `firing_rate` and `absolute_votes`.
    """

    order_key, batches_key = jax.random.split(jax.random.fold_in(key, number))
    targets = sampling.shuffled_targets(order_key, index.words, settings.batch_size)
    sample_keys, step_keys = jax.vmap(jax.random.split, out_axes=1)(
        jax.random.split(batches_key, len(targets))
    )

    def draw(key: PRNGKeyArray, targets: Array) -> Example:
        return _examples(key, index, targets, settings)

    def learn(state: PaperState, key: PRNGKeyArray, batch: Example) -> tuple[PaperState, Any]:
        state, info = step(key, state, batch, index, settings, devices=devices)
        return state, (info, batch.label, batch.target < index.words)

    def drawing_in_turn() -> tuple[PaperState, Any]:
        turns = (step_keys, sample_keys, targets)
        return jax.lax.scan(
            lambda state, each: learn(state, each[0], draw(*each[1:])), state, turns
        )

    def drawing_at_once() -> tuple[PaperState, Any]:
        turns = (step_keys, jax.vmap(draw)(sample_keys, targets))
        return jax.lax.scan(lambda state, each: learn(state, *each), state, turns, unroll=_UNROLLED)

    fits = targets.size * len(index.literal_words) <= _MOST_DRAWN
    state, (info, label, is_real) = by_platform(
        cpu=drawing_in_turn, accelerator=drawing_at_once if fits else drawing_in_turn
    )
    sums = jnp.sum(machine.example_metrics(info, label) * is_real, axis=(1, 2))
    return state, machine.named_metrics(sums / index.words, settings.clauses)


def _examples(
    key: PRNGKeyArray, index: PaperIndex, rows: Int[Array, "batch"], settings: PaperSettings
) -> Example:
    """Draws an example for each of some rows of weights. A row past the last is padding."""
    if index.targets is None:
        return sampling.sample(key, index.contexts, rows, settings.accumulation)
    padding = len(index.contexts.literal_of_word)
    words = index.targets.at[rows].get(mode="fill", fill_value=padding)
    batch = sampling.sample(key, index.contexts, words, settings.accumulation)
    return batch._replace(target=jnp.where(batch.target < padding, rows, index.words))


def _choose_seeds(
    contexts: sampling.ContextIndex, settings: PaperSettings
) -> Int[np.ndarray, "clauses"]:
    """Chooses among the literals that are frequent enough to stay in a clause.

    A clause settles at firing on 1/(s+1) of the examples, so a rarer literal would be forgotten.
    """
    rates = sampling.presence_rates(contexts, settings.accumulation)
    lasting = np.flatnonzero(rates >= 1 / (settings.specificity + 1))
    seeds = (lasting if len(lasting) else np.arange(len(rates)))[: settings.clauses][::-1]
    return np.resize(seeds, settings.clauses)
