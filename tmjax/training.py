"""The trainers of the two machines."""

import dataclasses
from typing import Any

import jax.numpy as jnp
import numpy as np

from tmjax import any_of, paper
from tmjax.any_of import AnyOfState, machine, migration, pacing, rounds
from tmjax.any_of.clauses import Columns
from tmjax.embedding.model import Model
from tmjax.embedding.pool import SAMPLE_TOKENS, Pool
from tmjax.forms import Form
from tmjax.literals import choose_literals
from tmjax.paper import PaperState
from tmjax.settings import MachineSettings, TMSettings
from wordbase.arrays.sharding import BY_COLUMN, BY_ROW, REPLICATED
from wordbase.errors import InputError
from wordbase.files.storage import Bundle
from wordbase.settings import INT32_MAX
from wordbase.text.corpus import Corpus
from wordbase.training import loop
from wordbase.training.trainer import Phase, Progress, Trainer

# How much each call of `advance` does: a second or two of work, and at most so many rounds.
_ANY_OF_WINDOWS, _ANY_OF_ROUNDS = 8_000_000, 25
_PAPER_EXAMPLES, _PAPER_ROUNDS = {"batched": 100_000, "exact": 2_000}, 100


class _MachineTrainer(Trainer):
    UNIT = "rounds"

    def __init__(self, corpus: Corpus, settings: MachineSettings) -> None:
        self.literal_words = choose_literals(corpus.vocabulary, settings)
        self._sample = corpus.sample(SAMPLE_TOKENS)
        super().__init__(corpus, settings)
        self.total = settings.for_corpus(corpus.vocabulary.total).rounds or 0
        self._has_default_rounds = settings.rounds is None
        # A model's settings must resume its run, so the other fields stay as they were given.
        self.settings = dataclasses.replace(settings, rounds=self.total)

    def _settings_after(self, done: int) -> Any:
        """A model records the rounds that it has had, which are fewer if it was stopped."""
        return dataclasses.replace(self.settings, rounds=done)

    def _run(self, state: Any, numbers: range, examples: int) -> Progress:
        """`examples` is how many the whole run has drawn by the end of those rounds."""
        state, means = self.run_steps(state, numbers)
        metrics = {name: round(value, 4) for name, value in means.items()}
        return Progress(state, numbers.stop, {"examples": examples, **metrics})

    def _next_rounds(self, done: int, wanted: int, most: int) -> range:
        return range(done, min(done + min(max(wanted, 1), most), self.total))


class AnyOfTrainer(_MachineTrainer):
    """Trains the default machine. Each device has some words' weights, and tests some literals.

    Given the clauses, one word's weights need nothing from another's. So the devices exchange
    weights only in the rounds in which clauses learn.
    """

    LEARNER = any_of
    SPECS = AnyOfState(memory=REPLICATED, weights=BY_ROW, rivals=BY_ROW)  # type: ignore[arg-type]

    def phases(self, number: int) -> list[Phase]:
        # Chosen here on the host, because a compiled branch makes an accelerator wait.
        due = [phase for phase, is_due in rounds.schedule(number, self.config.settings) if is_due]
        return [*due, rounds.update_weights]

    def advance(self, state: AnyOfState, done: int) -> Progress:
        settings = self.config.settings
        rates = np.asarray(self.index.rates, np.int64)
        words = int(rates.sum()) // pacing.EVERY_ROUND
        wanted = _ANY_OF_WINDOWS // (words * settings.windows_in_batch)
        numbers = self._next_rounds(done, wanted, _ANY_OF_ROUNDS)
        batches = int(pacing.batches_before(numbers.stop, rates).sum())
        return self._run(state, numbers, batches * 2 * settings.examples_per_label)

    def model(self, state: AnyOfState, done: int) -> Model:
        settings, text = self._settings_after(done), (self._sample, self.index.windows)
        return Model.from_state(state, self.vocabulary, self.literal_words, settings, *text)

    def upgrade(self, checkpoint: Bundle, settings: dict[str, Any]) -> Bundle:
        """Keeps the clauses and weights. Clauses that were still learning start that again."""
        done, warm_up = checkpoint.metadata["done"], rounds.WARM_UP_ROUNDS
        if warm_up < done < min(warm_up + self.settings.clause_rounds, self.total):
            done = warm_up
        if self._has_default_rounds:  # Format 1 took more of its narrower rounds by default.
            done = min(done, self.total)
        before = dataclasses.replace(self.settings, common_words=settings["common_words"])
        old_words = choose_literals(self.vocabulary, before)
        counts = np.asarray(self.index.literal_counts) if done < self.total else None
        state = migration.from_format_1(
            checkpoint.arrays, old_words, self.start(), self.literal_words, counts
        )
        return Bundle(checkpoint.metadata | {"done": done}, loop.named_leaves(state))


class FrozenTrainer(AnyOfTrainer):
    """Trains the default machine's weights on `clauses`, the arrays of another model's pool."""

    def __init__(
        self, clauses: dict[str, np.ndarray], corpus: Corpus, settings: TMSettings
    ) -> None:
        self._clauses, self._pool = clauses, Pool(clauses, corpus.vocabulary)
        if (self._pool.word_ids == len(corpus.vocabulary)).all():
            raise InputError(
                "The corpus has no word of the clauses of `clauses_from` min_count times. "
                "Train that model on text of the same kind, or on this text too."
            )
        # Every word is a literal, and one that no clause holds gets no column.
        every_word = {"literals": len(corpus.vocabulary), "common_words": 0, "literal_words": ()}
        super().__init__(corpus, dataclasses.replace(settings, **every_word))  # type: ignore[arg-type]
        self.settings = dataclasses.replace(settings, rounds=self.total)

    def start(self) -> AnyOfState:
        near, ordered = (len(self._pool.forms.get(form, ())) for form in (Form.ANY, Form.AFTER))
        clause = self._pool.clause_of_word[: len(self.vocabulary)]
        return machine.with_clauses(jnp.asarray(clause), Columns(near, ordered))

    def model(self, state: AnyOfState, done: int) -> Model:
        weights, text = np.asarray(state.weights), (self._sample, self.index.windows)
        return Model.from_weights(
            weights, self._clauses, self.vocabulary, self._settings_after(done), *text
        )


class PaperTrainer(_MachineTrainer):
    """Trains the paper's machine. Each device has some clauses, with their weights."""

    LEARNER = paper
    SPECS = BY_COLUMN

    def advance(self, state: PaperState, done: int) -> Progress:
        wanted = _PAPER_EXAMPLES[self.settings.step] // self.index.words
        numbers = self._next_rounds(done, wanted, _PAPER_ROUNDS)
        _refuse_overflow(state, numbers)
        return self._run(state, numbers, numbers.stop * self.index.words)

    def model(self, state: PaperState, done: int) -> Model:
        settings = self._settings_after(done)
        return Model.from_state(state, self.vocabulary, self.literal_words, settings, self._sample)


def _refuse_overflow(state: PaperState, numbers: range) -> None:
    """A weight moves by at most 1 a round, and a vote is a sum of weights."""
    limit = INT32_MAX // state.weights.shape[1]
    if numbers.stop >= limit and int(abs(state.weights).max()) + len(numbers) >= limit:
        raise InputError(
            f"After {numbers.start:,} rounds a vote could overflow 32 bits. "
            f"Set rounds={numbers.start} to keep the model as it is."
        )
