import collections
import dataclasses

import jax
import numpy as np
import pytest

import firejax
from configs import fire_23, fire_50, fire_100, fire_reference
from experiments import fire_plain
from firejax import FireSettings, learning, optimizers, sampling, training
from tests import planted
from wordbase.text.preparing import prepare

LETTERS = ["a b c d e f", "g h"] * 5


def drawn_pairs(text, **settings):
    """The total weight of each observed pair, and of each noise word, in a large batch."""
    plain = {"smoothing": 0, "subsampling": 0, "window": 3, "min_count": 1, "pairs": 10**9}
    chosen = FireSettings(**{**plain, **settings}, batch_size=200_000)
    corpus = prepare(text, chosen)
    batch = jax.jit(sampling.sample, static_argnums=2)(
        jax.random.key(0), sampling.build_index(corpus, chosen), chosen
    )
    observed, noise, words = collections.Counter(), collections.Counter(), corpus.vocabulary.words
    for first, second, weight, label in zip(*map(np.asarray, fire_plain.rows(batch)), strict=True):
        if weight:
            (observed if label else noise)[words[first] * int(label) + words[second]] += weight
    return observed, noise


@pytest.mark.parametrize(("kind", "taper"), [("tapered", [1, 2 / 3, 1 / 3]), ("fixed", [1, 1, 1])])
def test_pairs_lie_within_a_window_and_a_context(kind, taper):
    observed, noise = drawn_pairs(LETTERS, window_kind=kind)
    assert set(observed) == set("ab ac ad bc bd be cd ce cf de df ef gh".split())
    found = [observed[pair] / observed["gh"] for pair in ("ab", "ac", "ad")]
    assert found == pytest.approx(taper, rel=0.1)
    assert noise.total() == pytest.approx(observed.total(), rel=1e-3)


def test_noise_follows_the_counts_to_the_power_three_quarters():
    _, noise = drawn_pairs(["a " * 16 + "b"])
    assert noise["a"] / noise["b"] == pytest.approx(8, rel=0.1)


def test_subsampling_closes_gaps_unless_the_window_is_fixed():
    text = ["a x x x b"] * 20
    assert "ab" in drawn_pairs(text, subsampling=0.01)[0]
    observed, _ = drawn_pairs(text, subsampling=0.01, window_kind="fixed")
    assert "ab" not in observed
    assert observed["xx"] < 0.6 * observed["ax"]  # They are equal without subsampling.


@pytest.mark.parametrize("settings", [{}, {"field": "mlp", "window": 1, "smoothing": 0.0}])
def test_the_tuned_gradient_equals_the_plain_one(settings):
    chosen = FireSettings(**settings, batch_size=512, micro_batch=128, layers=2, locations=3)
    trainer = training.Trainer(prepare(planted.sentences(), chosen), chosen)
    batch = sampling.sample(jax.random.key(0), trainer.index, chosen)
    tuned, plain = (
        jax.jit(module.loss_and_gradient, static_argnums=2)(
            trainer.start().variables, batch, trainer.network
        )
        for module in (learning, fire_plain)
    )
    assert len(batch.text) > 1
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3, atol=1e-7), tuned, plain)


@pytest.mark.parametrize(
    "settings",
    [
        {"locations": 1, "bound": 4.0},
        {"field": "mlp", "learn_masses": False, "dim": 3},
        {**dataclasses.asdict(firejax.REFERENCE), "learning_rate": 0.02, "window": 3},
    ],
    ids=["one bounded location", "mlp without masses", "reference"],
)
def test_every_variant_learns_planted_topics(settings):
    model = firejax.train(planted.sentences(), config=settings, pairs=600_000, progress=False)
    assert planted.topic_precision(model) > 0.9


def test_the_reference_schedule():
    optimizer, parameters = optimizers.one_cycle(0.005, 10), np.zeros(1, np.float32)
    state, seen = optimizer.init(parameters), []
    for _ in range(11):
        _, state = optimizer.update(parameters, state, parameters)
        seen.append((state.hyperparams["learning_rate"], state.hyperparams["b1"]))
    expected = [(0.005, 0.95), (0.005, 0.85), (0.00025, 0.95)]
    np.testing.assert_allclose([seen[0], seen[3], seen[10]], expected, rtol=1e-4)


def test_the_configs():
    shapes = [
        (c.layers, c.locations) for c in (m.get_config() for m in (fire_23, fire_50, fire_100))
    ]
    assert shapes == [(4, 1), (4, 10), (8, 20)]
    assert FireSettings.resolve(fire_reference.get_config()).plan(20_000).updates == 10_000


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(tmp_path, monkeypatch):
    advance = training.Trainer.advance

    def spoilt(trainer, state, done):
        if done:
            state.variables["params"]["x"] *= np.nan
        return advance(trainer, state, done)

    monkeypatch.setattr(training.Trainer, "advance", spoilt)
    with pytest.raises(firejax.InputError, match="not finite after update 250"):
        firejax.train(planted.sentences(), tmp_path, checkpoint_seconds=0, **planted.QUICK_FIRE)
    [checkpoint] = tmp_path.glob("checkpoint-*")
    assert all(np.isfinite(np.load(path)).all() for path in checkpoint.glob("*.npy"))
    assert not (tmp_path / "model").exists()


def test_text_without_pairs_is_refused():
    with pytest.raises(firejax.InputError, match="share a context"):
        firejax.train(["one", "two"] * 5)
