import collections
import dataclasses
import importlib
import pkgutil

import jax
import numpy as np
import optax
import pytest

import configs
import firejax
from configs import fire_reference
from experiments.helpers import fire_plain
from firejax import FireSettings, learning, sampling, training
from firejax.learning import optimizers
from firejax.network import Fire
from tests import planted
from wordbase.text.preparing import prepare

LETTERS = ["a b c d e f", "g h"] * 5


def drawn_pairs(text, **settings):
    """The total weight of each observed pair, and of each noise word, in a large batch."""
    plain = {
        "start": "random",
        "smoothing": 0,
        "subsampling": 0,
        "window": 3,
        "min_count": 1,
        "pairs": 10**9,
    }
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


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"dim": 3, "learn_masses": False},
        {"field": "planar"},
        {"field": "planar", "loss": "teacher"},
    ],
    ids=str,
)
def test_the_tuned_gradient_equals_the_plain_one(settings):
    chosen = FireSettings(**settings, batch_size=512, micro_batch=128, layers=2, locations=3)
    trainer = training.FireTrainer(prepare(planted.sentences(), chosen), chosen)
    batch = sampling.sample(jax.random.key(0), trainer.index, chosen)
    tuned, plain = (
        jax.jit(module.loss_and_gradient, static_argnums=2)(
            trainer.start().variables, batch, Fire(trainer.index.words, chosen)
        )
        for module in (learning, fire_plain)
    )
    assert len(batch.weights) > 1
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3, atol=2e-5), tuned, plain)


@pytest.mark.parametrize(
    "settings",
    [
        {"locations": 1, "bound": 4.0},
        {"field": "mlp", "learn_masses": False, "dim": 3},
        {**dataclasses.asdict(firejax.REFERENCE), "learning_rate": 0.02, "window": 3},
        {"loss": "skip_gram", "start": "random"},
        {"field": "planar", "start": "map", "loss": "teacher"},
        {"dim": 1, "start": "spectral"},
    ],
    ids=["one bounded location", "mlp", "reference", "no teacher", "planar map", "a line"],
)
@pytest.mark.slow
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
    found = {
        name: FireSettings.resolve(importlib.import_module(f"configs.{name}").get_config())
        for _, name, _ in pkgutil.iter_modules(configs.__path__)
        if name.startswith("fire")
    }
    assert {name: (each.method.field, each.parameters) for name, each in found.items()} == {
        **{f"fire_{size}": ("planar", size) for size in (23, 50, 100)},
        **{f"fire_radial_{size}": ("radial", size) for size in (23, 100)},
        "fire_reference": ("planar", 50),
        "fire_skip_gram": ("radial", 50),
    }
    assert FireSettings.resolve(fire_reference.get_config()).plan(20_000).updates == 10_000


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(tmp_path, monkeypatch):
    advance = training.FireTrainer.advance

    def spoilt(trainer, state, done):
        if done:
            state.variables["params"]["x"] *= np.nan
        return advance(trainer, state, done)

    monkeypatch.setattr(training.FireTrainer, "advance", spoilt)
    with pytest.raises(firejax.InputError, match="not finite after update 250"):
        firejax.train(planted.sentences(), tmp_path, checkpoint_seconds=0, **planted.QUICK_FIRE)
    [checkpoint] = tmp_path.glob("checkpoint-*")
    assert all(np.isfinite(np.load(path)).all() for path in checkpoint.glob("*.npy"))
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    "settings",
    [{"learning_rate": 3}, {"learning_rate": 1000}, {"field": "planar", "learning_rate": 30}],
    ids=str,
)
@pytest.mark.slow
def test_a_run_that_diverges_says_so_though_its_loss_is_finite(settings, tmp_path):
    with pytest.raises(firejax.InputError, match=r"diverged: the loss .*learning_rate"):
        firejax.train(planted.sentences(), tmp_path, pairs=20_000, **settings)
    assert not (tmp_path / "model").exists()


def test_the_map_start_knows_the_topics_before_any_update():
    model = firejax.train(planted.sentences(), pairs=1, learning_rate=0, progress=False)
    assert planted.topic_precision(model) > 0.9


@pytest.mark.slow
def test_a_subclass_decides_what_is_learned():
    class Scaled(Fire):
        def setup(self):
            super().setup()
            self.gain = self.param("gain", lambda _: 5.0)

        def __call__(self, first, second):
            return self.gain * super().__call__(first, second)

    settings, key, optimizer = FireSettings(pairs=100_000), jax.random.key(0), optax.sgd(1e-3)
    index = sampling.build_index(prepare(planted.sentences(), settings), settings)
    batch, network = sampling.sample(key, index, settings), Scaled(25, settings)
    state = learning.init(key, network, optimizer, index)
    after, info = jax.jit(learning.step, static_argnums=(2, 3))(state, batch, network, optimizer)
    errors = 5 * Fire(25, settings).apply(state.variables, *batch[:2]) - batch.labels
    assert info.loss == pytest.approx(np.average(errors**2, weights=batch.weights), rel=1e-4)
    assert after.variables["params"]["gain"] < 5


def test_a_setting_that_needs_another_recipe_chooses_it():
    assert FireSettings(level=-1).method == FireSettings(field="planar").method
    assert FireSettings(smoothing=0).method.loss == "skip_gram"
    with pytest.raises(firejax.InputError, match="field='planar'"):
        FireSettings(field="radial", level=1)


def test_text_without_pairs_is_refused():
    with pytest.raises(firejax.InputError, match="share a context"):
        firejax.train(["one", "two"] * 5)
