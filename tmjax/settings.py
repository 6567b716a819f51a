"""The Tsetlin Machine's settings: the defaults, and the paper's."""

import dataclasses
import math
from typing import Any, Self

from wordbase.errors import InputError
from wordbase.runs.run_settings import RunSettings
from wordbase.runs.settings import Words, one_of, within

MAX_BATCH = 8192  # A batch's moves must fit the 16 bits in which they are summed.
MAX_WEIGHT = 2**14  # With a batch's moves, an "any of" weight must fit 16 bits.
_FULL_BATCH = 256
_FORMAT_1_DEFAULTS = {
    "clauses": 4096,
    "common_words": 100,
    "margin": 150,
    "specificity": 1.0,
    "batch_size": 256,
    "links": 0.1,
    "clause_rounds": 24,
    "window": 5,
    "subsampling": 1e-5,
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class TMSettings(RunSettings):
    """docs/settings.md describes each field."""

    KIND = "Tsetlin Machine"
    SIZES = ("clauses", "vocab_size", "literals", "accumulation", "batch_size")
    EXTENDABLE = ("rounds",)

    context: str = one_of("document", "sentence")
    max_context: int = within(2, 100_000, default=10_000)
    step: str = one_of("any_of", "batched", "exact")
    clauses: int = within(1, default=5120)
    literals: int = within(1, default=20_000)
    common_words: int = within(0, default=0)
    literal_words: Words = ()
    margin: int = within(1, 2**24, default=100)
    specificity: float = within(1, 10_000, default=2.05)
    accumulation: int = within(1, 10_000, default=1)
    literal_budget: int = within(0, default=8)
    rounds: int | None = within(1, default=None)
    batch_size: int | None = within(1, MAX_BATCH, default=None)
    links: float = within(0, 1, default=0.15)
    smoothing: float | None = within(0, 10, default=None)
    seeded: bool = True
    clause_rounds: int = within(0, default=12)
    window: int = within(1, 64, default=15)
    subsampling: float = within(0, 1, default=2e-4)
    rivals: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step != "any_of":
            if self.specificity == TMSettings.specificity and self.batch_size is None:
                raise InputError(
                    f"step={self.step!r} needs the paper's settings, such as its specificity. "
                    "Start from config=tmjax.PAPER, or --config=configs/tm_paper.py."
                )
        elif not self.seeded:
            raise InputError("seeded=False needs the paper's rule. Start from config=tmjax.PAPER.")
        elif self.margin > MAX_WEIGHT:
            raise InputError(f"margin={self.margin} must be at most {MAX_WEIGHT:,}.")
        elif not self.examples_per_label:
            raise InputError(
                f"batch_size={self.windows_in_batch} must be at least twice "
                f"accumulation={self.accumulation}, to hold an example of each label."
            )

    @property
    def required_words(self) -> Words:
        return self.keep_words + self.literal_words

    @property
    def windows_in_batch(self) -> int:
        """`batch_size`, or that of a large corpus until `for_corpus` has settled it."""
        return self.batch_size or _FULL_BATCH

    @property
    def examples_per_label(self) -> int:
        """In a word's batch, for the default machine."""
        return self.windows_in_batch // (2 * self.accumulation)

    def for_corpus(self, tokens: int) -> Self:
        """Settles the fields that follow the size of the corpus.

        More text has more to teach, so it gets larger batches and then more rounds. In little
        text most weights rest on a few passages, so it gets smoothing.
        """
        root, is_default_machine = math.isqrt(tokens), self.step == "any_of"
        batch = 32 * max(round(root / 1000), 2) * self.accumulation
        smoothing = min(max(math.sqrt(8e6 / tokens) - 0.5, 0), 3) * is_default_machine
        return dataclasses.replace(
            self,
            rounds=self.rounds or min(max(root // 150, 32), 100),
            batch_size=self.batch_size
            or (min(batch, _FULL_BATCH) if is_default_machine else _FULL_BATCH),
            smoothing=smoothing if self.smoothing is None else self.smoothing,
        )

    def format_1_defaults(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in _FORMAT_1_DEFAULTS.items()
            if getattr(self, name) == getattr(TMSettings, name)
        }

    def memory_needed(self, words: int) -> int:
        literals = min(len(self.literal_words) or self.literals, words)
        if self.step == "any_of":
            slots = 2 * self.window + 2
            # Weights, a copy and their links; each literal's trials; and a block of batches.
            per_word = 4 * min(self.clauses, 3 * literals) + 4096
            trials = literals * slots * 256 + 2048 * self.windows_in_batch * slots
            basis = 8 * min(words, 8192) * min(self.clauses, 3 * literals) * (self.smoothing != 0)
            return words * per_word + max(trials, basis)  # The second is for smoothing, at the end.
        batch = min(self.windows_in_batch, words)
        per_clause = 12 * words + 8 * literals + 16 * batch
        return self.clauses * per_clause + batch * (4 * literals + 64 * self.accumulation)


PAPER = TMSettings(
    context="sentence",
    max_context=64,
    step="batched",
    clauses=600,
    literals=4096,
    common_words=100,
    margin=1200,
    specificity=5.0,
    accumulation=25,
    rounds=2000,
    literal_budget=0,
    batch_size=2048,
    links=1.0,
)
