"""FIRE's settings: the defaults, and the reference implementation's recipe."""

import dataclasses
import math
from typing import Any, NamedTuple, Self

from firejax.words import Form
from wordbase.errors import InputError
from wordbase.settings import one_of, within
from wordbase.training.settings import RunSettings

_PAIRS_A_WORD = {"map": 7_500, "spectral": 25_000, "random": 25_000}  # By start.
_MIN_PAIRS = 2_000_000
_MIN_UPDATES = 1_000
_MIN_BATCH = 40_960
_CACHED_WORK = 163_840  # Pairs times layers times locations, at which a CPU is fastest.
_BLOCK_PAIRS = 48 * 48
_TEACHER_BYTES = 16_000  # For each word, while the teacher's vectors are found.


class Method(NamedTuple):
    """The settings whose defaults depend on the field."""

    field: str
    layers: int
    locations: int
    start: str
    loss: str
    smoothing: float


_RADIAL = Method("radial", 8, 6, "map", "teacher", 0.0)
_PLANAR = Method("planar", 4, 10, "spectral", "skip_gram", 1.0)


class Plan(NamedTuple):
    """A run is `updates` batches, each of `micro_batches` arrays of `rows` by `columns` pairs."""

    updates: int
    micro_batches: int
    rows: int
    columns: int

    @property
    def batch_pairs(self) -> int:
        return self.micro_batches * self.rows * self.columns


