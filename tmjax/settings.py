"""The Tsetlin Machine's settings: the defaults, and the paper's."""

import dataclasses

from wordbase.errors import InputError
from wordbase.runs.run_settings import RunSettings
from wordbase.runs.settings import INT32_MAX, Words, one_of, within

MAX_BATCH = 8192  # A batch's moves must fit the 16 bits in which they are summed.


@dataclasses.dataclass(frozen=True, kw_only=True)
class TMSettings(RunSettings):
    """docs/settings.md describes each field."""

    KIND = "Tsetlin Machine"
    SIZES = ("clauses", "vocab_size", "literals", "accumulation", "batch_size")
    EXTENDABLE = ("rounds",)

    clauses: int = within(1, default=2048)
    literals: int = within(1, default=4096)
    common_words: int = within(0, default=100)
    literal_words: Words = ()
    margin: int = within(1, 2**24, default=1200)
    specificity: float = within(1, 10_000, default=100.0)
    accumulation: int = within(1, 10_000, default=25)
    literal_budget: int = within(0, default=0)
    rounds: int = within(1, default=600)
    clause_rounds: int = within(0, default=20)
    step: str = one_of("batched", "exact")
    batch_size: int = within(1, MAX_BATCH, default=2048)
    seeded: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.seeded and not self.clause_rounds:
            raise InputError("With seeded=False and clause_rounds=0 every clause stays empty.")

    @property
    def required_words(self) -> Words:
        return self.keep_words + self.literal_words

    def memory_needed(self, words: int) -> int:
        literals = min(len(self.literal_words) or self.literals, words)
        batch = min(self.batch_size, words)
        per_clause = 12 * words + 8 * literals + 16 * batch
        return self.clauses * per_clause + batch * (4 * literals + 64 * self.accumulation)


PAPER = TMSettings(
    clauses=600,
    margin=1200,
    specificity=5.0,
    accumulation=25,
    rounds=2000,
    clause_rounds=INT32_MAX,
)
