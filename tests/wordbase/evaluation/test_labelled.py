import json

import polars as pl
import pytest

from tests import planted
from tmjax.cli import main
from wordbase.errors import InputError
from wordbase.evaluation.classification import read_labelled

ROWS = [
    (number, f'"{word.title()}," she said.')
    for number, topic in enumerate(planted.TOPICS)
    for word in topic
] * 9
TABLE = pl.DataFrame(ROWS, ["label", "text"], orient="row")
CSV = TABLE.write_csv()


@pytest.fixture
def saved(tmp_path):
    def saved(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return saved


def test_texts_are_tokenised_and_split(saved):
    splits = read_labelled(saved("a.csv", CSV))
    assert [len(part) for part in splits] == [176, 19, 21]
    expected = [(str(label), f"{text.split(',')[0][1:].lower()} she said") for label, text in ROWS]
    assert sorted(row for part in splits for row in part) == sorted(expected)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("excel.csv", "\ufeffsep=;\n" + TABLE["text", "label"].write_csv(separator=";") + ";\n"),
        ("pandas.csv", TABLE.cast({"label": pl.Float64}).with_row_index("").write_csv()),
        ("tabs.txt", TABLE.write_csv(separator="\t", line_terminator="\r\n")),
        ("capitals.csv", CSV.replace("label,text", "Label,TEXT")),
        ("lines.jsonl", TABLE.write_ndjson()),
        ("fasttext.txt", "".join(f"__label__{label} {text}\n\n" for label, text in ROWS)),
    ],
    ids=lambda value: value[:12],
)
def test_labelled_text_as_people_save_it(saved, name, text):
    assert read_labelled(saved(name, text)) == read_labelled(saved("clean.csv", CSV))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", CSV + ",no label", "'no label' needs exactly one label"),
        ("a.txt", "__label__a __label__b both", "'both' needs exactly one label"),
        ("a.csv", CSV + "1,hot, black", "more cells than the header"),
        ("a.csv", CSV.replace("label", "class"), "no column 'label'. Set `label_column`"),
        ("a.csv", TABLE[:6].write_csv(), "6 texts with 1 labels"),
        ("a.csv", TABLE["text",].with_row_index("label").write_csv(), "216 texts with 216 labels"),
    ],
    ids=lambda value: value[:12],
)
def test_unclear_labels_are_refused(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled(saved(name, text))


@pytest.mark.slow
def test_the_command(saved, tm_folder, capsys):
    path = saved("a.csv", CSV.replace("label", "topic"))
    assert not main(
        ["evaluate", str(tm_folder), f"--labelled={path}", "--label_column=topic", "--json"]
    )
    assert json.loads(capsys.readouterr().out)["sets"][str(path)]["accuracy"] == 1
