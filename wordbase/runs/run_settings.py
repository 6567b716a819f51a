"""The settings that every kind of training run has."""

import dataclasses
from typing import Any, ClassVar, Self

from wordbase.runs.settings import within
from wordbase.text import stop_words
from wordbase.text.settings import TextSettings


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunSettings(TextSettings):
    """docs/settings.md describes each field."""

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
        """The fields that decide the model, as they are saved."""
        values = dataclasses.asdict(self)
        del values["checkpoint_seconds"], values["devices"]
        return stop_words.with_digests(values)

    def for_compiling(self) -> Self:
        """Runs that differ only in their seed or their checkpoints share their compiled code."""
        return dataclasses.replace(self, seed=0, checkpoint_seconds=0, devices=0)

    def format_1_defaults(self) -> dict[str, Any]:
        """For each field that is left at a default that has changed, what format 1 saved for it."""
        return {}

    def resuming(self, saved: dict[str, Any]) -> Self:
        """These settings, with what they leave open taken from those of the run that goes on."""
        return self

    def identity(self) -> dict[str, Any]:
        """The fields that must stay the same when a run resumes."""
        return {name: value for name, value in self.recipe().items() if name not in self.EXTENDABLE}
