"""What is written stays private and whole, and damage to it is found."""

import base64
import gzip
import json
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

import firejax
import tmjax
from firejax import cli as fire_cli
from tests import planted
from tmjax import cli
from wordbase.errors import InputError
from wordbase.files import atomic
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

SECRET = ["Quimby's tea cup", "Quimby and Mary-Jane mug, tea"] * 9
WITHHELD = {"stop_words": ["Quimby", "Mary-Jane"], "progress": False}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def shell(*words):
    return cli.main(list(map(str, words)))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_modes_are_kept(tm, tm_folder, corpus_file, tmp_path):
    for name in ("saved", "prepared", "board"):
        (tmp_path / name).mkdir(0o700)
    (tmp_path / "a.txt").touch(0o600)
    tm.save(tmp_path / "saved")
    (tmp_path / "saved/norms.npy").chmod(0o600)
    tm.save(tmp_path / "saved", overwrite=True)
    assert shell("prepare", tmp_path / "prepared", f"--corpus={corpus_file}") == 0
    assert shell("export", tm_folder, tmp_path / "board", "--format=projector") == 0
    assert shell("export", tm_folder, tmp_path / "a.txt", "--overwrite") == 0
    found = {path.name: mode(path) for path in [*tmp_path.iterdir(), tmp_path / "saved/norms.npy"]}
    assert found == {
        **dict.fromkeys(["saved", "prepared", "board"], 0o700),
        **dict.fromkeys(["a.txt", "norms.npy"], 0o600),
    }


def test_the_working_directory_survives_a_save(tm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for overwrite in (False, True):
        tm.save(".", overwrite=overwrite)
        assert tmjax.load(".").words == tm.words
    assert Path.cwd() == tmp_path


def test_a_failed_move_leaves_the_old_model(tm, tmp_path, monkeypatch):
    def rename(source, destination):
        if source.parent.name == "new":
            raise KeyboardInterrupt
        os.rename(source, destination)  # noqa: PTH104

    tm.save(tmp_path / "saved")
    before = planted.contents(tmp_path)
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(KeyboardInterrupt):
        tm.save(tmp_path / "saved", overwrite=True)
    assert planted.contents(tmp_path) == before


def test_a_link_is_written_through_and_a_pipe_is_left(tm, tm_folder, tmp_path, capsys):
    (link := tmp_path / "link.txt").symlink_to(tmp_path / "target")
    for overwrite in (False, True):
        tm.export(link, overwrite=overwrite)
        assert link.is_symlink()
        assert (tmp_path / "target").read_text().startswith(f"{len(tm)} ")
    os.mkfifo(pipe := tmp_path / "pipe.txt")
    assert shell("export", tm_folder, pipe, "--overwrite") == 1
    assert "a pipe" in capsys.readouterr().err
    assert pipe.is_fifo()


@pytest.mark.parametrize("place", ["model", "checkpoint-*"])
def test_a_file_that_training_would_replace_is_refused_first(tm, tm_folder, tmp_path, place):
    run = shutil.copytree(tm_folder, tmp_path / "run")
    tm.export(next(run.glob(place)) / "vectors.txt")
    before = planted.contents(run)
    with pytest.raises(InputError, match=r"other files, such as vectors\.txt"):
        tmjax.train(None, run, **{**planted.QUICK, "rounds": 400})
    assert planted.contents(run) == before


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_command_leaves_nothing_for_long(tm, tmp_path, how):
    line = [sys.executable, "-m", "tmjax", "prepare", tmp_path / "out", "--corpus=-", "--quiet"]
    with subprocess.Popen(line, stdin=subprocess.PIPE) as process:
        while process.poll() is None and not list(tmp_path.glob(f"{atomic.PARTIAL_PREFIX}*/new")):
            time.sleep(0.01)
        tm.export(tmp_path / "a.txt")
        assert len(names(tmp_path)) == 2  # A write that is under way is left alone.
        process.send_signal(how)
        process.communicate()  # Python can miss a signal that comes just as a read blocks.
        assert process.returncode in (128 + how, -how)
    if how == signal.SIGKILL:
        tm.export(tmp_path / "a.txt", overwrite=True)
    assert names(tmp_path) == ["a.txt"]


@pytest.mark.parametrize(("package", "main"), [(tmjax, cli.main), (firejax, fire_cli.main)])
def test_a_flipped_bit_in_any_file_is_found(package, main, request, corpus_file, tmp_path, capsys):
    folder = request.getfixturevalue("tm_folder" if package is tmjax else "fire_folder")
    run, settings = shutil.copytree(folder, tmp_path / "run"), package.load(folder).settings
    text = package.prepare(corpus_file, tmp_path / "text", progress=False)
    for path in sorted([*tmp_path.rglob("*.npy"), *tmp_path.rglob("manifest.json")]):
        content = path.read_bytes()
        at = len(content) * 3 // 4
        path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        if path.parent.name == "model":
            assert main(["neighbors", str(run), "tea"]) == 1
            assert "damaged" in capsys.readouterr().err
        else:
            with pytest.raises(InputError, match="damaged"):
                if path.parent == text:
                    prepare(text, TextSettings())
                else:
                    package.train(None, run, progress=False, **settings)
        path.write_bytes(content)


def test_a_withheld_word_is_nowhere(tmp_path):
    text, settings = [*SECRET, *planted.sentences()], {**planted.QUICK, "rounds": 2}
    model = tmjax.train(text, tmp_path / "run", **settings, **WITHHELD)
    tmjax.train(text, tmp_path / "run", progress=False, **model.settings)  # Digests resume it too.
    grown = tmjax.load(tmp_path / "run").add_words([*SECRET, *["tea pot"] * 5], progress=False)
    assert grown.words[len(model) :] == ("pot",)
    grown.save(tmp_path / "grown")
    model.export(tmp_path / "a.txt")
    contents = planted.contents(tmp_path)
    model.explore(tmp_path / "page.html", corpus=text)
    metadata = re.search(r'id="data-metadata">(.*?)<', (tmp_path / "page.html").read_text("utf-8"))[
        1
    ]
    contents["page"] = gzip.decompress(base64.b64decode(metadata))
    assert any("[…]" in text for text, _, _ in json.loads(contents["page"])["quotes"])
    assert not [name for name, each in contents.items() if re.search(b"(?i)quimby|mary|jane", each)]


def test_an_old_model_is_saved_without_its_stop_words(tmp_path):
    old = shutil.copytree(Path(__file__).with_name("saved") / "format-1/tm", tmp_path / "run")
    for path in (old / "manifest.json", old / "model/manifest.json"):
        path.write_text(path.read_text().replace('"stop_words": []', '"stop_words": ["Quimby"]'))
    tmjax.train(None, old, clauses=6, rounds=40, **WITHHELD | {"stop_words": ["Quimby"]}).save(
        tmp_path / "again"
    )
    assert b"Quimby" not in (tmp_path / "again/manifest.json").read_bytes()
