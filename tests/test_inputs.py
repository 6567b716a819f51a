"""Corpora, queries and settings as users give them to both models, in Python and from the shell."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import os
import shutil
import subprocess
import sys
import tarfile
import threading
import unicodedata
import zipfile

import filelock
import numpy as np
import polars as pl
import pytest

import firejax.cli
import tmjax.cli
from tests import planted
from wordbase.errors import InputError
from wordbase.files import streams
from wordbase.text import sources

LINES = [f"{line} isn't café" for line in planted.sentences(120)]
TEXT = "\n".join(LINES) + "\n"
TABLE = pl.DataFrame({"author": ["someone else"] * len(LINES), "text": LINES})
BRIEF = {tmjax: {"rounds": 2, "clauses": 8}, firejax: {"pairs": 4000, "layers": 1, "locations": 2}}


class User:
    """Trains and asks through one interface. A refusal from the shell is raised as in Python."""

    def __init__(self, package, from_shell, folder):
        self.package, self.from_shell, self.run = package, from_shell, folder / "run"

    def train(self, corpus, **settings):
        settings = BRIEF[self.package] | settings
        if self.from_shell:
            flags = [f"--config.{name}={value}" for name, value in settings.items()]
            self.shell("train", f"--corpus={corpus}", f"--workdir={self.run}", "--quiet", *flags)
        else:
            self.package.train(corpus, self.run, progress=False, **settings)
        return self.package.load(self.run)

    def neighbors(self, folder, word, topn=3):
        if not self.from_shell:
            return self.package.load(folder).most_similar(word, topn=topn)
        found = json.loads(self.shell("neighbors", folder, word, f"--topn={topn}", "--json"))
        return [(each["word"], each["similarity"]) for each in found]

    def shell(self, *words):
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            status = self.package.cli.main(list(map(str, words)))
        if status:
            [line] = err.getvalue().splitlines()
            raise InputError(line)
        return out.getvalue()


@pytest.fixture(scope="module", params=[tmjax, firejax], ids=["tm", "fire"])
def package(request):
    return request.param


@pytest.fixture(params=["python", "shell"])
def user(request, package, tmp_path):
    return User(package, request.param == "shell", tmp_path)


@pytest.fixture(scope="module")
def clean(package, tmp_path_factory):
    """A finished run on the plain text."""
    user = User(package, False, tmp_path_factory.mktemp("clean"))
    user.train(LINES)
    return user.run


def assert_same(model, clean):
    expected = type(model).load(clean)
    assert model.vocabulary == expected.vocabulary
    np.testing.assert_equal(model.arrays, expected.arrays)


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
        archive.writestr("__MACOSX/._text.txt", b"\0")
    return buffer.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo("text.txt")).size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def parquet():
    TABLE.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


COLUMN = {"text_column": "text"}
FORMS = {
    "windows.txt": ("\ufeff" + TEXT.replace("\n", "\r\n\r\n"), {}),
    "spaces.txt": (TEXT.replace("the ", "the\u00a0").replace(" ", "\t"), {}),
    "typeset.txt": (unicodedata.normalize("NFD", TEXT).replace("'", "’"), {}),
    "latin.txt": (TEXT.encode("cp1252"), {"encoding": "cp1252"}),
    "text.gz": (gzip.compress(TEXT.encode(), mtime=0), {}),
    "text.bz2": (bz2.compress(TEXT.encode()), {}),
    "text.xz": (lzma.compress(TEXT.encode()), {}),
    "text.zip": (zipped("text.txt", TEXT), {}),
    "text.tar.gz": (tarred(TEXT.encode()), {}),
    "excel.csv": ("\ufeffMy notes;\r\n" + TABLE.write_csv(separator=";"), COLUMN),
    "joined.csv": (TABLE[:9].write_csv() + TABLE[9:].write_csv(), COLUMN),
    "table.jsonl": (TABLE.write_ndjson(), COLUMN),
    "table.parquet": (parquet(), COLUMN),
    "wiki_00": (TABLE.write_ndjson(), {"text_column": 1, "format": "json"}),
    "page.html": (f"<script>var gt</script><p>{'<p>'.join(LINES)}".replace("é", "&eacute;"), {}),
    "wrapped.txt": (TEXT.replace("\n", "\n\n").replace(" ", "\n"), {"document": "paragraph"}),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_saved_form_gives_the_clean_model(user, clean, tmp_path, name):
    content, settings = FORMS[name]
    assert_same(user.train(saved(tmp_path, name, content), **settings), clean)


def test_a_folder_is_read_less_hidden_files_and_the_work_folder(user, clean, tmp_path):
    for name, content in {
        "b.txt": LINES[9:],
        "a.txt": LINES[:9],
        ".a": "\0",
        "Thumbs.db": "\0",
    }.items():
        saved(tmp_path, name, "\n".join(content))
    for _ in range(2):
        assert_same(user.train(tmp_path), clean)


def test_standard_input_is_read_once(user, clean, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(TEXT.encode())))
    )
    assert_same(user.train("-"), clean)


def test_a_pipe_is_read_once(user, clean, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(TEXT, "utf-8"), daemon=True).start()
    assert_same(user.train(pipe), clean)


def test_generators_are_read_once(package, clean, tmp_path):
    assert_same(User(package, False, tmp_path).train(iter(line.split()) for line in LINES), clean)


def test_an_archive_is_not_unpacked(user, tmp_path):
    user.train(saved(tmp_path, "text.zip", zipped("../outside.txt", TEXT)))
    assert {path.name for path in tmp_path.iterdir()} == {"text.zip", "run"}
    assert not (tmp_path.parent / "outside.txt").exists()


def test_one_line_is_split_and_summed_up(package, tmp_path, capsys):
    path = saved(tmp_path, "text8", " ".join(LINES))
    model = package.train(path, max_context=50, **BRIEF[package])
    assert sum(model.vocabulary.counts) == 720
    assert "720 tokens in 1 documents; 27 words in 15 contexts" in capsys.readouterr().err


def test_any_script_and_any_token_is_a_word_in_any_locale(user, tmp_path):
    words = ["привет", "καλημέρα", "हिन्दी", "العربية", "<unk>", "nan", "null", "123"]
    lines = [f"{word} всё {words[at - 1]}\n" for at, word in enumerate(words)]
    path = saved(tmp_path, "text.txt", "".join(lines) * 5)
    model = user.train(path, pretokenized=True)  # One word is in every document.
    assert set(model.words) == {"всё", *words}
    assert np.isfinite(model.similarity_matrix(words)).all()
    if user.from_shell:
        line = [sys.executable, "-m", user.package.__name__, "neighbors", user.run, "nan"]
        ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
        shown = subprocess.run(line, env=ascii_only, check=True, capture_output=True).stdout
        assert shown.decode() == user.shell(*line[3:])
        assert not shown.isascii()


def nested(depth):
    return zipped("inner.zip", nested(depth - 1)) if depth else zipped("text.txt", TEXT)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.txt", None, "no file or folder"),
        ("empty.txt", "\r\n", "is empty"),
        ("rare.txt", "each word once", "min_count=5"),
        ("numbers.txt", "1 2 3", "only numbers"),
        ("latin.txt", TEXT.encode("cp1252"), r"latin\.txt is not text.*`encoding`"),
        ("chinese.txt", "我喜欢喝咖啡。你呢", "without spaces"),
        ("table.csv", TABLE.write_csv(), r"Set `text_column`.*'author', 'text'"),
        ("book.xlsx", zipped("sheet.xml", TEXT), "Save it as text or as CSV"),
        ("cut.gz", gzip.compress(TEXT.encode(), mtime=0)[:-20], r"Cannot read .*cut\.gz"),
        ("tokens.txt", TEXT.replace(" ", "\n"), "alone in their context"),
        ("deep.zip", nested(5), "inside over 4 archives"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_corpus_is_named_and_nothing_is_saved(user, tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        user.train(tmp_path / name if content is None else saved(tmp_path, name, content))
    assert not user.run.exists()


@pytest.mark.parametrize("item", [{"text": "a"}, 7, ["an unsplit sentence"]])
def test_a_bad_item_is_named(package, item):
    with pytest.raises(InputError, match="Item 1 "):
        package.train(["fine", item])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("large.txt", b"\xff" * 2000, r"large\.txt is over the limit"),  # So it was not read.
        ("large.zip", zipped("text.txt", b"\xff" * 2000), r"text\.txt is over the limit"),
        ("small.gz", gzip.compress(b" " * 2000, mtime=0), "corpus is over the limit"),
        ("line.jsonl", json.dumps({"text": "a " * 60}), "a line of over 100 characters"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_size_past_the_limits_is_refused(user, tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(sources, "MAX_CHARACTERS", 1000)
    monkeypatch.setattr(streams, "MAX_LINE", 100)
    with pytest.raises(InputError, match=message):
        user.train(saved(tmp_path, name, content), **(COLUMN if "json" in name else {}))


def test_a_folder_that_holds_itself_is_refused(user, tmp_path):
    (tmp_path / "again").symlink_to(tmp_path)
    with pytest.raises(InputError, match="links to a folder that holds it"):
        user.train(tmp_path)


def test_bad_settings_are_refused_before_the_corpus_is_read(user):
    size = "locations" if user.package is firejax else "accumulation"
    huge = (
        {"locations": 10**8}
        if user.package is firejax
        else {"step": "batched", "batch_size": 8192, "clauses": 10**7}
    )
    for settings, message in [
        ({"vocab_sise": 5}, "Did you mean 'vocab_size'"),
        ({"min_count": 0}, "must be between"),
        (huge, rf"needs about [\d,.]+ GB.*{size}="),
    ]:
        with pytest.raises(InputError, match=message):
            user.train("missing.txt", **settings)


def test_a_work_folder_in_other_use_is_left_whole(user, clean, tmp_path):
    shutil.copytree(clean, user.run)
    before, text = planted.contents(user.run), saved(tmp_path, "text.txt", TEXT)
    with pytest.raises(InputError, match="other settings: seed=0"):
        user.train(text, seed=1)
    with pytest.raises(InputError, match="different corpus"):
        user.train(saved(tmp_path, "other.txt", "\n".join(LINES[::-1])))
    with filelock.FileLock(user.run / ".lock"), pytest.raises(InputError, match="Another process"):
        user.train(text)
    assert planted.contents(user.run) == before
    user.run = tmp_path
    with pytest.raises(InputError, match="other files"):
        user.train(text)


def test_queries_are_normalised_and_never_guessed(user, clean):
    assert user.neighbors(clean, "CAFE\u0301") == user.neighbors(clean, "café")
    assert user.neighbors(clean, "Coffee") == user.neighbors(clean, "coffee") != []
    assert user.neighbors(clean, "coffee", topn=0) == []
    with pytest.raises(InputError, match=r"'cofee' is not among.*Did you mean 'coffee'"):
        user.neighbors(clean, "cofee")
    assert user.package.load(clean).sentence_similarity("no such words", "tea") == 0


def test_a_model_that_cannot_be_opened_says_why(user, clean, tmp_path):
    model = shutil.copytree(clean / "model", tmp_path / "model")
    metadata = json.loads((model / "manifest.json").read_text())
    array, ran = model / f"{metadata['arrays'][0]}.npy", tmp_path / "ran"

    class Code:
        def __reduce__(self):
            return ran.touch, ()

    for spoil, message in [
        (lambda: os.truncate(array, 150), "truncated or damaged"),
        (lambda: np.save(array, np.array([Code()])), "truncated or damaged"),
        (lambda: saved(model, "manifest.json", json.dumps(metadata | {"format": 99})), "newer"),
        (
            lambda: saved(model, "manifest.json", json.dumps(metadata | {"kind": "vector model"})),
            "holds a vector model",
        ),
    ]:
        spoil()
        with pytest.raises(InputError, match=message):
            user.neighbors(model, "tea")
    assert not ran.exists()
