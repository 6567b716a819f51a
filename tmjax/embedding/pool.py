"""A model's clauses: what they say, and which texts make them true."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy
from jaxtyping import Bool, Int, Integer

from tmjax.forms import Form
from wordbase.errors import InputError
from wordbase.text.vocabulary import Vocabulary

SAMPLE_TOKENS = 4_000_000  # The text that firing rates are measured on.


@dataclasses.dataclass(frozen=True)
class Clause:
    """A logical expression over words, which is true or false of a piece of text.

    Clauses that say the same are equal, whatever their `number`.

    Attributes:
      words: its literals.
      operator: "OR" if the text must hold any of the words, and "AND" if it must hold all.
      number: its column of the embedding.
      side: "after" if the word that it votes for must come right after one of its words, "before"
        if right before, and None if word order does not matter.
    """

    words: tuple[str, ...]
    operator: str
    number: int = dataclasses.field(compare=False)
    side: str | None = None

    def __post_init__(self) -> None:
        Form.of(self.operator, self.side)

    def __str__(self) -> str:
        return Form.of(self.operator, self.side).describe(self.words)

    def folded(self, seen: Sequence[str] | None) -> str:
        """Shows the clause with only some of its words.

        Args:
          seen: the words to show, or None for all.

        Returns:
          Those words, and in square brackets how many others there are.
        """
        shown = self.words if seen is None else seen
        others = [word for word in self.words if word not in shown]
        return Form.of(self.operator, self.side).describe(shown, others)

    def words_in(self, bits: int) -> tuple[str, ...]:
        """The words whose bits are set in an entry of a model's `seen` array."""
        if bits in (0, (1 << len(self.words)) - 1):  # As most are.
            return self.words if bits else ()
        return tuple([word for at, word in enumerate(self.words) if bits >> at & 1])


def to_arrays(
    included: Mapping[Form, Any], literal_words: Int[np.ndarray, "literals"]
) -> tuple[dict[str, np.ndarray], Bool[np.ndarray, "clauses"]]:
    """What a `Pool` is made of, from a matrix of clauses by literals for each form.

    Also returns which clauses it holds. An empty disjunction is never true, and is left out.
    """
    parts = {form: scipy.sparse.csr_array(each) for form, each in included.items()}
    sizes = {form: np.diff(each.indptr) for form, each in parts.items()}
    is_kept = np.concatenate([form.words_needed(each) <= each for form, each in sizes.items()])
    clauses = scipy.sparse.vstack(list(parts.values()), format="csr")[is_kept]
    forms = np.repeat([form.name for form in parts], list(map(len, sizes.values())))
    arrays = {
        "clause_words": np.asarray(literal_words)[clauses.indices],
        "clause_starts": clauses.indptr,
        "clause_forms": forms[is_kept],
    }
    return arrays, is_kept


