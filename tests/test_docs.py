"""The README's examples and the notebooks run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest
from absl import flags

import firejax.cli
import tmjax.cli
from tests import planted

ROOT = Path(__file__).parents[1]
PROGRAMS = {"tmjax": tmjax.cli.main, "firejax": firejax.cli.main}


def test_the_readme(corpus_file, tmp_path, monkeypatch):
    readme = (ROOT / "README.md").read_text("utf-8")
    shutil.copy(corpus_file, tmp_path / "corpus.txt")
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^(tmjax|firejax) (.*)", readme, re.MULTILINE)
    programs = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert lines
    assert programs
    for name, arguments in lines:
        assert PROGRAMS[name](shlex.split(arguments, comments=True)) == 0
    for program in programs:
        exec(program, {})


def test_the_training_page(corpus_file, tmp_path, monkeypatch):
    page, names = (ROOT / "docs" / "training.md").read_text("utf-8"), {"__name__": "docs"}
    shutil.copy(corpus_file, tmp_path / "corpus.txt")
    (tmp_path / "pairs.tsv").write_text(
        "".join(f"{a}\t{b}\t{c}\n" for a, b, c in planted.scored_pairs())
    )
    monkeypatch.chdir(tmp_path)
    for program in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(program, names)
    flags.FLAGS(["sweep", "--setting=seed", "--values=1"], known_only=True)
    names["main"]([])
    assert tmjax.load("runs/seed-1").settings["seed"] == 1
    assert b"tea_and_coffee" in next(Path("runs/board").iterdir()).read_bytes().replace(b" ", b"_")


@pytest.mark.parametrize(
    "name",
    [
        "changes.ipynb",
        *(pytest.param(f"{each}.ipynb", marks=pytest.mark.slow) for each in ("using", "research")),
    ],
)
def test_a_notebook(name, tmp_path):
    notebook = nbformat.read(ROOT / "docs" / name, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    assert notebook.cells[-1].outputs
