import jax
import jax.numpy as jnp
import numpy as np
import pytest

from firejax import FireSettings, fields, words
from firejax.network import Fire, gradients
from firejax.words import Form

# Checked against the authors' code: (D, L, K) = (2, 2, 2), sign -1, unbounded.
TEST_VECTOR = {
    "u": [[(0.5, -0.3), (-0.4, 0.8)], [(-0.6, 0.2), (0.3, 0.9)]],
    "v": [[(1.0, 0.5), (0.2, -0.7)], [(0.4, -1.1), (-0.8, 0.6)]],
    "b": [(0.1, -0.2), (0.0, 0.3)],
    "x": [[(0.3, -1.2), (1.0, 0.5)], [(-0.7, 0.4), (0.2, 0.9)]],
    "m": [(1.0, -0.5), (0.8, 1.5)],
}


def random_tables(dim, layers, locations, size=3):
    shapes = {"u": (layers, dim), "v": (layers, dim), "b": (layers,)}
    shapes |= {"x": (locations, dim), "m": (locations,)}
    random = np.random.default_rng(0)
    return {name: jnp.float32(random.normal(size=(size, *shape))) for name, shape in shapes.items()}


@pytest.mark.parametrize("xp", [np, jnp])
def test_the_test_vector(xp):
    first, second = (
        words.from_tables(
            {k: xp.array(rows[n : n + 1]) for k, rows in TEST_VECTOR.items()}, Form(-1, 0)
        )
        for n in range(2)
    )
    points = list(xp.array(TEST_VECTOR["x"]).reshape(4, 2).T)
    close = {"rtol": 0, "atol": 2e-6}
    np.testing.assert_allclose(
        first.field(points), [-0.950006, -0.723296, -0.955861, -0.875013], **close
    )
    np.testing.assert_allclose(
        second.field(points), [-1.049681, -0.678222, -0.850392, -0.912883], **close
    )
    integrals = [
        words.integral(a.field, b.measure)[0] for a in (first, second) for b in (first, second)
    ]
    np.testing.assert_allclose(integrals, [-1.311654, -2.077208, -1.388793, -2.049638], **close)
    np.testing.assert_allclose(words.sim(first, second), -3.466, **close)


@pytest.mark.parametrize(("dim", "layers"), [(1, 1), (2, 4), (3, 5)])
def test_the_field_is_the_trace_of_the_jacobian(dim, layers):
    tables = random_tables(dim, layers, 1, size=1)

    def flow(z):
        for u, v, b in zip(tables["u"][0], tables["v"][0], tables["b"][0], strict=True):
            z = z + jnp.tanh(v @ z + b) * u
        return z

    point = tables["x"][0, 0]
    expected = jnp.trace(jax.jacobian(flow)(point)) / dim
    for level, value in [(1, expected), (-1, -expected), (0, expected - 1)]:
        field = words.from_tables(tables, Form(level, 0)).field
        np.testing.assert_allclose(field(list(point)), value, atol=1e-5)


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 4, 10), (3, 3, 2)])
def test_the_written_gradient_equals_autodiff(shape):
    def gradient(integral):
        def loss(tables):
            return jnp.sin(integral(*words.from_tables(tables, Form(-1, 2.0)))).sum()

        return jax.jit(jax.value_and_grad(loss))(random_tables(*shape))

    def check(ours, theirs):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-4)

    jax.tree.map(check, gradient(gradients.integral), gradient(words.integral))


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 50),
        ({"field": "planar", "locations": 1}, 23),
        ({"field": "planar"}, 50),
        ({"field": "planar", "learn_masses": False}, 40),
        ({"field": "mlp"}, 47),
    ],
)
def test_parameters_a_word(settings, count):
    ids = jnp.zeros(1, int)
    variables = jax.eval_shape(Fire(7, FireSettings(**settings)).init, jax.random.key(0), ids, ids)
    assert sum(table.size for table in jax.tree.leaves(variables)) == 7 * count
    assert FireSettings(**settings).parameters == count


def test_a_radial_field_is_a_sum_of_bumps():
    widths = np.array([[0.5, 0.1]])
    tables = {"c": np.array([[(0.0, 0), (3, 4)]]), "a": np.array([[2.0, -1]])}
    tables |= {"r": np.log(widths - fields.LEAST_WIDTH), "x": np.zeros((1, 1, 2))}
    field = words.from_tables(tables, Form(0, 0)).field
    expected = [2 + 1 / 1251**2, 2 / 3**2 + 1 / 1001**2, 2 / 51**2 + 1]
    np.testing.assert_allclose(field([np.array([0, 1, 3]), np.array([0, 0, 4])]), expected)


def test_bounded_locations_and_fixed_masses():
    tables = {name: 10 * table for name, table in random_tables(2, 1, 9).items() if name != "m"}
    locations, masses = words.from_tables(tables, Form(0, 4.0)).measure
    assert 3.9 < np.abs(locations).max() <= 4
    assert (masses == 1).all()


def test_the_perceptron_has_sigmoid_units():
    tables = random_tables(2, 3, 1, size=1)
    tables |= {"w": tables.pop("u")[..., 0], "bias": jnp.array([0.5])}
    point = tables["x"][0, 0]
    expected = 0.5 + tables["w"][0] @ jax.nn.sigmoid(tables["v"][0] @ point + tables["b"][0])
    np.testing.assert_allclose(
        words.from_tables(tables, Form(0, 0)).field(list(point)), expected, 1e-5
    )
