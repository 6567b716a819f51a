"""The README's examples and the notebooks run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

import firejax.cli
import tmjax.cli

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


@pytest.mark.parametrize("name", ["using.ipynb", "research.ipynb", "changes.ipynb"])
def test_a_notebook(name, tmp_path):
    notebook = nbformat.read(ROOT / "docs" / name, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    assert notebook.cells[-1].outputs
