"""The leading eigenvectors of a large symmetric matrix."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float

from wordbase.threads import in_threads


def leading_eigenvectors(
    multiply: Callable[[np.ndarray], np.ndarray],
    shape: tuple[int, int],
    products: int,
    block: int,
    seed: int,
) -> tuple[Float[np.ndarray, "rank"], Float[np.ndarray, "size rank"]]:
    """Randomised subspace iteration.

    scikit-learn's multiplies a sparse matrix on one core, and takes over a second to import.

    Args:
      multiply: returns the matrix times some columns.
      shape: the matrix's size, and how many eigenvectors to find.
      products: how often to multiply. More give a closer result.
      block: the most columns that one thread multiplies at once.
      seed: decides the start.

    Returns:
      The eigenvalues, the highest first, and a column for each. Columns do not have unit length.
    """

    def times(columns: np.ndarray) -> np.ndarray:
        blocks = np.array_split(columns, -(-shape[1] // block), axis=1)
        return np.hstack(list(in_threads(multiply, blocks)))

    product = times(np.random.default_rng(seed).standard_normal(shape, "f"))
    for _ in range(products - 1):
        squares, axes = np.linalg.eigh(np.float64(product.T @ product))
        basis = product @ np.float32(axes / np.sqrt(np.maximum(squares, 1e-6 * squares[-1] + 1e-9)))
        product = times(basis)
    values, axes = np.linalg.eigh(basis.T @ product)
    return values[::-1], product @ axes[:, ::-1]
