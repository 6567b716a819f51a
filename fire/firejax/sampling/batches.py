"""A batch of pairs of words."""

from typing import NamedTuple

from jaxtyping import Array, Float, Int


class Batch(NamedTuple):
    """The word ids broadcast against each other, so that one word serves many pairs.

    Attributes:
      weights: how much each pair counts. Padding has 0.
      labels: the sim that a pair should have, or for skip-gram its chance of being observed.
    """

    first: Int[Array, "*micro_batches #rows #columns"]
    second: Int[Array, "*micro_batches #rows #columns"]
    weights: Float[Array, "*micro_batches rows columns"]
    labels: Float[Array, "*micro_batches rows columns"]
