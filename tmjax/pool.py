"""A model's clauses: what they say, and which texts make them true."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy
from jaxtyping import Bool, Int

from wordbase.errors import InputError
from wordbase.text import bags
from wordbase.text.corpus import Corpus, Source
from wordbase.text.vocabulary import Vocabulary

SAMPLE_TOKENS = 4_000_000  # The text that firing rates are measured on.
_SEARCHED_SENTENCES = 200_000


@dataclasses.dataclass(frozen=True)
class Clause:
    """True of a text that holds all of its words, or with the operator "OR", any of them.

    `number` is its column of the embedding. Clauses that say the same are equal.
    """

    words: tuple[str, ...]
    operator: str
    number: int = dataclasses.field(compare=False)

    def __str__(self) -> str:
        return f" {self.operator} ".join(self.words) or "(always true)"


def to_arrays(
    included: Bool[np.ndarray, "clauses literals"],
    literal_words: Int[np.ndarray, "literals"],
    operator: str,
) -> dict[str, np.ndarray]:
    """What a `Pool` of those clauses is made of."""
    clauses = scipy.sparse.csr_array(included)
    return {
        "clause_words": np.asarray(literal_words)[clauses.indices],
        "clause_starts": clauses.indptr,
        "is_any_of": np.array(operator == "OR"),
    }


class Pool:
    def __init__(self, arrays: Mapping[str, np.ndarray], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.is_any_of = vocabulary, bool(arrays["is_any_of"])
        self._words, self._starts = arrays["clause_words"], arrays["clause_starts"]

    @functools.cached_property
    def clauses(self) -> tuple[Clause, ...]:
        words = [self.vocabulary.words[word] for word in self._words.tolist()]
        operator, starts = "OR" if self.is_any_of else "AND", self._starts.tolist()
        return tuple(
            Clause(tuple(words[starts[number] : starts[number + 1]]), operator, number)
            for number in range(len(starts) - 1)
        )

    def find(self, wanted: Any) -> Clause:
        """A clause by its number, or the shortest one that holds a word."""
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
                f"No clause holds {word!r}. Explain the word to see those it links to."
            )
        return min(holding, key=lambda clause: len(clause.words))

    def clause_of_word(self) -> Int[np.ndarray, "words+1"]:
        """The one "any of" clause that holds each word, or the number of clauses."""
        found = np.full(len(self.vocabulary) + 1, len(self.clauses), np.int32)
        found[self._words] = np.arange(len(self.clauses)).repeat(np.diff(self._starts))
        return found

    def truth(self, texts: "scipy.sparse.csr_array") -> "scipy.sparse.csc_array":
        """From texts by words, texts by clauses."""
        sizes, shape = np.diff(self._starts), (len(self.vocabulary), len(self._starts) - 1)
        members = scipy.sparse.csc_array(
            (np.ones(sizes.sum(), np.int32), self._words, self._starts), shape
        )
        held = (texts.astype(bool) @ members).tocsc()
        held.data = held.data >= (1 if self.is_any_of else sizes.repeat(np.diff(held.indptr)))
        held.eliminate_zeros()
        always = scipy.sparse.csc_array(sizes[None] == 0)
        held += scipy.sparse.csc_array(np.ones((texts.shape[0], 1), bool)) @ always
        held.sort_indices()
        return held

    def sentences(
        self, clauses: Sequence[Clause], corpus: Source | Corpus, count: int, **reading: str
    ) -> list[list[str]]:
        """For each clause, the first `count` different sentences that make it true."""
        from wordbase.text import sentences

        found: list[dict[str, None]] = [{} for _ in clauses]
        searched = 0
        for batch in sentences.read(corpus, **reading):
            true = self.truth(bags.count(batch, self.vocabulary))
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
