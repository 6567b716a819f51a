"""Words as points in space, from their vectors or only from their similarities."""

import numpy as np
import scipy
from jaxtyping import Float

from wordbase import forking

Mutual = Float[np.ndarray, "words words"]


def safe_norms(rows: Float[np.ndarray, "*rows width"]) -> Float[np.ndarray, "*rows"]:
    """Returns the length of each row, or 1 for a row of zeros, so that it can be divided by."""
    norms = np.sqrt(np.vecdot(rows, rows))
    return np.where(norms > 0, norms, 1)


def l2_normalize(rows: Float[np.ndarray, "*rows width"]) -> Float[np.ndarray, "*rows width"]:
    """Scales each row to length 1, and leaves zeros. scikit-learn's is slow to import."""
    return rows / safe_norms(rows)[..., None]


def points(mutual: Mutual) -> Float[np.ndarray, "words axes"]:
    """Finds points whose dot products are the similarities, as nearly as any can be.

    If the similarities are cosines, the points are the unit vectors up to a rotation.
    """
    values, axes = np.linalg.eigh(mutual.astype(np.float64))
    is_real = values > 1e-6 * abs(values).max()
    return axes[:, is_real] * np.sqrt(values[is_real])


def principal_points(mutual: Mutual) -> Float[np.ndarray, "words 2"]:
    """The first two principal components of `points`."""
    means = mutual.mean(axis=0)
    centred = mutual - means - means[:, None] + means.mean()
    if len(mutual) < 4 or not centred.any():  # ARPACK needs room beyond its two axes.
        values, axes = np.linalg.eigh(centred)
    else:
        values, axes = scipy.sparse.linalg.eigsh(centred, 2, which="LA", v0=centred.diagonal())
    return (axes * np.sqrt(np.maximum(values, 0)))[:, -2:]


def t_sne(mutual: Mutual) -> Float[np.ndarray, "words 2"]:
    """A map in the unit square, on which similar words lie together."""
    # Not lazy at the top: `threadpool_limits` reaches only libraries that are already loaded.
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    distances = (mutual.max() - mutual) * ~np.eye(len(mutual), dtype=bool)
    perplexity = min(15, len(mutual) / 5)
    tsne = TSNE(
        metric="precomputed", init="random", perplexity=perplexity, max_iter=500, random_state=0
    )
    with threadpool_limits(forking.openmp_threads(), "openmp"):
        spots = tsne.fit_transform(distances)
    return (spots - spots.min(axis=0)) / (np.ptp(spots, axis=0) + 1e-9)
