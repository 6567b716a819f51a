import jax.numpy as jnp
import numpy as np
import pytest

from tmjax import TMSettings
from tmjax.any_of import pacing
from tmjax.settings import MAX_BATCH, MAX_WEIGHT

COUNTS = [10**6] * 2000 + [1000, 5]


def batches(settings):
    return pacing.batches_before(32, pacing.rates(COUNTS, settings))[-3:].tolist()


def test_a_rare_word_gets_fewer_batches_but_always_the_first():
    assert batches(TMSettings()) == [32, 10, 2]
    assert batches(TMSettings(equal_batches=True)) == [32, 32, 32]
    assert (pacing.batches_before(1, pacing.rates(COUNTS, TMSettings())) == 1).all()


def test_steps_are_larger_for_rare_words_and_smaller_late():
    rates = jnp.asarray(pacing.rates(COUNTS, TMSettings())[[0, -1]])
    early, late = (pacing.step_sizes(number, rates, TMSettings()) for number in (0, 99))
    assert early[0] < early[1]
    assert (late < early).all()


@pytest.mark.parametrize("margin", [1, 100, MAX_WEIGHT])
def test_a_whole_batch_cannot_overflow_a_weight(margin):
    settings = TMSettings(margin=margin, batch_size=MAX_BATCH)
    size = int(pacing.step_sizes(0, jnp.int32(1), settings))
    assert size >= 1
    assert MAX_WEIGHT + size * settings.examples_per_label <= np.iinfo(np.int16).max
