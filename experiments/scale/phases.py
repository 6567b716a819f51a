"""Times the parts of a whole `train`, from text to a saved model, on whatever JAX finds.

python -m experiments.scale.phases [--model=tm] [--set=rounds=52] CORPUS...

It prints a line of JSON for each model. Equal digests mean equal states, bit for bit.
"""

import hashlib
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
from absl import app, flags

from experiments.helpers import timing
from experiments.helpers.timing import DEFAULTS
from wordbase.evaluation.suite import evaluate
from wordbase.training import run

KINDS = flags.DEFINE_multi_enum("model", list(DEFAULTS), list(DEFAULTS), "The models to train.")
CHANGES = flags.DEFINE_multi_string("set", [], "SETTING=NUMBER, in place of its default.")


def measure(kind: str, changes: dict[str, int], paths: list[Path]) -> dict[str, Any]:
    """Each phase's seconds leave out compiling, which is given apart."""
    trainer, usual = DEFAULTS[kind]
    compiling, states = timing.watch_compiling(), []
    marks = [time.time()]
    device = jax.devices()[0].device_kind
    marks.append(time.time())

    class Timed(trainer):  # type: ignore[valid-type, misc]
        def __init__(self, *arguments: Any) -> None:
            marks.append(time.time())
            super().__init__(*arguments)
            marks.append(time.time())

        def model(self, state: Any, done: int) -> Any:
            marks.append(time.time())
            states.append(state)
            return super().model(state, done)

    with tempfile.TemporaryDirectory() as folder:
        model = run.train(Timed, paths, usual.resolve(usual, **changes), folder, False)
        marks.append(time.time())
    seconds = {"total": marks[-1] - marks[0], "compiling": timing.covered(compiling)}
    phases = ("device", "reading", "indexing", "steps", "model")
    for phase, start, stop in zip(phases, marks[:-1], marks[1:], strict=True):
        seconds[phase] = stop - start - timing.covered(np.clip(compiling, start, stop).tolist())
    digest = hashlib.sha256(b"".join(leaf.tobytes() for leaf in jax.tree.leaves(states)))
    return {
        "device": device,
        "jax": jax.__version__,
        "seconds": {name: round(value, 2) for name, value in seconds.items()},
        "peak_bytes": timing.peak_bytes(),
        "digest": digest.hexdigest()[:16],
        "score": evaluate(model).mean,
    }


def main(argv: list[str]) -> None:
    changes = {name: int(value) for name, value in (each.split("=") for each in CHANGES.value)}
    for kind in KINDS.value:
        found = timing.in_new_process(measure, kind, changes, [Path(name) for name in argv[1:]])
        print(json.dumps({"model": kind, **found}), flush=True)


if __name__ == "__main__":
    app.run(main)
