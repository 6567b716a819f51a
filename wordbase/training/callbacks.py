"""What a callback sees of a run."""

from collections.abc import Callable
from typing import Any

from wordbase.errors import InputError


class Snapshot:
    """A run between two rounds. A callback gets one about once a second.

    Attributes:
      metrics: the line that `metrics.jsonl` has just got, such as `rounds` and `accuracy`.
      done: the rounds so far, or for FIRE the pairs.
      total: how many the run is to have.
    """

    def __init__(
        self, metrics: dict[str, float], done: int, total: int, make_model: Callable[[], Any]
    ) -> None:
        self.metrics, self.done, self.total = metrics, done, total
        self._make_model: Callable[[], Any] | None = make_model

    def model(self) -> Any:
        """Makes a model of the run so far. On several machines, every process must call it.

        Returns:
          The model that `train` would return if it stopped now.
        """
        if self._make_model is None:
            raise InputError("The run has moved on. Call `model()` inside the callback.")
        return self._make_model()

    def close(self) -> None:
        """The next round takes over the state's memory."""
        self._make_model = None


Callback = Callable[[Snapshot], object]  # It returns True to stop the run.
