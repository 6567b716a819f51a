"""The default optimiser, and the reference implementation's."""

import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike

from firejax.settings import FireSettings

# By field and table. A step in some parameters moves the similarity further than in others.
_STEP_SIZES = {
    "radial": {"x": 0.08, "c": 0.08, "m": 0.08, "a": 0.08, "r": 0.64},
    "planar": {"m": 0.2, "v": 0.3, "b": 0.3},
    "mlp": {"m": 0.2, "v": 0.3, "b": 0.3, "bias": 0.02},
}
_GENTLE = 0.2  # At the full rate, ridges or skip-gram's noisy labels shake the map start apart.


def choose(settings: FireSettings, updates: int) -> optax.GradientTransformation:
    """The optimiser that `train` uses for these settings."""
    if settings.optimizer == "one_cycle":
        return one_cycle(settings.learning_rate, updates)
    field, _, _, start, loss, _ = settings.method
    is_fragile = start == "map" and (field, loss) != ("radial", "teacher")
    return rmsprop(settings.learning_rate * (_GENTLE if is_fragile else 1), updates, field)


def rmsprop(rate: float, updates: int, field: str) -> optax.GradientTransformation:
    """RMSProp with a step size for each table, falling in a straight line to zero."""

    def by_table(steps: dict[str, dict[str, Array]], _: object) -> dict[str, dict[str, Array]]:
        tables, sizes = steps["params"].items(), _STEP_SIZES[field]
        return {"params": {name: step * sizes.get(name, 1) for name, step in tables}}

    schedule = optax.linear_schedule(rate, 0, updates)
    scaled = optax.rmsprop(schedule, decay=0.99, eps_in_sqrt=False, bias_correction=True)
    # XLA vectorises one flat array far better than tables whose last axis is short.
    return optax.chain(optax.flatten(scaled), optax.stateless(by_table))


def one_cycle(rate: float, updates: int) -> optax.GradientTransformation:
    """AdamW on PyTorch's one-cycle schedule without warm-up, which also moves beta1."""
    turn = 0.3 * updates

    def rise(count: ArrayLike, first: float, last: float) -> Array:
        return (1 - jnp.cos(jnp.pi * jnp.clip((count - first) / (last - first), 0, 1))) / 2

    return optax.inject_hyperparams(optax.adamw)(
        learning_rate=lambda count: rate * (1 - 0.95 * rise(count, turn, updates)),
        b1=lambda count: 0.95 - 0.1 * (rise(count, 0, turn) - rise(count, turn, updates)),
        weight_decay=1e-6,
    )
