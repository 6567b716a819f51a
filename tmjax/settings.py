"""The settings of the two machines: `TMSettings` for the default one, and `PaperSettings`."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from wordbase.errors import InputError
from wordbase.naming import name_of
from wordbase.settings import Function, Settings, Words, fields_of, one_of, within
from wordbase.training.settings import RunSettings

MAX_BATCH = 8192  # A batch's moves must fit the 16 bits in which they are summed.
MAX_WEIGHT = 2**14  # With a batch's moves, an "any of" weight must fit 16 bits.
_FULL_BATCH = 256
# The fields that only one machine has. The saved format lists them all for either machine.
_UNSHARED = (
    "seeded",
    "clause_rounds",
    "window",
    "subsampling",
    "rivals",
    "equal_batches",
    "clauses_from",
    "targets",
)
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
class MachineSettings(RunSettings):
    """The fields that both machines have. Each machine gives its own defaults and limits.

    Attributes:
      literals: How many words clauses can be made of. Every word is still embedded.
      common_words: How many of the most frequent words are not literals. At most a tenth of the
        vocabulary is left out.
      literal_words: Your own literals, in place of the last two settings: a list or a file. Those
        that are not in the corpus are ignored.
      links: The share of the clauses on which a word keeps a non-zero weight in the embedding. It
        can always keep 32.
    """

    KIND = "Tsetlin Machine"
    SIZES = ("clauses", "vocab_size", "literals", "accumulation", "batch_size")
    EXTENDABLE = ("rounds",)
    MACHINE: ClassVar[str]  # For messages.

    step: str
    clauses: int
    literals: int
    common_words: int
    literal_words: Words = ()
    margin: int
    specificity: float
    accumulation: int
    literal_budget: int
    rounds: int | None
    batch_size: int | None
    links: float
    smoothing: float | None = within(0, 10, default=None)
    rule: Function = None

    @classmethod
    def resolve(cls, config: Settings | Mapping[str, Any] | None = None, **overrides: Any) -> Any:
        """Makes the settings of the machine that `step` names.

        Args:
          config: the settings to start from: an instance, a `ConfigDict`, or a model's `settings`.
          **overrides: fields that replace those of `config`.

        Returns:
          A `TMSettings` for step="any_of", and otherwise a `PaperSettings`.

        Raises:
          InputError: if a field is unknown, out of range, or belongs to the other machine.
        """
        values = _without_unused(fields_of(config)) | _without_unused(overrides)
        cls.check_names(values)
        chosen = _machine_for(values.get("step", "batched" if cls is PaperSettings else "any_of"))
        if others := [name for name in _UNSHARED if name in values and not hasattr(chosen, name)]:
            raise InputError(
                f"{others[0]}={values[others[0]]!r} does not apply to {chosen.MACHINE}. Leave it "
                "out. For the paper's machine, start from config=tmjax.PAPER or "
                "--config=configs/tm_paper.py, and for the default one, from no config."
            )
        return chosen(**values)

    @classmethod
    def names(cls) -> list[str]:
        return list(dict.fromkeys([*super().names(), *_UNSHARED]))

    @property
    def required_words(self) -> Words:
        return self.keep_words + self.literal_words

    def recipe(self) -> dict[str, Any]:
        own, defaults = super().recipe(), vars(TMSettings()) | vars(PAPER)
        unshared = {name: own.pop(name, defaults[name]) for name in _UNSHARED}
        return own | unshared | {"rule": name_of(self.rule) if callable(self.rule) else self.rule}

    def for_compiling(self) -> Self:
        return dataclasses.replace(super().for_compiling(), rounds=1, smoothing=0)

    def _literal_count(self, words: int) -> int:
        return min(len(self.literal_words) or self.literals, words)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TMSettings(MachineSettings):
    """The settings of the default machine, whose clauses are such as `lunar OR moon`.

    Attributes:
      step: The learning rule. `train` and `resolve` also take those of `PaperSettings`.
      clauses: n, the width of the embedding. A fifth of it goes to word order. It is less if the
        literals cannot fill it.
      margin: T, the vote sum at which an example gives no more feedback. At most 16,384.
      specificity: s. Two words join a clause if swapping them keeps 1/s of their lead in votes,
        rounded to a 256th. A higher s gives longer clauses, and at 1 hardly any words join.
      accumulation: u, how many windows are joined into one example.
      literal_budget: The most literals in a clause, or 0 for no limit.
      rounds: How many batches a frequent word gets. None means the square root of the corpus's
        tokens over 190, kept between 20 and 100.
      batch_size: The windows in a word's batch, at most 8,192. None grows with the square root of
        the tokens: it is 64 up to 6M tokens, and 256 from 56M.
      smoothing: How much each row borrows from similar words, where 1 is as much as it has of its
        own. None means √(8M / tokens) - 0.5, kept between 0 and 3: 1.5 at 2M tokens, and 0 from
        32M.
      clause_rounds: How many rounds of swap tests the clauses learn from. 0 keeps one word in each.
      window: How many words on each side of its centre a window holds, after subsampling.
      subsampling: word2vec's t, which drops frequent words. It is raised to 0.1 / words in a small
        vocabulary, and 0 drops nothing. Every word keeps about 32 occurrences, or all that it has.
      rivals: Whether half the negative examples are hard negatives, drawn around similar words.
      equal_batches: Whether a rare word gets a batch in every round, as a frequent one does. That
        takes longer.
      rule: A function like `tmjax.any_of.weights.weight_feedback`, in place of that one. A run
        records its name.
      clauses_from: A model or its folder. Its clauses are taken as they are, and only the weights
        are learned. So are its ways of splitting words, its phrases and its stop words.
    """

    MACHINE = "the default machine"

    vocab_size: int = within(1, default=50_000)
    context: str = one_of("document", "sentence")
    max_context: int = within(2, 100_000, default=10_000)
    step: str = one_of("any_of")
    clauses: int = within(1, default=5440)
    literals: int = within(1, default=20_000)
    common_words: int = within(0, default=0)
    margin: int = within(1, MAX_WEIGHT, default=127)
    specificity: float = within(1, 10_000, default=2.05)
    accumulation: int = within(1, 10_000, default=1)
    literal_budget: int = within(0, default=8)
    rounds: int | None = within(1, default=None)
    batch_size: int | None = within(1, MAX_BATCH, default=None)
    links: float = within(0, 1, default=0.15)
    clause_rounds: int = within(0, default=10)
    window: int = within(1, 64, default=14)
    subsampling: float = within(0, 1, default=2e-4)
    rivals: bool = True
    equal_batches: bool = False
    clauses_from: str | None = None

    def __post_init__(self) -> None:
        if _machine_for(self.step) is PaperSettings:
            raise InputError(f"step={self.step!r} is the paper's machine. Use tmjax.PaperSettings.")
        super().__post_init__()
        if not self.examples_per_label:
            raise InputError(
                f"batch_size={self.windows_in_batch} must be at least twice "
                f"accumulation={self.accumulation}, to hold an example of each label."
            )

    @property
    def windows_in_batch(self) -> int:
        """`batch_size`, or that of a large corpus if `for_corpus` has not chosen one."""
        return self.batch_size or _FULL_BATCH

    @property
    def examples_per_label(self) -> int:
        """How many positive examples a word's batch has, and how many negative ones."""
        return self.windows_in_batch // (2 * self.accumulation)

    def for_corpus(self, tokens: int) -> Self:
        """Gives values to `rounds`, `batch_size` and `smoothing` where they are None.

        More text has more to teach, so it gets larger batches and then more rounds. In little
        text most weights rest on a few passages, so it gets smoothing.

        Args:
          tokens: the size of the corpus, `corpus.vocabulary.total`.

        Returns:
          The settings that `train` uses on such a corpus.
        """
        root = math.isqrt(tokens)
        batch = 32 * max(round(root / 1000), 2) * self.accumulation
        smoothing = min(max(math.sqrt(8e6 / tokens) - 0.5, 0), 3)
        return dataclasses.replace(
            self,
            rounds=self.rounds or min(max(root // 190, 20), 100),
            batch_size=self.batch_size or min(batch, _FULL_BATCH),
            smoothing=smoothing if self.smoothing is None else self.smoothing,
        )

    def for_compiling(self) -> Self:
        """With frozen clauses, no round is one in which clauses learn."""
        rounds = 0 if self.clauses_from else self.clause_rounds
        return dataclasses.replace(super().for_compiling(), clause_rounds=rounds, clauses_from=None)

    def resuming(self, saved: dict[str, Any]) -> Self:
        """A run that began with the smaller default vocabulary of release 0.1.0 keeps it."""
        usual = (self.vocab_size, saved.get("vocab_size")) == (TMSettings.vocab_size, 20_000)
        return dataclasses.replace(self, vocab_size=saved["vocab_size"]) if usual else self

    def format_1_defaults(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in _FORMAT_1_DEFAULTS.items()
            if getattr(self, name) == getattr(TMSettings, name)
        }

    def memory_needed(self, words: int) -> int:
        literals, slots = self._literal_count(words), 2 * self.window + 2
        width = min(self.clauses, 3 * literals)
        per_word = 4 * width + 4096  # The weights, a copy, and the embedding that is made of them.
        trials = literals * slots * 256 + 2048 * self.windows_in_batch * slots
        smoothing = 8 * min(words, 8192) * width * (self.smoothing != 0)
        return words * per_word + max(trials, smoothing)


@dataclasses.dataclass(frozen=True, kw_only=True)
class PaperSettings(MachineSettings):
    """The settings of the paper's machine, whose clauses are such as `lunar AND landing`.

    The defaults of n, T, s, u and the rounds are the paper's. `tmjax.PAPER` is `PaperSettings()`.

    Attributes:
      step: "batched" sums a batch's feedback and applies it once. "exact" learns from one example
        at a time, as the paper does, and is far slower.
      clauses: n, the width of the embedding.
      margin: T, the vote sum at which an example gives no more feedback.
      specificity: s. A literal is forgotten by one step with the probability 1/s, so a higher s
        gives longer clauses. It is rounded to a 256th.
      accumulation: u, how many contexts are joined into one example.
      literal_budget: A clause with more literals than this gets Type Ib feedback in place of Ia, as
        in tmu. 0 means no budget, as in the paper.
      rounds: How many examples each word is the target of.
      batch_size: The most examples in a batch, each for a different word. At most 8,192.
      smoothing: How much each row borrows from similar words, where 1 is as much as it has of its
        own. None means 0.
      seeded: Whether each clause starts as one frequent word. The paper's start empty.
      rule: A function like `tmjax.feedback.paper_feedback`, in place of that one. A run records its
        name.
      targets: The only words to train and embed: a list or a file. Any word can still be a literal.
        Those that are not in the corpus are left out.
    """

    MACHINE = "the paper's machine"

    step: str = one_of("batched", "exact")
    clauses: int = within(1, default=600)
    literals: int = within(1, default=4096)
    common_words: int = within(0, default=100)
    margin: int = within(1, 2**24, default=1200)
    specificity: float = within(1, 10_000, default=5.0)
    accumulation: int = within(1, 10_000, default=25)
    literal_budget: int = within(0, default=0)
    rounds: int = within(1, default=2000)
    batch_size: int = within(1, MAX_BATCH, default=2048)
    links: float = within(0, 1, default=1.0)
    seeded: bool = True
    targets: Words = ()

    @property
    def required_words(self) -> Words:
        return super().required_words + self.targets

    def memory_needed(self, words: int) -> int:
        literals, words = self._literal_count(words), len(self.targets) or words
        batch = min(self.batch_size, words)
        per_clause = 12 * words + 8 * literals + 16 * batch
        return self.clauses * per_clause + batch * (4 * literals + 64 * self.accumulation)


PAPER = PaperSettings()


def _machine_for(step: object) -> type[TMSettings] | type[PaperSettings]:
    if step not in ("any_of", "batched", "exact"):
        raise InputError(f"step={step!r:.60} must be 'any_of' or 'batched' or 'exact'.")
    return TMSettings if step == "any_of" else PaperSettings


def _without_unused(values: dict[str, Any]) -> dict[str, Any]:
    """Drops the other machine's fields from a model's saved settings, which have them all."""
    if not values.keys() >= {"step", "seeded", "clause_rounds", "window", "subsampling", "rivals"}:
        return values
    machine = _machine_for(values["step"])
    unused = [name for name in _UNSHARED if not hasattr(machine, name)]
    return {name: value for name, value in values.items() if name not in unused}
