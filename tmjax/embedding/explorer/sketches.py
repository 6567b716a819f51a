"""Lets a page that lacks the light weights estimate the similarity of any two words.

Each word has a sketch: its row on a few singular vectors. The estimate is a linear function of the
two sketches' products and of what the heavy weights share, fitted to a sample of pairs.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy
from jaxtyping import Float, UInt8
from sklearn.utils.extmath import randomized_svd

from tmjax.embedding.table import WeightTable

_SAMPLED, _RANK = 1_500, 16
_STEP, _ZERO = 0.012, 128  # A sketch's numbers are stored as bytes.
_SIMILAR = 0.99  # The error is largest for similar words, so it is measured above this quantile.


class Sketches(NamedTuple):
    """The words' sketches, and in `described` the fit, its `error` and the `usual` similarity."""

    codes: UInt8[np.ndarray, "words rank"]
    described: dict[str, Any]


def fit(table: WeightTable, heavy: "scipy.sparse.csr_array") -> Sketches:
    """`heavy` has the page's words' rows, with only the weights that it holds."""
    count = heavy.shape[0]
    ids = np.arange(0, count, count // _SAMPLED + 1)
    units = table.units(ids)
    basis = randomized_svd(units, min(_RANK, *units.shape), random_state=0)[2]
    codes = np.rint(table.rows[:count] @ basis.T * table.scales[:count, None] / _STEP)
    kept = heavy[ids].toarray() * table.scales[ids, None]
    exact = _pairs(units)
    terms = [_pairs(kept), _pairs(codes[ids, :1]), _pairs(codes[ids, 1:]), np.ones(len(exact))]
    coefficients = np.linalg.lstsq(np.transpose(terms), exact)[0]
    estimates = coefficients @ terms
    errors = abs(estimates - exact)[estimates >= np.quantile(estimates, _SIMILAR)]
    described = {
        "zero": _ZERO,
        "coefficients": coefficients.tolist(),
        "error": float(np.quantile(errors, 0.9)),
        "usual": float(np.median(exact)),
    }
    return Sketches((codes + _ZERO).astype(np.uint8), described)


def _pairs(rows: Float[np.ndarray, "words width"]) -> Float[np.ndarray, "pairs"]:
    """The products of different rows, or for a lone row its own."""
    return (rows @ rows.T)[np.triu_indices(len(rows), int(len(rows) > 1))]
