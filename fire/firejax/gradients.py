"""The integral of a planar field, with its gradient written by hand.

Autodiff sums over the locations after each of the many small products. Here each parameter's
gradient is put together first, and summed once.
"""

from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from firejax import words
from firejax.fields import Layer, Planar, Vector, dot, total
from firejax.words import Field, Measure
from wordbase.arrays import settled

_Saved = tuple[Planar, Measure, list[Layer], Array]


def integral(field: Field, measure: Measure) -> Float[Array, "words"]:
    """`words.integral`, for as many fields as measures."""
    return (_planar_integral if isinstance(field, Planar) else words.integral)(field, measure)


def _forward(field: Planar, measure: Measure) -> tuple[Array, _Saved]:
    layers = field.layers(measure.locations)
    values = settled(field.value(layers))
    return (values * measure.masses).sum(axis=-2), (field, measure, layers, values)


def _backward(saved: _Saved, d_integral: Array) -> tuple[Planar, Measure]:
    """`d_x` is the loss's gradient by x. p is a layer's input, and q the gradient of h in space."""
    field, (points, masses), layers, values = saved
    d_integral = d_integral[..., None, :]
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
        return jnp.array(
            jax.tree.map(lambda term: term.sum(axis=range(term.ndim - 1)), terms)
        ).reshape(like.shape)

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
    return Planar(*map(summed, terms, field)), Measure(d_points, d_integral * values)


_planar_integral = jax.custom_vjp(words.integral)
_planar_integral.defvjp(_forward, _backward)
