import jax.numpy as jnp
import numpy as np

from wordbase.arrays import largest, update_rows
from wordbase.linalg import leading_eigenvectors


def test_largest_equals_a_stable_sort():
    values = np.random.default_rng(0).integers(0, 4, (50, 9))
    expected = np.argsort(-values, kind="stable")[:, :3]
    np.testing.assert_array_equal(largest(jnp.array(values), 3), expected)


def test_only_the_wanted_rows_are_updated_and_each_once():
    wanted = np.random.default_rng(0).random(201) < 0.5
    wanted[-1] = True
    after = update_rows(lambda at, rows: rows + at[:, None], jnp.ones((201, 2), int), wanted)
    np.testing.assert_array_equal(after[:, 1], 1 + np.arange(201) * wanted)


def test_leading_eigenvalues_equal_numpys():
    rows = np.float32(np.random.default_rng(0).standard_normal((200, 30)) * 0.7 ** np.arange(30))
    matrix = rows.T @ rows
    values, _ = leading_eigenvectors(lambda columns: matrix @ columns, (30, 8), 4, 4, seed=0)
    np.testing.assert_allclose(values[:4], np.linalg.eigvalsh(matrix)[:-5:-1], rtol=1e-3)
