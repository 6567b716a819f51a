"""FIRE's settings: the defaults, and the reference implementation's recipe."""

import dataclasses
from typing import NamedTuple

from firejax.words import Form
from wordbase.runs.run_settings import RunSettings
from wordbase.runs.settings import one_of, within

_PAIRS_A_WORD = 25_000
_MIN_PAIRS = 2_000_000
_MIN_UPDATES = 1_000
_MIN_BATCH = 40_960
_CACHED_WORK = 163_840  # Pairs times layers times locations, at which a CPU is fastest.


class Plan(NamedTuple):
    """A run is `updates` batches, each of `rings` rings of `ring` words of text."""

    updates: int
    rings: int
    ring: int
    window: int

    @property
    def batch_pairs(self) -> int:
        return self.rings * self.ring * 2 * self.window


@dataclasses.dataclass(frozen=True, kw_only=True)
class FireSettings(RunSettings):
    """docs/settings.md describes each field."""

    KIND = "FIRE"
    SIZES = ("vocab_size", "dim", "layers", "locations", "batch_size", "micro_batch")

    context: str = one_of("document", "sentence")
    max_context: int = within(2, 100_000, default=10_000)

    dim: int = within(1, default=2)
    layers: int = within(1, default=4)
    locations: int = within(1, default=10)
    field: str = one_of("planar", "mlp")
    level: int = within(-1, 1, default=0)
    learn_masses: bool = True
    bound: float = within(0, default=0.0)

    window: int = within(1, 100, default=4)
    window_kind: str = one_of("tapered", "fixed")
    subsampling: float = within(0, 1, default=1e-5)
    smoothing: float = within(0, 1, default=1.0)

    start: str = one_of("spectral", "random")
    optimizer: str = one_of("rmsprop", "one_cycle")
    learning_rate: float = within(0, 1e38, default=0.04)
    pairs: int | None = within(1, 10**12, default=None)
    batch_size: int | None = within(1, default=None)
    micro_batch: int = within(0, default=0)

    @property
    def form(self) -> Form:
        return Form(self.level, self.bound)

    def plan(self, words: int) -> Plan:
        """A short run gets smaller batches, so that it still has enough updates to learn."""
        pairs = self.pairs or max(_PAIRS_A_WORD * words, _MIN_PAIRS)
        # An update passes over every word, so with a fixed batch the time would be quadratic.
        batch_size = self.batch_size or max(2 * words, _MIN_BATCH)
        centres = max(min(batch_size, pairs // _MIN_UPDATES) // (2 * self.window), 1)
        micro_batch = self.micro_batch or _CACHED_WORK // (self.layers * self.locations)
        ring = max(min(micro_batch // (2 * self.window), centres), 4 * self.window)
        batch = Plan(1, max(centres // ring, 1), ring, self.window)
        return batch._replace(updates=-(-pairs // batch.batch_pairs))

    def memory_needed(self, words: int) -> int:
        plan, dim, layers = self.plan(words), self.dim, self.layers
        parameters = (2 * dim + 1) * layers + (dim + 1) * self.locations
        looked_up = 2 * plan.rings * plan.ring * (parameters + layers**2 + 64 * self.window)
        points = 4 * self.window * plan.ring * self.locations
        return 16 * (words * parameters + looked_up + points * layers * (dim + 1))


REFERENCE = FireSettings(
    level=1,
    window=10,
    window_kind="fixed",
    subsampling=1e-4,
    smoothing=0.0,
    start="random",
    optimizer="one_cycle",
    learning_rate=0.005,
    pairs=1_638_400_000,
    batch_size=163_840,
    micro_batch=5_120,
)
