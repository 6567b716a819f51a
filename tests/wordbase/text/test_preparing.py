import bz2
import gzip
import io
import json
import lzma
import sys
import tarfile
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from wordbase.errors import InputError
from wordbase.text import sources
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

LINES = ["The café isn't open. Try tea, then!", "Tea is hot; the café is not."]
TEXT = "\n".join(LINES) + "\n"
EXPECTED = ["the café isn't open", "try tea then", "tea is hot the café is not"]


def read(source, **settings):
    return prepare(source, TextSettings(**{"min_count": 1, **settings}))


def contexts(source, **settings):
    corpus = read(source, **settings)
    words = np.array(corpus.vocabulary.words)[corpus.tokens]
    return [" ".join(context) for context in np.split(words, corpus.offsets[1:-1])]


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", TEXT),
        ("windows.txt", "\ufeff" + TEXT.replace("\n", "\r\n\r\n")),
        ("spaces.txt", TEXT.replace(" ", "\u00a0", 3).replace(" ", "\t").rstrip()),
        ("typeset.txt", unicodedata.normalize("NFD", TEXT).replace("'", "’")),
        ("text.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("text.bz2", bz2.compress(TEXT.encode())),
        ("text.xz", lzma.compress(TEXT.encode())),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_gives_the_clean_result(tmp_path, name, content):
    assert contexts(saved(tmp_path / name, content)) == EXPECTED


def test_folders_and_archives_are_read_in_name_order_less_hidden_files(tmp_path):
    (folder := tmp_path / "text").mkdir()
    with (
        zipfile.ZipFile(tmp_path / "text.zip", "w") as zipped,
        tarfile.open(tmp_path / "text.tar.gz", "w:gz") as tarred,
    ):
        for name, content in [("b.txt", LINES[1]), (".hidden", "junk"), ("a.txt", LINES[0])]:
            zipped.write(saved(folder / name, content), name)
            tarred.add(folder / name, name)
    for name in ("text", "text.zip", "text.tar.gz"):
        assert contexts(tmp_path / name) == EXPECTED


def test_streams_are_read_once(monkeypatch):
    assert contexts(iter(LINES)) == EXPECTED
    assert contexts(iter(line.split()) for line in EXPECTED) == EXPECTED
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(TEXT.encode())))
    )
    assert contexts("-") == EXPECTED


def test_tables_give_only_their_text_column(tmp_path):
    table = pl.DataFrame({"author": ["x", "y", "z"], "text": [LINES[0], None, LINES[1]]})
    table.write_csv(tmp_path / "commas.csv")
    table.write_csv(tmp_path / "excel.csv", separator=";", include_bom=True)
    table.write_parquet(tmp_path / "table.parquet")
    saved(tmp_path / "lines.jsonl", "\n".join(map(json.dumps, table.to_dicts())))
    for path in tmp_path.iterdir():
        assert contexts(path, text_column="text") == EXPECTED
        with pytest.raises(InputError, match=r"Set `text_column`.*'author', 'text'"):
            read(path)


def test_one_long_line_is_split_and_nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_CHARACTERS", 50)
    words = [f"word{number}" for number in range(1000)]
    found = contexts(saved(tmp_path / "text8", " ".join(words)), max_context=30)
    assert " ".join(found).split() == words
    assert {len(context.split()) for context in found} == {29, 30}


@pytest.mark.parametrize("text", ["привет мир", "καλημέρα κόσμε", "हिन्दी भाषा", "اللُّغَة العربية"])
def test_words_stay_whole_in_other_scripts(text):
    assert contexts([text]) == [unicodedata.normalize("NFKC", text)]


def test_initials_and_abbreviations_do_not_end_a_sentence():
    assert contexts(["J. Smith left the U.S. in 1990. Why?"]) == ["j smith left the u.s. in", "why"]


def test_ready_tokens_are_all_words():
    tokens = "<unk> nan null 123 ."
    assert contexts([tokens.split()]) == contexts([tokens], pretokenized=True) == [tokens]


def test_missing_texts_are_skipped_and_counted():
    texts = [LINES[0], None, float("nan"), pd.NA, "", LINES[1]]
    assert contexts(pd.Series(texts)) == EXPECTED
    assert str(read(texts)).endswith("empty texts skipped: 4")


def test_a_token_can_be_a_phrase():
    assert read([["new york", "tea"], ["new york"]]).vocabulary.words == ("new york", "tea")


def test_the_vocabulary_is_ordered_by_count_then_word():
    vocabulary = read(LINES, vocab_size=5).vocabulary
    assert vocabulary.words == ("café", "is", "tea", "the", "hot")
    assert vocabulary.counts == (2, 2, 2, 2, 1)


def test_stop_words_kept_words_and_contexts(tmp_path):
    stop = saved(tmp_path / "stop.txt", "\ufeffThe\r\nis, café\r\n")
    found = contexts(LINES, stop_words=stop, keep_words=["Open"], min_count=2, context="document")
    assert found == ["open tea", "tea"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"each word once", "min_count=5"),
        (TEXT.encode("cp1252"), r"bad\.txt is not text.*`encoding`"),
        (TEXT.encode("utf-16-le").replace(b"\xe9", b"e"), "NUL"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-12], r"Cannot read .*bad\.txt"),
        ("我喜欢喝咖啡。你呢".encode(), "without spaces"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path / "bad.txt", content), min_count=5)


def test_a_named_encoding_is_used(tmp_path):
    assert contexts(saved(tmp_path / "a.txt", TEXT.encode("utf-16")), encoding="utf-16") == EXPECTED


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.txt", "no file or folder at missing.txt"),
        ([__file__], "pathlib.Path"),
        (["fine", 7], "Item 1 .* 7"),
        ("a text where a path should be " * 200, "no file or folder"),
        ([["fine", "too"], ["one two three four five six seven eight nine", "and on"]], "Item 1"),
        ([{"text": "a"}], "Item 0"),
        ([["an unsplit sentence"]], "Item 0 .* one token"),
        (pl.DataFrame({"text": ["a"]}), "a table"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_source_names_its_fault(source, message):
    with pytest.raises(InputError, match=message):
        read(source)
