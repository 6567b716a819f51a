"""A word's field: a function from the space to the reals.

Every array has the words on its last axes, against which the points broadcast. Each line is then
one vectorised operation over many words. The code runs on NumPy and JAX arrays alike.
"""

import functools
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

from jaxtyping import Float

Array = Any  # Of NumPy or of JAX.
Vector = list[Array]  # One array for each dimension of the space.

LEAST_WIDTH = 0.03  # So that no bump shrinks to a spike that serves one pair of words.


class Radial(NamedTuple):
    """A sum of L bumps: f(s) = sum of a / (1 + |s - c|^2 / (2 w^2))^2.

    A bump has a centre c, a height a and a width w. Its `sharpness` is 1 / (2 w^2).
    """

    centres: Float[Array, "bumps dim *words"]
    heights: Float[Array, "bumps *words"]
    sharpness: Float[Array, "bumps *words"]

    @classmethod
    def of(cls, c: Array, a: Array, r: Array) -> "Radial":
        return cls(c, abs(a), 0.5 / (LEAST_WIDTH + r.__array_namespace__().exp(r)) ** 2)

    def __call__(self, points: Vector) -> Array:
        bumps = zip(*self, strict=True)
        return total(a * bump(p * squared_distance(c, points)) for c, a, p in bumps)


def bump(scaled_square: Array) -> Array:
    """A bump of height 1, at |s - c|^2 / (2 w^2)."""
    return 1 / (1 + scaled_square) ** 2


def squared_distance(first: Iterable[Array], second: Iterable[Array]) -> Array:
    return total((a - b) ** 2 for a, b in zip(first, second, strict=True))


class Planar(NamedTuple):
    """MLPlanar: the divergence of L layers z + h u, with h = tanh(v . z + b), over D.

    The map's Jacobian is I + sum of u grad(h), so the field is `level` + sum of out . grad(h),
    where `out` is u / D with the field's sign. `gram` holds v_l . u_k for each k < l, which is all
    that a layer needs to know of an earlier one.
    """

    level: Float[Array, "*words"]
    out: Float[Array, "layers dim *words"]
    v: Float[Array, "layers dim *words"]
    b: Float[Array, "layers *words"]
    gram: Float[Array, "pairs_of_layers *words"]

    @classmethod
    def of(cls, u: Array, v: Array, b: Array, level: int) -> "Planar":
        xp = b.__array_namespace__()
        products = [dot(v[later], u[k]) for later in range(len(b)) for k in range(later)]
        gram = xp.stack(products) if products else b[:0]
        return cls(xp.full_like(b[0], level), u * ((level or 1) / u.shape[1]), v, b, gram)

    def coupling(self, later: int, earlier: int) -> Array:
        return self.gram[later * (later - 1) // 2 + earlier]

    def layers(self, points: Vector) -> list["Layer"]:
        tanh = self.b.__array_namespace__().tanh
        done: list[Layer] = []
        for number, (v, b) in enumerate(zip(self.v, self.b, strict=True)):
            earlier = [(self.coupling(number, k), layer) for k, layer in enumerate(done)]
            h = tanh(total([dot(v, points), b, *(g * layer.h for g, layer in earlier)]))
            slope = 1 - h * h
            inner = [
                total([v[axis], *(g * layer.gradient[axis] for g, layer in earlier)])
                for axis in range(len(points))
            ]
            done.append(Layer(h, slope, inner, [slope * part for part in inner]))
        return done

    def value(self, layers: list["Layer"]) -> Array:
        terms = (dot(out, layer.gradient) for out, layer in zip(self.out, layers, strict=True))
        return self.level + total(terms)

    def __call__(self, points: Vector) -> Array:
        return self.value(self.layers(points))


class Layer(NamedTuple):
    """A planar layer at some points: h = tanh(p), dh/dp, and the gradients of p and h in space."""

    h: Array
    slope: Array
    inner_gradient: Vector
    gradient: Vector


class Perceptron(NamedTuple):
    """A plain MLP for each word: L sigmoid units, and a linear output."""

    v: Float[Array, "units dim *words"]
    b: Float[Array, "units *words"]
    w: Float[Array, "units *words"]
    bias: Float[Array, "*words"]

    def __call__(self, points: Vector) -> Array:
        tanh = self.b.__array_namespace__().tanh
        units = zip(self.v, self.b, self.w, strict=True)
        return self.bias + total(w / 2 * (1 + tanh((dot(v, points) + b) / 2)) for v, b, w in units)


def total(terms: Iterable[Array]) -> Array:
    return functools.reduce(operator.add, terms)


def dot(first: Iterable[Array], second: Iterable[Array]) -> Array:
    return total(a * b for a, b in zip(first, second, strict=True))
