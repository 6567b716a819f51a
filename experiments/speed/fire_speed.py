"""Times FIRE's tuned step beside the plain `jax.grad` one, sampling and optimiser included.

python -m experiments.speed.fire_speed CORPUS...
"""

import dataclasses
import statistics
import time
from collections.abc import Callable

import jax
from absl import app, flags

from experiments.helpers import corpora, fire_plain
from firejax import FireSettings, learning, sampling
from firejax.learning import FireState, optimizers
from firejax.network import Fire
from wordbase.arrays import COMPILER_OPTIONS
from wordbase.text.preparing import prepare

MICRO_BATCHES = flags.DEFINE_list("micro_batches", "1024,4096,20480", "The sizes to try.")
FIELDS = flags.DEFINE_multi_string("field", ["radial", "planar"], "The fields to time.")
REPEATS = flags.DEFINE_integer("repeats", 5, "How often each is timed, in turn.")

GRADIENTS = {"plain": fire_plain.loss_and_gradient, "tuned": learning.loss_and_gradient}
UPDATES = 10


def timer(name: str, index: sampling.FireIndex, settings: FireSettings) -> Callable[[], float]:
    """Returns a function that trains a little, and gives the pairs a second."""
    network, key = Fire(index.words, settings), jax.random.key(0)
    plan = settings.plan(network.vocab_size)
    optimizer = optimizers.choose(settings, plan.updates)
    start = learning.init(key, network, optimizer, index)

    def train(state: FireState, index: sampling.FireIndex) -> tuple[FireState, learning.Info]:
        def update(state: FireState, key: jax.Array) -> tuple[FireState, learning.Info]:
            batch = sampling.sample(key, index, settings)
            return learning.step(state, batch, network, optimizer, GRADIENTS[name])

        return jax.lax.scan(update, state, jax.random.split(key, UPDATES))

    compiled = jax.jit(train, compiler_options=COMPILER_OPTIONS).lower(start, index).compile()

    def rate() -> float:
        began = time.perf_counter()
        _, info = jax.block_until_ready(compiled(start, index))
        # A plain sampler would draw no pair of weight 0, so the plain step is credited with those.
        pairs = UPDATES * plan.batch_pairs if name == "plain" else float(info.pairs.sum())
        return pairs / (time.perf_counter() - began)

    rate()
    return rate


def main(argv: list[str]) -> None:
    corpus = prepare(corpora.paths(argv), FireSettings())
    for field in FIELDS.value:
        shaped = FireSettings(field=field)
        index = sampling.build_index(corpus, shaped)
        timers = {
            (name, size): timer(name, index, dataclasses.replace(shaped, micro_batch=size))
            for name in GRADIENTS
            for size in map(int, MICRO_BATCHES.value)
        }
        repeats = [[rate() for rate in timers.values()] for _ in range(REPEATS.value)]
        rates = dict(zip(timers, map(statistics.median, zip(*repeats, strict=True)), strict=True))
        print(f"{field}, millions of pairs a second by micro-batch")
        best = {}
        for name in GRADIENTS:
            own = {size: rate for (whose, size), rate in rates.items() if whose == name}
            best[name] = max(own.values())
            print(
                f"  {name}", *(f"{size}: {rate / 1e6:.2f}" for size, rate in own.items()), sep="  "
            )
        print(f"  best against best: {best['tuned'] / best['plain']:.1f} times", flush=True)


if __name__ == "__main__":
    app.run(main)
