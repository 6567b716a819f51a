"""The Tsetlin Machine's settings: the defaults, and the paper's."""

import dataclasses
import math
from typing import Self

from wordbase.errors import InputError
from wordbase.runs.run_settings import RunSettings
from wordbase.runs.settings import Words, one_of, within

MAX_BATCH = 8192  # A batch's moves must fit the 16 bits in which they are summed.
MAX_WEIGHT = 2**14  # With a batch's moves, an "any of" weight must fit 16 bits.


@dataclasses.dataclass(frozen=True, kw_only=True)
class TMSettings(RunSettings):
    """docs/settings.md describes each field."""

    KIND = "Tsetlin Machine"
    SIZES = ("clauses", "vocab_size", "literals", "accumulation", "batch_size")
    EXTENDABLE = ("rounds",)

    context: str = one_of("document", "sentence")
    max_context: int = within(2, 100_000, default=10_000)
    step: str = one_of("any_of", "batched", "exact")
    clauses: int = within(1, default=4096)
    literals: int = within(1, default=20_000)
    common_words: int = within(0, default=100)
    literal_words: Words = ()
    margin: int = within(1, 2**24, default=150)
    specificity: float = within(1, 10_000, default=1.0)
    accumulation: int = within(1, 10_000, default=1)
    literal_budget: int = within(0, default=8)
    rounds: int | None = within(1, default=None)
    batch_size: int = within(1, MAX_BATCH, default=256)
    links: float = within(0, 1, default=0.1)
    seeded: bool = True
    clause_rounds: int = within(0, default=24)
    window: int = within(1, 64, default=5)
    subsampling: float = within(0, 1, default=1e-5)
    rivals: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step != "any_of":
            if self.specificity == 1:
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
                f"batch_size={self.batch_size} must be at least twice "
                f"accumulation={self.accumulation}, to hold an example of each label."
            )

    @property
    def required_words(self) -> Words:
        return self.keep_words + self.literal_words

    @property
    def examples_per_label(self) -> int:
        """In a word's batch, for the default machine."""
        return self.batch_size // (2 * self.accumulation)

    def with_rounds(self, tokens: int) -> tuple[Self, int]:
        """Settles `rounds`. More text has more to teach, up to what the margin can resolve."""
        rounds = self.rounds or min(max(math.isqrt(tokens) // 40, 32), 200)
        return dataclasses.replace(self, rounds=rounds), rounds

    def memory_needed(self, words: int) -> int:
        literals = min(len(self.literal_words) or self.literals, words)
        if self.step == "any_of":
            slots = 2 * self.window * self.accumulation
            per_block = 16 * self.batch_size * 2 * self.window * (64 + slots)
            return min(self.clauses, literals) * (4 * words + 3 * literals) + per_block
        batch = min(self.batch_size, words)
        per_clause = 12 * words + 8 * literals + 16 * batch
        return self.clauses * per_clause + batch * (4 * literals + 64 * self.accumulation)


PAPER = TMSettings(
    context="sentence",
    max_context=64,
    step="batched",
    clauses=600,
    literals=4096,
    margin=1200,
    specificity=5.0,
    accumulation=25,
    rounds=2000,
    literal_budget=0,
    batch_size=2048,
    links=1.0,
)
