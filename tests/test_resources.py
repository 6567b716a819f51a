"""Queries in forked workers and in pickles, and limits on memory."""

import copy
import multiprocessing
import pickle
import subprocess
import sys

import numpy as np
import pytest

import tmjax
from tests import planted
from wordbase import memory
from wordbase.errors import InputError
from wordbase.models import base as queries

TEXTS = planted.sentences(1500, seed=2)


def ask(model, folder):
    answers = [model.sentence_similarity("hot tea", "a cup"), model.most_similar_batch(["tea"])]
    if isinstance(model, tmjax.Model):
        model.export(folder / "a.txt", overwrite=True)
        model.explore(folder / "a.html", overwrite=True)
        answers += [model.encode(TEXTS).sum(), model.explain_clause("tea", TEXTS).sentences]
    return answers


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_answers_or_says_why_not(tm, fire, tmp_path):
    expected = [ask(model, tmp_path) for model in (tm, fire)]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.starmap_async(ask, [(tm, tmp_path), (fire, tmp_path)]).get(60) == expected
        for call in (tmjax.train, tm.add_words):
            with pytest.raises(InputError, match="spawn"):
                pool.apply_async(call, [TEXTS]).get(60)


@pytest.mark.parametrize("kind", ["tm", "fire"])
def test_caches_stay_out_of_a_pickle(kind, request, tmp_path):
    model = type(request.getfixturevalue(kind)).load(request.getfixturevalue(f"{kind}_folder"))
    fresh = pickle.dumps(model)
    answers = ask(model, tmp_path)
    assert pickle.dumps(model) == fresh
    assert ask(pickle.loads(fresh), tmp_path) == answers


def test_a_scorer_can_be_copied(fire):
    scorer, pairs = fire.scorer("raw"), [("tea", "cup")]
    for other in (copy.copy(scorer), copy.deepcopy(scorer), pickle.loads(pickle.dumps(scorer))):
        assert other.pair_similarities(pairs) == scorer.pair_similarities(pairs)


@pytest.mark.parametrize("kind", ["tm", "fire", "planar"])
def test_large_queries_in_blocks_give_the_same_answers(kind, request, monkeypatch):
    model, words = request.getfixturevalue(kind), [*planted.TOPICS[0], "tea", "drum"]
    each = [model.sentence_similarity(TEXTS[at], TEXTS[-1 - at]) for at in (0, 1023, 1024, 1499)]
    found = model.sentence_similarities(TEXTS, TEXTS[::-1])
    np.testing.assert_allclose(found[[0, 1023, 1024, 1499]], each, atol=1e-5)
    ids = model.vocabulary.ids(words)
    totals = model.similarity_matrix(words).sum(axis=1)
    np.testing.assert_allclose(model._total_similarities(ids), totals, atol=1e-4)
    monkeypatch.setattr(queries, "_MATRIX_WORDS", 2)
    assert model.doesnt_match(words) == "drum"


def test_long_texts_are_summed_in_blocks(tm, monkeypatch):
    expected = tm.encode(TEXTS[:9])
    monkeypatch.setattr(tmjax.embedding.table, "_BLOCK_TERMS", 5)
    np.testing.assert_allclose(tm.encode(TEXTS[:9]), expected, atol=1e-6)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems hardly enforce the limit.")
def test_training_under_a_resource_limit_is_refused(corpus_file, tmp_path):
    # The limit is set after the imports, whose threads take more on a machine with more cores.
    script = (
        "import resource, sys, psutil, tmjax.cli, wordbase.training.run\n"
        "limit = psutil.Process().memory_info().data + 430_000_000\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))\n"
        "sys.exit(tmjax.cli.main())"
    )
    flags = [f"--corpus={corpus_file}", f"--workdir={tmp_path}", "--config.clauses=8000"]
    line = [sys.executable, "-c", script, "train", *flags]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "ulimit" in done.stderr


@pytest.mark.parametrize(
    ("own", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/memory.limit_in_bytes")],
)
def test_a_cgroup_above_ours_is_heeded(own, file, tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("700000000\n")
    (tmp_path / "own").write_text(f"3:cpu:/\n{own}\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    with pytest.raises(InputError, match=r"\(cgroup\) has 0\.7 GB"):
        tmjax.train("missing.txt", clauses=8000)
