"""FIRE's trainer, which also checks that a run has not diverged."""

import functools
import math
import statistics

import jax
import jax.numpy as jnp
import optax

from firejax.embedding.model import Model
from firejax.learning import FireState, learner
from firejax.settings import FireSettings
from wordbase.errors import InputError
from wordbase.text.corpus import Corpus
from wordbase.training.trainer import Phase, Progress, Trainer

# How much each call of `advance` does: about a second's work, and at most so many updates.
_ADVANCE_PAIRS, _ADVANCE_UPDATES = 4_000_000, 250
_CHECKED_PAIRS, _MAX_CHECKED_UPDATES = 20_000, 50
# Times their values at the start. A sound run spreads the locations by about 1.1, or 3 if planar.
_MOST_SPREAD = {"radial": 1.8, "planar": 10, "mlp": 10}
_MOST_LOSS, _MOST_LOSS_IF_APART = 1.25, 0.7


class FireTrainer(Trainer):
    """Trains FIRE. Each device has all the parameters, and some of each batch's micro-batches."""

    LEARNER = learner
    UNIT = "pairs"

    def __init__(self, corpus: Corpus, settings: FireSettings) -> None:
        super().__init__(corpus, settings)
        self.plan = settings.plan(len(corpus.vocabulary))
        self.total = self.plan.updates * self.plan.batch_pairs

    def phases(self, number: int) -> list[Phase]:
        return [learner.run_rounds]

    def advance(self, state: FireState, done: int) -> Progress:
        first = done // self.plan.batch_pairs
        count = min(-(-_ADVANCE_PAIRS // self.plan.batch_pairs), _ADVANCE_UPDATES)
        calls = range(first, min(first + count, self.plan.updates), learner.ROUNDS_A_CALL)
        last = min(calls[-1] + calls.step, self.plan.updates)
        state, means = self.run_steps(state, calls)
        if not math.isfinite(means["loss"] + float(_norm(state.variables))):
            raise _diverged(f"the loss is not finite after update {first:,}")
        if last == self.plan.updates:
            self._refuse_diverged(state)
        metrics = {"loss": round(means["loss"], 5), "counted": round(means["counted"], 4)}
        return Progress(state, last * self.plan.batch_pairs, {"updates": last, **metrics})

    def model(self, state: FireState, done: int) -> Model:
        return Model.from_variables(state.variables, self.vocabulary, self.settings)

    def _refuse_diverged(self, state: FireState) -> None:
        """Fields that fly apart leave the loss finite, and little different from the start's."""
        start = self.layout.place(self.start())
        before, after = map(self._held_out_loss, (start, state))
        first, last = (float(_norm(each.variables["params"]["x"])) for each in (start, state))
        is_apart = last > _MOST_SPREAD[self.settings.method.field] * first
        if after > (_MOST_LOSS_IF_APART if is_apart else _MOST_LOSS) * before:
            raise _diverged(
                f"the loss went from {before:.3g} to {after:.3g}, and the locations lie "
                f"{last / first:.2g} times as far out"
            )

    def _held_out_loss(self, state: FireState) -> float:
        """The loss on the batches that would follow the last. A round donates its state."""
        count = min(-(-_CHECKED_PAIRS // self.plan.batch_pairs), _MAX_CHECKED_UPDATES)
        numbers = range(self.plan.updates, self.plan.updates + count)
        losses = (self.run_round(_copy(state), number)[1]["loss"] for number in numbers)
        return statistics.fmean(map(float, losses))


def _diverged(sign: str) -> InputError:
    return InputError(
        f"Training has diverged: {sign}. No model was saved. Lower `learning_rate`, in a new "
        "work folder."
    )


_copy = jax.jit(functools.partial(jax.tree.map, jnp.copy))
_norm = jax.jit(optax.tree.norm)
