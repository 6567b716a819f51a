"""The settings that every kind of training run has."""

import dataclasses
from typing import Any, ClassVar, Self

from wordbase.settings import within
from wordbase.text import stop_words
from wordbase.text.settings import TextSettings


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunSettings(TextSettings):
    """The settings of any training run.

    Attributes:
      seed: Decides every random draw of training.
      checkpoint_seconds: The time between checkpoints.
      devices: How many of each process's devices to use, or 0 for all. It can change when a run
        resumes.
    """

    KIND: ClassVar[str]  # The kind of model, as saved folders and messages name it.
    SIZES: ClassVar[tuple[str, ...]]  # The fields that `memory_needed` grows with.
    EXTENDABLE: ClassVar[tuple[str, ...]] = ()  # The fields that may grow when a run resumes.

    seed: int = within(0, 2**32 - 1, default=0)
    checkpoint_seconds: float = within(0, default=30.0)
    devices: int = within(0, default=0)

    def memory_needed(self, words: int) -> int:
        """Roughly the most bytes that training holds at once, apart from the corpus."""
        raise NotImplementedError

    def recipe(self) -> dict[str, Any]:
        """Returns the fields that decide the model, as a model saves them."""
        values = dataclasses.asdict(self)
        del values["checkpoint_seconds"], values["devices"]
        return stop_words.with_digests(values)

    @property
    def run_kind(self) -> str:
        """What a work folder's manifest calls a run with these settings."""
        return f"{self.KIND} run"

    def for_corpus(self, tokens: int) -> Self:
        """Returns a copy in which the fields that follow the size of the corpus have values."""
        return self

    def for_compiling(self) -> Self:
        """Blanks the fields that a round does not read, so that more runs share compiled code."""
        return dataclasses.replace(self, seed=0, checkpoint_seconds=0, devices=0)

    def format_1_defaults(self) -> dict[str, Any]:
        """The old default of each field that is left at a default that has changed since format 1.

        A run that was saved with the old value can then resume without naming it.
        """
        return {}

    def resuming(self, saved: dict[str, Any]) -> Self:
        """Returns a copy that takes from a run's `saved` settings what these leave open."""
        return self

    def identity(self) -> dict[str, Any]:
        """The fields that must stay the same when a run resumes."""
        return {name: value for name, value in self.recipe().items() if name not in self.EXTENDABLE}
