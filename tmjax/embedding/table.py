"""The embedding E, stored by word and by clause, so that a query reads only what it needs."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # Loads scipy.sparse on first use, which keeps `--help` quick.
from jaxtyping import Bool, Float, Int, UInt

Ids = Int[np.ndarray, "_"] | Sequence[int]

_BLOCK = 512  # Rows that are widened at once.
_BLOCK_WEIGHTS = 1 << 19  # Weights that stay in the cache while they are widened and summed.
_BLOCK_TERMS = 2048  # Words of texts whose rows are copied at once.
_MEAN_ROWS, _MEAN_AMONG = 4_000, 20_000
_BY_WORD = ("weights", "weight_clauses", "word_starts")
_BY_CLAUSE = ("column_weights", "column_words", "column_starts")


class Grounds(NamedTuple):
    """For each clause, whether a weight on it is not inferred, and which of its words were seen."""

    observed: Bool[np.ndarray, "clauses"]
    seen: UInt[np.ndarray, "clauses"] | None


def to_arrays(signed: "scipy.sparse.csr_array") -> dict[str, np.ndarray]:
    """Returns the arrays of a `WeightTable`. A negative entry marks an inferred weight."""
    weights = abs(signed.data)
    weights = weights.astype(np.min_scalar_type(weights.max(initial=0)))
    rows = scipy.sparse.csr_array((weights, signed.indices, signed.indptr), signed.shape)
    columns = rows.tocsc()
    parts = (rows.data, rows.indices, rows.indptr, columns.data, columns.indices, columns.indptr)
    blocks = (rows[first : first + _BLOCK] for first in range(0, rows.shape[0], _BLOCK))
    norms = np.sqrt(np.concatenate([block.power(2, np.float64).sum(axis=1) for block in blocks]))
    arrays = dict(zip(_BY_WORD + _BY_CLAUSE, parts, strict=True))
    return arrays | {"norms": norms, "inferred": np.packbits(signed.data < 0)}


def check_bounds(arrays: Mapping[str, np.ndarray]) -> None:
    """SciPy trusts an index, so a damaged one would crash the process."""
    for own, other in ((_BY_WORD, _BY_CLAUSE), (_BY_CLAUSE, _BY_WORD)):
        _, indices, starts = (arrays[name] for name in own)
        largest = indices.view(f"u{indices.itemsize}").max(initial=0)
        if largest >= max(len(arrays[other[2]]) - 1, 1) or (np.diff(starts) < 0).any():
            raise ValueError(f"{own[1]} or {own[2]} points outside the table")


class WeightTable:
    """The embedding E. Its integers are as narrow as they can be, so widen them for arithmetic.

    Attributes:
      rows: words by clauses, in CSR form.
      columns: the same in CSC form.
      scales: one over the length of each row.
      seen: for each of `rows.data`, the bits that `support` describes. Some models have none.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        shape = (len(arrays["word_starts"]) - 1, len(arrays["column_starts"]) - 1)
        self.rows = scipy.sparse.csr_array(tuple(arrays[name] for name in _BY_WORD), shape)
        self.columns = scipy.sparse.csc_array(tuple(arrays[name] for name in _BY_CLAUSE), shape)
        # A row of integers has a norm of 0 or at least 1, and an empty row is like no other.
        self.scales = 1 / np.maximum(arrays["norms"], 1)
        self._inferred, self.seen = arrays["inferred"], arrays.get("seen")

    def widened(self) -> "scipy.sparse.csr_array":
        """A copy of `rows` on which arithmetic cannot overflow."""
        return self.rows.astype(np.int64)

    def binary(self) -> "scipy.sparse.csr_array":
        """1 wherever `rows` has a weight."""
        return self.rows.sign().astype(np.int32)

    def is_inferred(self, places: Int[np.ndarray, "places"]) -> Bool[np.ndarray, "places"]:
        """Whether those entries of `rows.data` come mostly from similar words."""
        return (self._inferred[places >> 3] >> (7 - (places & 7)) & 1).astype(bool)

    def grounds(self, ids: Ids) -> Grounds:
        """What the words' weights on each clause rest on, taken together."""
        observed = np.zeros(self.rows.shape[1], bool)
        seen = None if self.seen is None else np.zeros(self.rows.shape[1], self.seen.dtype)
        for word in ids:
            places = np.arange(self.rows.indptr[word], self.rows.indptr[word + 1])
            clauses = self.rows.indices[places]
            observed[clauses] |= ~self.is_inferred(places)
            if seen is not None and self.seen is not None:
                seen[clauses] |= self.seen[places]
        return Grounds(observed, seen)

    def seen_rows(self) -> "scipy.sparse.csr_array":
        """`seen`, as a matrix with the entries of `rows`."""
        return scipy.sparse.csr_array(
            (self.seen, self.rows.indices, self.rows.indptr), self.rows.shape
        )

    def signed(self) -> "scipy.sparse.csr_array":
        """A copy of `rows` in which inferred weights are negative, as `to_arrays` takes them."""
        signed = self.rows.astype(np.int32)
        signed.data[np.unpackbits(self._inferred, count=signed.nnz).view(bool)] *= -1
        return signed

    def places(self, ids: Int[np.ndarray, "ids"], clause: int) -> Int[np.ndarray, "ids"]:
        """Where in `rows.data` each word's weight on `clause` is. All must have one."""
        low, high = self.rows.indptr[ids], self.rows.indptr[ids + 1] - 1
        while (low < high).any():  # A binary search of all the rows at once.
            middle = low + (high - low) // 2
            is_later = self.rows.indices[middle] < clause
            low, high = np.where(is_later, middle + 1, low), np.where(is_later, high, middle)
        return low

    def dense(self, ids: Ids) -> Int[np.ndarray, "ids clauses"]:
        found = np.zeros((len(ids), self.rows.shape[1]), np.int64)
        for row, word in zip(found, ids, strict=True):
            row.put(*self._row(word))
        return found

    def dense_columns(self, clauses: Ids, words: int) -> Float[np.ndarray, "clauses words"]:
        """Those columns, as far as that many words."""
        starts, ids = self.columns.indptr, self.columns.indices
        found = np.zeros((len(clauses), min(words, self.rows.shape[0])), np.float32)
        for row, clause in zip(found, clauses, strict=True):
            own = ids[starts[clause] : starts[clause + 1]]
            own = own[: own.searchsorted(own.dtype.type(len(row)))]
            row[own] = self.columns.data[starts[clause] : starts[clause] + len(own)]
        return found

    @functools.cached_property
    def mean_row(self) -> Float[np.ndarray, "clauses"]:
        """The mean of some unit rows, which are evenly spread over the most frequent words."""
        count = min(self.rows.shape[0], _MEAN_AMONG)
        ids = np.arange(0, count, count // _MEAN_ROWS + 1)
        return self.scales[ids] @ self.rows[ids] / len(ids)

    def paired(self, first: Ids, second: Ids) -> Float[np.ndarray, "ids"]:
        """The cosine of `first[n]` and `second[n]`, for each n."""
        cosines = np.zeros(len(first))
        for number, (one, other) in enumerate(zip(first, second, strict=True)):
            row, (clauses, weights) = np.zeros(self.rows.shape[1]), self._row(other)
            row.put(*self._row(one))
            cosines[number] = min(
                row.take(clauses) @ weights * (self.scales[one] * self.scales[other]), 1
            )
        return cosines

    def cross(self, first: Ids, second: Ids) -> Float[np.ndarray, "first second"]:
        """The cosine of each of `first` with each of `second`."""
        if first is second and len(first) <= _BLOCK:  # BLAS then does half the work.
            units = self.units(first)
            return np.minimum(units @ units.T, 1)
        cosines = np.zeros((len(first), len(second)), np.float32)
        for left in range(0, len(second), 8 * _BLOCK):
            columns = slice(left, left + 8 * _BLOCK)
            others = self.units(second[columns]).T
            for top in range(0, len(first), _BLOCK):
                cosines[top : top + _BLOCK, columns] = (
                    self.units(first[top : top + _BLOCK]) @ others
                )
        return np.minimum(cosines, 1, out=cosines)

    def against_all(self, vector: Float[np.ndarray, "clauses"]) -> Float[np.ndarray, "words"]:
        """The cosine of `vector` with every word."""
        used = np.flatnonzero(vector)
        unit = (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
        parts = int(self._column_sizes[used].sum()) // _BLOCK_WEIGHTS + 1
        products = sum(self.columns[:, part] @ unit[part] for part in np.array_split(used, parts))
        return np.clip(products * self.scales, -1, 1)

    def unit_sum(self, terms: Mapping[int, float]) -> Float[np.ndarray, "clauses"]:
        """A weighted sum of words' unit rows."""
        total = np.zeros(self.rows.shape[1])
        for word, weight in terms.items():
            clauses, weights = self._row(word)
            total[clauses] += weight * self.scales[word] * weights
        return total

    def sums(self, shares: "scipy.sparse.csr_array") -> Float[np.ndarray, "texts clauses"]:
        """For each row of `shares`, which is texts by words, the weighted sum of the unit rows."""
        shape = (shares.shape[0], self.rows.shape[1])
        totals = np.zeros(shape, np.float32)
        for first in range(0, shares.nnz, _BLOCK_TERMS):
            words, weights = (each[first:][:_BLOCK_TERMS] for each in (shares.indices, shares.data))
            found = self.rows[words]
            scales = np.float32(weights * self.scales[words])
            values = scales.repeat(np.diff(found.indptr)) * found.data
            # Rows that lie end to end are one row with repeated columns, which `toarray` adds up.
            starts = found.indptr[np.clip(shares.indptr - first, 0, len(words))]
            totals += scipy.sparse.csr_array((values, found.indices, starts), shape).toarray()
        return totals

    def _row(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """A word's clauses and weights. SciPy takes far longer to index a row than to read it."""
        own = slice(self.rows.indptr[word], self.rows.indptr[word + 1])
        return self.rows.indices[own], self.rows.data[own]

    def units(self, ids: Ids) -> Float[np.ndarray, "ids clauses"]:
        """Those rows, dense and of length 1."""
        rows = self.rows[ids]
        rows.data = rows.data * np.float32(self.scales[ids]).repeat(np.diff(rows.indptr))
        return rows.toarray().astype(np.float32, copy=False)

    @functools.cached_property
    def _column_sizes(self) -> Int[np.ndarray, "clauses"]:
        return np.diff(self.columns.indptr)