@dataclasses.dataclass(frozen=True, kw_only=True)
class FireSettings(RunSettings):
    """The settings of FIRE. `method` gives the values that training uses for those left at None.

    Attributes:
      dim: D, the dimensions of the space. Pictures need 2.
      layers: L, the bumps, planar layers or MLP units of a field. None means 8 for a radial field,
        and otherwise 4.
      locations: K, the points of a measure. None means 6 for a radial field, and otherwise 10.
      field: "radial" for bumps, "planar" for the paper's layers, or "mlp" for sigmoid units and a
        linear output. None means radial, or planar if `level` is set. A resumed run keeps its own.
      level: What a planar field tends to far from its ridges. At -1 its sign is flipped too.
      learn_masses: Whether masses are learned. If not, every mass is 1, which the paper calls
        FIRE/m.
      bound: If not 0, locations stay within this distance of 0 on each axis.
      window: How far apart the words of a pair can be, in the teacher's counts and in skip-gram.
      window_kind: For skip-gram. "tapered" counts only the words that pass subsampling and weighs
        nearer ones more, as word2vec does. "fixed" counts all words, and weighs them equally.
      subsampling: word2vec's t, which drops frequent words for the teacher and for skip-gram. It is
        raised to 0.1 / words in a small vocabulary, and 0 drops nothing.
      smoothing: How far skip-gram's labels move from 1 or 0 towards the teacher's. None means 0 for
        a radial field, and otherwise 1.
      start: Where the parameters start: "map" or "spectral", which come from the teacher, or
        "random". None means the map for a radial field, and otherwise spectral.
      loss: What training fits: the "teacher", or the text by "skip_gram". None means the teacher
        for a radial field, unless `smoothing` is set, and otherwise skip-gram.
      optimizer: "rmsprop" with linear decay, or AdamW on a "one_cycle" schedule.
      learning_rate: The peak rate. RMSProp scales it for each table. From the map start it takes a
        fifth of the rate, unless the field is radial and the loss is the teacher's.
      pairs: How many pairs to draw in all. None means 7,500 for each word from the map start and
        25,000 from the others, and at least 2 million.
      batch_size: The pairs in an update. None means 2 for each word, and at least 40,960. It
        shrinks to give a short run about 1,000 updates.
      micro_batch: How many pairs are computed at once. 0 means 48 by 48 for the teacher, and
        163,840 / (L K) for skip-gram.
    """

    KIND = "FIRE"
    SIZES = ("vocab_size", "dim", "layers", "locations", "batch_size", "micro_batch")

    context: str = one_of("document", "sentence")
    max_context: int = within(2, 100_000, default=10_000)

    dim: int = within(1, default=2)
    layers: int | None = within(1, default=None)
    locations: int | None = within(1, default=None)
    field: str | None = one_of(None, "radial", "planar", "mlp")
    level: int = within(-1, 1, default=0)
    learn_masses: bool = True
    bound: float = within(0, default=0.0)

    window: int = within(1, 100, default=4)
    window_kind: str = one_of("tapered", "fixed")
    subsampling: float = within(0, 1, default=1e-5)
    smoothing: float | None = within(0, 1, default=None)

    start: str | None = one_of(None, "map", "spectral", "random")
    loss: str | None = one_of(None, "teacher", "skip_gram")
    optimizer: str = one_of("rmsprop", "one_cycle")
    learning_rate: float = within(0, 1e38, default=0.04)
    pairs: int | None = within(1, 10**12, default=None)
    batch_size: int | None = within(1, default=None)
    micro_batch: int = within(0, default=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.level and self.field == "radial":
            raise InputError("A radial field has no `level`. Leave it at 0, or set field='planar'.")

    @property
    def form(self) -> Form:
        """The two settings that turn stored parameters into fields and measures."""
        return Form(self.level, self.bound)

    @property
    def method(self) -> Method:
        """What training uses. A `level` asks for a planar field, and `smoothing` for skip-gram."""
        field = self.field or ("planar" if self.level else "radial")
        usual = (_RADIAL if field == "radial" else _PLANAR)._replace(field=field)
        if self.smoothing is not None:
            usual = usual._replace(loss="skip_gram")
        given = {name: getattr(self, name) for name in Method._fields}
        return usual._replace(**{name: each for name, each in given.items() if each is not None})

    @property
    def parameters(self) -> int:
        """A word's parameters: (D+2)L + (D+1)K if radial, and (2D+1)L + (D+1)K if planar."""
        dim, (field, layers, locations, *_) = self.dim, self.method
        a_layer = 2 * dim + 1 if field == "planar" else dim + 2
        return a_layer * layers + (field == "mlp") + (dim + self.learn_masses) * locations

    def recipe(self) -> dict[str, Any]:
        return super().recipe() | self.method._asdict()

    def resuming(self, saved: dict[str, Any]) -> Self:
        return dataclasses.replace(self, field=self.field or saved.get("field"))

    def format_1_defaults(self) -> dict[str, Any]:
        return {"loss": None} if self.method.loss == "skip_gram" else {}

    def plan(self, words: int) -> Plan:
        """Divides a run into updates and micro-batches.

        Args:
          words: the size of the vocabulary.

        Returns:
          The plan. A short run gets smaller batches, so that it still has enough updates to learn.
        """
        method = self.method
        pairs = self.pairs or max(_PAIRS_A_WORD[method.start] * words, _MIN_PAIRS)
        # An update passes over every word, so with a fixed batch the time would be quadratic.
        batch_size = min(self.batch_size or max(2 * words, _MIN_BATCH), pairs // _MIN_UPDATES)
        if method.loss == "teacher":
            rows = columns = max(math.isqrt(min(self.micro_batch or _BLOCK_PAIRS, batch_size)), 4)
        else:
            micro_batch = self.micro_batch or _CACHED_WORK // (method.layers * method.locations)
            rows = 2 * self.window
            columns = max(min(micro_batch, batch_size) // rows, 2 * rows)
        batch = Plan(1, max(batch_size // (rows * columns), 1), rows, columns)
        return batch._replace(updates=-(-pairs // batch.batch_pairs))

    def memory_needed(self, words: int) -> int:
        plan, method = self.plan(words), self.method
        evaluations = plan.rows * plan.columns * method.locations * method.layers
        floats = words * self.parameters + 16 * plan.batch_pairs + 2 * evaluations * (self.dim + 1)
        return 16 * floats + words * _TEACHER_BYTES


REFERENCE = FireSettings(
    field="planar",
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
