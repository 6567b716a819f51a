"""A model's clauses: what they say, and which texts make them true."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy
from jaxtyping import Bool, Int

from tmjax.forms import Form
from wordbase.errors import InputError
from wordbase.text import bags
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.vocabulary import Vocabulary

SAMPLE_TOKENS = 4_000_000  # The text that firing rates are measured on.
_SEARCHED_SENTENCES = 200_000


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
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._words, self._starts = arrays["clause_words"], arrays["clause_starts"]
        self._firing_rates, names = arrays.get("firing_rates"), arrays["clause_forms"]
        self.forms: dict[Form, np.ndarray] = {}
        for name in dict.fromkeys(names.tolist()):
            if name not in Form.__members__:
                raise InputError(f"The model has clauses of an unknown form, {name!r:.40}.")
            self.forms[Form[name]] = np.flatnonzero(names == name)

    @functools.cached_property
    def clauses(self) -> tuple[Clause, ...]:
        words = [self.vocabulary.words[word] for word in self._words.tolist()]
        starts = self._starts.tolist()
        return tuple(
            Clause(tuple(words[starts[at] : starts[at + 1]]), form.operator, at, form.side)
            for form, columns in self.forms.items()
            for at in columns.tolist()
        )

    @property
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
        if isinstance(wanted, Clause) and wanted in self.clauses:
            return self.clauses[self.clauses.index(wanted)]
        if isinstance(wanted, int | np.integer) and 0 <= wanted < len(self.clauses):
            return self.clauses[wanted]
        if not isinstance(wanted, str):
            raise InputError(
                f"No clause is {wanted!s:.60}. They run from 0 to {len(self.clauses) - 1}."
            )
        word = self.vocabulary.words[self.vocabulary.id(wanted)]
        holding = [clause for clause in self.clauses if word in clause.words]
        if not holding:
            raise InputError(
                f"No clause holds {word!r}. Explain the word to see those that vote for it."
            )
        return min(holding, key=lambda clause: len(clause.words))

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
            needed = form.words_needed(np.diff(self._starts)[columns])
            held = (form.words_in_place(texts) @ members[:, columns]).tocsc()
            held.data = held.data >= needed.repeat(np.diff(held.indptr))
            held.eliminate_zeros()
            always = scipy.sparse.csc_array(needed[None] == 0)
            parts.append(held + scipy.sparse.csc_array(np.ones((texts.shape[0], 1), bool)) @ always)
        true = scipy.sparse.hstack(parts, format="csc")
        true.sort_indices()
        return true

    def _members(self) -> "scipy.sparse.csc_array":
        """Words by clauses."""
        layout = (np.ones(len(self._words), np.int32), self._words, self._starts)
        return scipy.sparse.csc_array(layout, (len(self.vocabulary), len(self._starts) - 1))

    def sentences(
        self,
        clauses: Sequence[Clause],
        corpus: Source | Corpus,
        count: int,
        settings: ReadingSettings,
    ) -> list[list[str]]:
        """For each clause, the first `count` different sentences that make it true."""
        from wordbase.text import sentences

        found: list[dict[str, None]] = [{} for _ in clauses]
        searched = 0
        for batch in sentences.read(corpus, settings):
            true = self.truth(bags.sequences(batch, self.vocabulary))
            for clause, own in zip(clauses, found, strict=True):
                for row in true.indices[
                    true.indptr[clause.number] : true.indptr[clause.number + 1]
                ]:
                    if len(own) >= count:
                        break
                    own[batch[row]] = None
            searched += len(batch)
            if min(map(len, found)) >= count or searched > _SEARCHED_SENTENCES:
                break
        return list(map(list, found))