class Pool:
    """All the clauses of a model.

    Attributes:
      vocabulary: the model's.
      forms: the columns of each form of clause. Those of one form are next to each other.
      starts: where each clause starts in `word_ids`, and where the last one ends.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._words, self.starts = arrays["clause_words"], arrays["clause_starts"]
        self._firing_rates, names = arrays.get("firing_rates"), arrays["clause_forms"]
        self._literals = arrays.get("literals")
        self.forms: dict[Form, np.ndarray] = {}
        for name in dict.fromkeys(names.tolist()):
            if name not in Form.__members__:
                raise InputError(f"The model has clauses of an unknown form, {name!r:.40}.")
            self.forms[Form[name]] = np.flatnonzero(names == name)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @functools.cached_property
    def _spellings(self) -> list[str]:
        """Clauses have their own list of words if the vocabulary may lack some."""
        own = self._literals
        words = self.vocabulary.words if own is None else json.loads(own.tobytes())
        return [words[word] for word in self._words.tolist()]

    @functools.cached_property
    def word_ids(self) -> Int[np.ndarray, "literals"]:
        """The words of one clause after another. One that the vocabulary lacks has its size."""
        if self._literals is None:
            return self._words
        return self.vocabulary.ids_or(self._spellings, default=len(self.vocabulary))

    @functools.cached_property
    def digest(self) -> str:
        """Equal for pools that have the same clauses in the same columns."""
        forms = [(form.name, len(columns)) for form, columns in self.forms.items()]
        described = json.dumps([self._spellings, self.starts.tolist(), forms])
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    @functools.cached_property
    def with_all_literals(self) -> "Pool":
        """The same clauses, with the words that the vocabulary lacks added to it, as never seen."""
        known = self.vocabulary
        if self._literals is None or (self.word_ids < len(known)).all():
            return self
        added = tuple(word for word in dict.fromkeys(self._spellings) if word not in known)
        longer = dataclasses.replace(
            known, words=known.words + added, counts=known.counts + (0,) * len(added)
        )
        return Pool(self.frozen_arrays(), longer)

    def frozen_arrays(self) -> dict[str, np.ndarray]:
        """The arrays of a pool with these clauses, which suit any vocabulary."""
        numbers = {word: at for at, word in enumerate(dict.fromkeys(self._spellings))}
        forms = [form.name for form, columns in self.forms.items() for _ in columns]
        return {
            "literals": np.frombuffer(json.dumps(list(numbers)).encode(), np.uint8),
            "clause_words": np.array([numbers[word] for word in self._spellings], np.int32),
            "clause_starts": np.array(self.starts),
            "clause_forms": np.array(forms),
        }

    @functools.cached_property
    def clauses(self) -> tuple[Clause, ...]:
        words, starts = self._spellings, self.starts.tolist()
        return tuple(
            Clause(tuple(words[starts[at] : starts[at + 1]]), form.operator, at, form.side)
            for form, columns in self.forms.items()
            for at in columns.tolist()
        )

    @functools.cached_property
    def first_copies(self) -> Int[np.ndarray, "clauses"]:
        """For each column, the first one that has the same clause."""
        first: dict[Clause, int] = {}
        return np.array([first.setdefault(each, each.number) for each in self.clauses], np.int64)

    @functools.cached_property
    def is_ordered(self) -> Bool[np.ndarray, "clauses"]:
        """Which clauses depend on word order."""
        return np.repeat(
            [bool(form.side) for form in self.forms], list(map(len, self.forms.values()))
        )

    def firing_rate(self, number: int) -> float | None:
        """The share of the corpus's contexts that make a clause true, if that was measured."""
        return None if self._firing_rates is None else float(self._firing_rates[number])

    def find(self, wanted: Any) -> Clause:
        """A clause by its number, or the first of the shortest ones that hold a word."""
        wanted = getattr(wanted, "clause", wanted)  # As in a row of an explanation.
        if isinstance(wanted, Clause) and wanted in self.clauses:
            return self.clauses[self.clauses.index(wanted)]
        if isinstance(wanted, int | np.integer) and 0 <= wanted < len(self.clauses):
            return self.clauses[wanted]
        if not isinstance(wanted, str):
            raise InputError(
                f"No clause is {wanted!s:.60}. They run from 0 to {len(self.clauses) - 1}."
            )
        vocabulary = self.with_all_literals.vocabulary
        word = vocabulary.words[vocabulary.id(wanted)]
        holding = [clause for clause in self.clauses if word in clause.words]
        if not holding:
            raise InputError(
                f"No clause holds {word!r}. Explain the word to see those that vote for it."
            )
        return min(holding, key=lambda clause: len(clause.words))

    @functools.cached_property
    def clause_of_word(self) -> Int[np.ndarray, "entries"]:
        """The default machine's `clauses.clause_of_word`, for a finished pool."""
        members = self._members()
        found = np.full((3, len(self.vocabulary) + 1), members.shape[1], np.int32)
        for row, form in zip(found, (Form.ANY, Form.AFTER, Form.BEFORE), strict=True):
            if form in self.forms:
                words, clauses = members[:, self.forms[form]].nonzero()
                row[words] = self.forms[form][clauses]
        return found.ravel()

    def truth(self, texts: "scipy.sparse.csr_array") -> "scipy.sparse.csc_array":
        """From `bags.sequences`, texts by clauses: which clauses each text makes true."""
        members, parts = self._members(), []
        for form, columns in self.forms.items():
            needed = form.words_needed(np.diff(self.starts)[columns])
            held = (form.words_in_place(texts) @ members[:, columns]).tocsc()
            held.data = held.data >= needed.repeat(np.diff(held.indptr))
            held.eliminate_zeros()
            always = scipy.sparse.csc_array(needed[None] == 0)
            parts.append(held + scipy.sparse.csc_array(np.ones((texts.shape[0], 1), bool)) @ always)
        true = scipy.sparse.hstack(parts, format="csc")
        true.sort_indices()
        return true

    def truth_of_ids(
        self, ids: Integer[np.ndarray, "tokens"], ends: Int[np.ndarray, "texts"]
    ) -> "scipy.sparse.csc_array":
        """`truth`, of texts that are given as word ids and where each text ends among them."""
        layout = (np.ones(len(ids), bool), ids, np.r_[0, ends])
        return self.truth(scipy.sparse.csr_array(layout, (len(ends), len(self.vocabulary))))

    def _members(self) -> "scipy.sparse.csc_array":
        """Words by clauses."""
        layout = (np.ones(len(self.word_ids), np.int32), self.word_ids, self.starts)
        return scipy.sparse.csc_array(layout, (len(self.vocabulary) + 1, len(self)))[:-1]
