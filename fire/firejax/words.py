"""Words as fields and measures, and their similarity. The code runs on NumPy and JAX alike."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from jaxtyping import Float

from firejax.fields import Array, Perceptron, Planar, Radial, Vector

Field = Radial | Planar | Perceptron
Tables = Mapping[str, Float[Array, "words ..."]]


class Measure(NamedTuple):
    """K weighted points for each word. `locations` has one such array for each dimension."""

    locations: Vector
    masses: Float[Array, "locations *words"]


class Words(NamedTuple):
    field: Field
    measure: Measure


class Form(NamedTuple):
    """How stored parameters become fields and measures.

    Attributes:
      level: the value of a planar field where its layers saturate. The reference has +1 or -1,
        which is then also the field's sign.
      bound: R, to keep locations within R tanh(x / R), or 0 to leave them free.
    """

    level: int
    bound: float

    def bounded(self, x: Array) -> Array:
        return self.bound * x.__array_namespace__().tanh(x / self.bound) if self.bound else x


def from_tables(tables: Tables, form: Form) -> Words:
    """Makes words of rows of the parameter tables. Without a table of masses, each mass is 1."""
    xp = tables["x"].__array_namespace__()
    axes = tables["x"].ndim - 2
    last = {
        name: xp.permute_dims(table, (*range(axes, table.ndim), *range(axes)))
        for name, table in tables.items()
    }
    x = form.bounded(last["x"])
    masses = abs(last["m"]) if "m" in last else xp.ones_like(x[:, 0])
    field: Field
    if "c" in last:
        field = Radial.of(last["c"], last["a"], last["r"])
    elif "u" in last:
        field = Planar.of(last["u"], last["v"], last["b"], form.level)
    else:
        field = Perceptron(last["v"], last["b"], last["w"], last["bias"])
    return Words(field, Measure([x[:, axis] for axis in range(x.shape[1])], masses))


def integral(field: Field, measure: Measure) -> Float[Array, "*words"]:
    """I(i, j): each field, summed over the points of the measure that it is paired with."""
    return (field(measure.locations) * measure.masses).sum(axis=0)


def sim(
    first: Words, second: Words, integrate: Callable[[Field, Measure], Array] = integral
) -> Float[Array, "*words"]:
    """I(i, j) + I(j, i). The two sides have as many axes of words, which broadcast."""
    return integrate(first.field, second.measure) + integrate(second.field, first.measure)
