"""The forms that a clause can take: how its words are joined, and where they must stand."""

import enum
from collections.abc import Sequence
from typing import Self

import numpy as np
import scipy
from jaxtyping import Int

from wordbase.errors import InputError


class Form(enum.Enum):
    """An operator, and the side of the clause's words on which the hidden word stands.

    A saved model holds each clause's form by its name here.
    """

    ALL = ("AND", None)
    ANY = ("OR", None)
    AFTER = ("OR", "after")
    BEFORE = ("OR", "before")

    def __init__(self, operator: str, side: str | None) -> None:
        self.operator, self.side = operator, side

    @classmethod
    def of(cls, operator: str, side: str | None = None) -> Self:
        """Returns the form with that operator and side, and refuses any other."""
        for form in cls:
            if (form.operator, form.side) == (operator, side):
                return form
        raise InputError(
            f"No clause has the operator {operator!r:.40} and the side {side!r:.40}. "
            f"The forms are {', '.join(str(form.value) for form in cls)}."
        )

    def describe(self, words: Sequence[str], folded: Sequence[str] = ()) -> str:
        """The clause as it is shown, such as `after: has OR have` or `cup OR [7 more]`."""
        if folded:  # If all are folded, the first still names the clause.
            named = [] if words else [folded[0]]
            more = [f"{len(folded) - len(named)} more"] * (len(folded) > len(named))
            words = [*words, f"[{f' {self.operator} '.join(named + more)}]"]
        joined = f" {self.operator} ".join(words) or "(always true)"
        return f"{self.side}: {joined}" if self.side else joined

    def words_needed(self, sizes: Int[np.ndarray, "clauses"]) -> Int[np.ndarray, "clauses"]:
        """How many of its words a text must hold to make each clause true."""
        return sizes if self.operator == "AND" else np.ones_like(sizes)

    def words_in_place(self, texts: "scipy.sparse.csr_array") -> "scipy.sparse.csr_array":
        """Texts by words: those that stand where this form counts them.

        Each row of `texts` lists a text's words in order. No word comes after the last one, or
        before the first.
        """
        counted, is_filled = np.ones(texts.nnz, bool), np.diff(texts.indptr) > 0
        if self.side:
            ends = texts.indptr[1:] - 1 if self.side == "after" else texts.indptr[:-1]
            counted[ends[is_filled]] = False
        held = scipy.sparse.csr_array(
            (counted, texts.indices, texts.indptr), texts.shape, copy=True
        )
        held.sum_duplicates()
        return held
