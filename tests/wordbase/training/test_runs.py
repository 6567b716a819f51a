"""Work folders and saved models, through the Tsetlin Machine."""

import json
import os
import shutil
import subprocess
import sys
import time

import filelock
import jax
import numpy as np
import pytest

import tmjax
from tests import planted
from wordbase.errors import InputError
from wordbase.files import storage
from wordbase.training import processes


def train(corpus, folder, **settings):
    return tmjax.train(corpus, folder, progress=False, **{**planted.QUICK, **settings})


def metrics(folder):
    lines = (folder / "metrics.jsonl").read_text().splitlines()
    return [{**json.loads(line), "seconds": None} for line in lines]


@pytest.fixture
def run(tm_folder, tmp_path):
    return shutil.copytree(tm_folder, tmp_path / "run")


def test_more_rounds_continue_the_run_exactly(corpus_file, tm_folder, tmp_path):
    for corpus, rounds in [(corpus_file, 7), (None, 20), (corpus_file, 133), (None, 300)]:
        train(corpus, tmp_path, rounds=rounds)
    assert planted.contents(tmp_path / "model") == planted.contents(tm_folder / "model")
    assert len(list(tmp_path.glob("checkpoint-*"))) == 1


@pytest.mark.slow
def test_a_killed_run_on_one_core_resumes_to_the_unbroken_one(corpus_file, tmp_path):
    settings = {**planted.QUICK, "rounds": 1000, "clause_rounds": 1000}
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    script = (
        "import os, tmjax\n"
        "if hasattr(os, 'sched_setaffinity'):\n"
        "    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"
        f"tmjax.train({str(corpus_file)!r}, {str(killed)!r}, checkpoint_seconds=0, **{settings})"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(killed.glob("checkpoint-*")):
            time.sleep(0.01)
        process.kill()
    with pytest.raises(InputError, match="has not finished"):
        tmjax.load(killed)
    for folder in (killed, whole):
        train(corpus_file, folder, **settings)
    assert planted.contents(killed / "model") == planted.contents(whole / "model")
    assert metrics(killed) == metrics(whole)


def test_a_full_disk_keeps_the_last_checkpoint(corpus_file, tm_folder, tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    train(corpus_file, tmp_path, rounds=125)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(OSError, match="No space"):
            train(corpus_file, tmp_path)
    assert tmjax.load(tmp_path).settings["rounds"] == 125
    train(corpus_file, tmp_path)
    assert planted.contents(tmp_path / "model") == planted.contents(tm_folder / "model")
    assert metrics(tmp_path) == metrics(tm_folder)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (None, {"seed": 1}, r"other settings: seed=0 \(not 1\)"),
        (None, {"rounds": 10}, "already trained for 300 rounds"),
        (planted.sentences(seed=1), {}, "different corpus"),
    ],
)
def test_another_run_is_refused_and_left_whole(run, text, settings, message):
    before = planted.contents(run)
    with pytest.raises(InputError, match=message):
        train(text, run, **settings)
    assert planted.contents(run) == before


def test_a_run_in_progress_is_refused(run):
    with filelock.FileLock(run / ".lock"), pytest.raises(InputError, match="Another process"):
        train(None, run)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", ".hidden"])
def test_other_files_are_refused_and_left_whole(corpus_file, tm, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="other files"):
        train(corpus_file, tmp_path)
    with pytest.raises(InputError, match="other files"):
        tm.save(tmp_path, overwrite=True)
    assert planted.contents(tmp_path) == {name: b"{}"}


def test_the_work_folder_is_not_read_as_text(corpus_file, tmp_path):
    shutil.copy(corpus_file, tmp_path)
    assert (
        train(tmp_path, tmp_path / "run", rounds=1).words == train(tmp_path, tmp_path / "run").words
    )


def test_saving_keeps_every_answer(tm, tmp_path):
    tm.save(tmp_path / "saved")
    with pytest.raises(InputError, match="overwrite=True"):
        tm.save(tmp_path / "saved")
    tmjax.load(tmp_path / "saved").save(tmp_path / "saved", overwrite=True)
    loaded = tmjax.load(tmp_path / "saved")
    assert loaded.vocabulary == tm.vocabulary
    assert all(loaded.explain(word) == tm.explain(word) for word in tm)


@pytest.mark.parametrize("name", ["weights.npy", "manifest.json"])
def test_a_truncated_model_says_so(run, name):
    os.truncate(run / "model" / name, 200)
    with pytest.raises(InputError, match="truncated or damaged"):
        tmjax.load(run)


def test_a_pickle_is_never_loaded(run):
    np.save(run / "model" / "weights.npy", np.array([print], object))
    with pytest.raises(InputError, match="damaged"):
        tmjax.load(run)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": storage.FORMAT_VERSION + 1}, "newer"), ({"kind": "FIRE model"}, "a FIRE model")],
)
def test_a_newer_or_another_model_says_so(run, change, message):
    manifest = run / "model" / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), **change}))
    with pytest.raises(InputError, match=message):
        tmjax.load(run)


def test_given_flags_keep_jax_from_asking_slurm(monkeypatch):
    given = {}
    monkeypatch.setattr(jax.distributed, "initialize", lambda **options: given.update(options))
    processes.connect("127.0.0.1:1234", 2, 1)
    assert (given["process_id"], given["cluster_detection_method"]) == (1, "deactivate")
    given.clear()
    processes.connect("auto", None, None)
    assert not given
