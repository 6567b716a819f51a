import errno
import tempfile

import jax
import numpy as np
import pytest

import firejax
import tmjax
from tests import planted
from tests.scale import cases
from tmjax.cli import main
from wordbase.text import corpus, sources, spooling
from wordbase.text.preparing import _split_long, prepare
from wordbase.text.settings import TextSettings


@pytest.mark.parametrize("kind", ["tm", "paper", "fire"])
def test_an_index_built_in_pieces_on_disk_equals_one_built_in_memory(kind, monkeypatch):
    expected = cases.trainer(kind).index
    monkeypatch.setattr(spooling, "IN_MEMORY", 0)
    monkeypatch.setattr(spooling, "CHUNK", 97)
    monkeypatch.setattr(sources, "BLOCK_CHARACTERS", 1000)
    assert isinstance(prepare(planted.sentences(), TextSettings()).tokens.base, np.memmap)
    jax.tree.map(np.testing.assert_array_equal, cases.trainer(kind).index, expected)


def test_one_prepared_folder_serves_both_models(corpus_file, tm_folder, fire_folder, tmp_path):
    assert main(["prepare", str(tmp_path / "text"), f"--corpus={corpus_file}"]) == 0
    tmjax.train(tmp_path / "text", tmp_path / "tm", progress=False, **planted.QUICK)
    firejax.train([tmp_path / "text"], tmp_path / "fire", progress=False, **planted.QUICK_FIRE)
    for name, folder in (("tm", tm_folder), ("fire", fire_folder)):
        assert planted.contents(tmp_path / name / "model") == planted.contents(folder / "model")


@pytest.mark.parametrize(
    "settings",
    [
        {"lowercase": False, "numbers": True},
        {"vocab_size": 3, "context": "document"},
        {"stop_words": ["tea"], "max_context": 2},
    ],
)
def test_a_prepared_folder_leaves_the_settings_open(tmp_path, settings):
    text = ["Tea at 4. J. Smith has tea, hot tea!", "Hot coffee"]
    folder, chosen = tmjax.prepare(text, tmp_path / "text"), TextSettings(min_count=1, **settings)
    assert prepare(folder, chosen).fingerprint == prepare(text, chosen).fingerprint


def test_a_prepared_folder_is_not_misused(corpus_file, tmp_path):
    folder = tmjax.prepare(corpus_file, tmp_path / "text")
    for call, message in [
        (lambda: tmjax.train(folder, pretokenized=True), "prepared with pretokenized=False"),
        (lambda: tmjax.train([folder, corpus_file]), "alone"),
        (lambda: tmjax.train(tmp_path), "text holds a prepared text"),
        (lambda: tmjax.prepare(corpus_file, folder), "with files in it"),
        (lambda: tmjax.prepare([" "], tmp_path / "none"), "empty"),
    ]:
        with pytest.raises(tmjax.InputError, match=message):
            call()
    assert list(tmp_path.iterdir()) == [folder]


def test_contexts_are_cut_right_past_32_bits():
    ends = np.array([2**32, 2**32 + 5])
    assert _split_long(ends, 2**31).tolist() == [0, 2**31, 2**32, 2**32 + 5]


@pytest.mark.parametrize("kind", ["tm", "paper", "planar"])
def test_a_corpus_past_the_index_limit_is_refused(kind, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_PLACES", 3000)
    with pytest.raises(tmjax.InputError, match=r"too large.*the limit is 3,000"):
        cases.trainer(kind)


def test_a_full_temporary_disk_is_named(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spooling, "IN_MEMORY", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(OSError, match=r"No space.*TMPDIR"):
        tmjax.train(planted.sentences())
