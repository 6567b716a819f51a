"""The integrals of radial and planar fields, with their gradients written by hand.

Autodiff sums over the locations after each of the many small products. Here each parameter's
gradient is put together first, and summed once. `d_x` is the loss's gradient by x.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from firejax import words
from firejax.fields import Layer, Planar, Radial, Vector, dot, squared_distance, total
from firejax.words import Field, Measure
from wordbase.arrays import fusion_barrier

_Saved = tuple[Planar, Measure, list[Layer], Array]

# The moments nearly cancel, so they need more than the 8 or 11 bits of an accelerator's default.
_matmul = functools.partial(jnp.matmul, precision="highest")


def integral(field: Field, measure: Measure) -> Float[Array, "*words"]:
    """`words.integral`, quicker to differentiate."""
    if isinstance(field, Planar):
        return _planar_integral(field, measure)
    if isinstance(field, Radial):
        match field.heights.shape[1:], measure.masses.shape[1:]:
            case (_, 1), (1, _):
                return _radial_block(field, measure)
            case (1, _), (_, 1):
                return _radial_block(*jax.tree.map(jnp.matrix_transpose, (field, measure))).T
    return words.integral(field, measure)


@jax.custom_vjp
def _radial_block(field: Radial, measure: Measure) -> Float[Array, "fields measures"]:
    """Each of a column of fields, over each of a row of measures."""
    points = zip(zip(*measure.locations, strict=True), measure.masses, strict=True)
    return fusion_barrier(total(mass * field(list(point)) for point, mass in points))


def _radial_backward(saved: tuple[Radial, Measure], d_integral: Array) -> tuple[Radial, Measure]:
    """Sums over all pairs of a bump and a location, as two products with one matrix.

    With q = 1 / (1 + p |s - c|^2), each term of each gradient is q^3 times a polynomial of degree
    two in c and s. So all that is needed are the moments of q^3, up to the second, on each side.
    """
    field, measure = saved
    (bumps, dim, rows, _), locations = field.centres.shape, len(measure.masses)
    c, a, p = field.centres.swapaxes(0, 1).reshape(dim, -1), *(part.ravel() for part in field[1:])
    s, m = jnp.stack(measure.locations).reshape(dim, -1), measure.masses.ravel()
    q = 1 / (1 + p[:, None] * squared_distance(c[..., None], s))
    cubes = (q**3).reshape(bumps, rows, -1) * fusion_barrier(jnp.tile(d_integral, locations))
    cubes = cubes.reshape(q.shape)
    c_square, s_square = dot(c, c), dot(s, s)
    # For each bump, sums over the locations, and then the other way round.
    mass, square, *first = _matmul(cubes, (m * jnp.stack([jnp.ones_like(m), s_square, *s])).T).T
    base, sharp, *pull = _matmul(a * jnp.stack([1 + p * c_square, p, *(p * c)]), cubes)
    distances = c_square * mass - 2 * dot(c, first) + square
    d_c = -4 * a * p * (c * mass - jnp.stack(first))
    d_field = Radial(
        d_c.reshape(dim, bumps, -1).swapaxes(0, 1), mass + p * distances, -2 * a * distances
    )
    d_s = list(-4 * m * (s * sharp - jnp.stack(pull)))
    d_measure = Measure(d_s, base + s_square * sharp - 2 * dot(s, pull))
    return jax.tree.map(lambda d, x: d.reshape(x.shape), (d_field, d_measure), saved)


def _planar_forward(field: Planar, measure: Measure) -> tuple[Array, _Saved]:
    layers = field.layers(measure.locations)
    values = fusion_barrier(field.value(layers))
    return (values * measure.masses).sum(axis=0), (field, measure, layers, values)


def _planar_backward(saved: _Saved, d_integral: Array) -> tuple[Planar, Measure]:
    """p is a layer's input, and q the gradient of h in space."""
    field, (points, masses), layers, values = saved
    d_value, axes = d_integral * masses, range(len(points))
    d_p: dict[int, Array] = {}
    d_inner: dict[int, Vector] = {}
    for number, layer in reversed(list(enumerate(layers))):
        later = [(field.coupling(k, number), k) for k in d_p]
        d_q = [
            total([d_value * field.out[number][axis], *(g * d_inner[k][axis] for g, k in later)])
            for axis in axes
        ]
        d_h = total(
            [-2 * layer.h * dot(d_q, layer.inner_gradient), *(g * d_p[k] for g, k in later)]
        )
        d_p[number], d_inner[number] = layer.slope * d_h, [layer.slope * part for part in d_q]

    def summed(terms: Any, like: Array) -> Array:
        sums = jax.tree.map(lambda term: _unbroadcast(term, field.level[None]), terms)
        return jnp.array(sums).reshape(like.shape)

    numbers = range(len(layers))
    d_out = [[d_value * part for part in layer.gradient] for layer in layers]
    d_v = [[d_p[n] * points[axis] + d_inner[n][axis] for axis in axes] for n in numbers]
    d_gram = [
        d_p[n] * layers[k].h + dot(d_inner[n], layers[k].gradient)
        for n in numbers
        for k in range(n)
    ]
    terms = (d_value, d_out, d_v, [d_p[n] for n in numbers], d_gram)
    d_points = [total(d_p[n] * field.v[n][axis] for n in numbers) for axis in axes]
    d_measure = jax.tree.map(_unbroadcast, Measure(d_points, d_integral * values), saved[1])
    return Planar(*map(summed, terms, field, strict=True)), d_measure


def _unbroadcast(gradient: Array, like: Array) -> Array:
    return gradient.sum([axis for axis, size in enumerate(like.shape) if size == 1], keepdims=True)


_planar_integral = jax.custom_vjp(words.integral)
_planar_integral.defvjp(_planar_forward, _planar_backward)
_radial_block.defvjp(lambda *both: (_radial_block(*both), both), _radial_backward)
