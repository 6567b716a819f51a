import pytest

import firejax
import tmjax
from tests import planted


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "corpus.txt"
    path.write_text("\n".join(planted.sentences()))
    return path


@pytest.fixture(scope="session")
def tm_folder(tmp_path_factory, corpus_file):
    """A finished run, which no test may change."""
    folder = tmp_path_factory.mktemp("runs") / "tm"
    tmjax.train(corpus_file, folder, progress=False, **planted.QUICK)
    return folder


@pytest.fixture(scope="session")
def tm(tm_folder):
    return tmjax.load(tm_folder)


@pytest.fixture(scope="session")
def paper_folder(tmp_path_factory, corpus_file):
    folder = tmp_path_factory.mktemp("runs") / "paper"
    tmjax.train(corpus_file, folder, progress=False, **planted.QUICK_PAPER)
    return folder


@pytest.fixture(scope="session")
def fire_folder(tmp_path_factory, corpus_file):
    folder = tmp_path_factory.mktemp("runs") / "fire"
    firejax.train(corpus_file, folder, progress=False, **planted.QUICK_FIRE)
    return folder


@pytest.fixture(scope="session")
def fire(fire_folder):
    return firejax.load(fire_folder)
