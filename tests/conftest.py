import hashlib

import pooch
import pytest

import firejax
import tmjax
from tests import planted
from wordbase.evaluation import datasets


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each case for FIRE's planar field compiles a trainer of its own."""
    for item in items:
        if "planar" in item.name.partition("[")[2]:
            item.add_marker(pytest.mark.slow)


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


@pytest.fixture(scope="session")
def planar():
    return firejax.train(planted.sentences(), field="planar", progress=False, **planted.QUICK_FIRE)


@pytest.fixture(scope="session")
def ambiguous():
    """It also knows "bank", which goes with drinks a little more often than with rivers."""
    return firejax.train(planted.with_bank(), progress=False, **planted.QUICK_FIRE)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Puts files in place of the standard sets. Any other is not to be had."""
    registry = {}

    def put(name, content):
        content = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "cache" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "cache" / name).write_bytes(content)
        registry[name] = (hashlib.sha256(content).hexdigest(), f"https://x.invalid/{name}")

    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", offline)
    monkeypatch.setattr(datasets, "registry", lambda: registry)
    monkeypatch.setenv("WORDBASE_DATA", str(tmp_path / "cache"))
    return put
