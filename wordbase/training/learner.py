"""The interface that the three learners share: `tmjax.any_of`, `tmjax.paper` and `firejax`."""

from collections.abc import Callable
from typing import Any, Protocol

import jax
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from wordbase.text.corpus import Corpus

Metrics = dict[str, Float[Array, ""]]
Place = Callable[[Any], Any]  # Puts a pytree of NumPy arrays on devices, as `jax.device_put` does.


class Learner(Protocol):
    """A learning rule, as a module of functions.

    `build_index` runs once, on the host. The other functions are pure, so they work under `jit`,
    `vmap` and `scan`. The index, the state and the batch are pytrees of arrays, and the settings
    are static. docs/architecture.md has an example.
    """

    def build_index(self, corpus: Corpus, settings: Any, place: Place = jax.device_put) -> Any:
        """Returns the arrays that batches are drawn from, put on devices by `place`."""

    def init(self, key: PRNGKeyArray, index: Any, settings: Any) -> Any:
        """Returns the untrained state."""

    def sample(self, key: PRNGKeyArray, state: Any, index: Any, settings: Any) -> Any:
        """Returns one batch."""

    def step(
        self, key: PRNGKeyArray, state: Any, batch: Any, index: Any, settings: Any
    ) -> tuple[Any, Any]:
        """Returns the state after one batch, and how the old state did on that batch."""

    def run_round(
        self,
        key: PRNGKeyArray,
        state: Any,
        number: Int[ArrayLike, ""],
        index: Any,
        settings: Any,
        devices: int = 1,
    ) -> tuple[Any, Metrics]:
        """Returns the state after round `number` of what `train` does, and the round's metrics.

        The round folds its number into `key`, so every round takes the same key, and a run can
        stop after any. Inside a `jax.shard_map`, `devices` is the size of the mesh.
        """
