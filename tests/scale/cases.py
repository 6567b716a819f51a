"""Small runs whose words, literals, clauses and batches divide unevenly among devices."""

from unittest import mock

import jax
import numpy as np

import firejax
import firejax.training
import tmjax
from firejax.training import FireTrainer
from tests import planted
from tmjax.any_of.weights import weight_feedback
from tmjax.feedback import paper_feedback
from tmjax.training import AnyOfTrainer, PaperTrainer
from wordbase.text.preparing import prepare


def lopsided(key, votes, label, margin, size):
    return weight_feedback(key, votes, label, margin, size) * (1 + label)


def fewer_rejections(key, seen, hyper):
    feedback = paper_feedback(key, seen, hyper)
    return feedback._replace(reject=feedback.reject & (seen.numbers % 2 == 0))


_PAPER = {"clauses": 13, "accumulation": 2, "margin": 9, "batch_size": 16, "rounds": 10}
SETTINGS = {
    "tm": tmjax.TMSettings(clauses=7, clause_rounds=8, rounds=18, rule=lopsided),
    "paper": tmjax.PaperSettings(**_PAPER),
    "exact": tmjax.PaperSettings(step="exact", rule=fewer_rejections, **_PAPER),
    "fire": firejax.FireSettings(pairs=700_000, micro_batch=128, layers=2, locations=3),
    "planar": firejax.FireSettings(field="planar", pairs=700_000, micro_batch=128, layers=2),
}
FIRES = ("fire", "planar")
_ROUNDING = {"fire": 1e-4, "planar": 1e-5}


def trainer(kind, **changes):
    make = AnyOfTrainer if kind == "tm" else FireTrainer if kind in FIRES else PaperTrainer
    settings = type(SETTINGS[kind]).resolve(SETTINGS[kind], **changes)
    text = [*planted.sentences(), " ".join(planted.sentences(9))]  # One context is long.
    return make(prepare(text, settings), settings)


def steps(kind, **changes):
    """The leaves of the state after a machine's whole run, or after FIRE's first ten updates."""
    chosen = trainer(kind, **changes)
    with mock.patch.object(firejax.training, "_ADVANCE_UPDATES", 10):
        state, _, _ = chosen.advance(chosen.layout.place(chosen.start()), 0)
    start = chosen.start()
    before, after = jax.tree.leaves(start), jax.tree.leaves(chosen.layout.gather(state, start))
    assert all((old != new).any() for old, new in zip(before, after, strict=True))
    return after


def assert_same(kind, found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=_ROUNDING.get(kind, 0), strict=True)
