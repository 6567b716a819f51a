import dataclasses
import inspect

import pytest

import tmjax
from configs import tm_billion
from experiments.helpers import baselines, studies
from experiments.helpers.model_cache import ModelCache
from tests import planted
from wordbase.errors import InputError
from wordbase.evaluation import sentences
from wordbase.evaluation.sets import GROUPS, SETS

BILLION = tmjax.TMSettings.resolve(tm_billion.get_config(), clauses=64, accumulation=2, rounds=300)


@pytest.fixture
def model_cache(tmp_path, corpus_file):
    return lambda paper=BILLION: ModelCache(
        tmp_path / "model_cache", [corpus_file], paper, epochs=5
    )


def table(name, model_cache, models):
    return "\n".join(studies.STUDIES[name].run(model_cache, models))


def test_a_table_is_rebuilt_and_extended_without_training_again(model_cache, cache, monkeypatch):
    for name in GROUPS["six"]:
        rows = "\n".join(" ".join(map(str, pair)) for pair in planted.scored_pairs()[::2])
        cache(f"similarity/EN-{SETS[name][1]}.txt", rows)
    first = table("similarity", model_cache(), ["tm-paper"])
    row = next(line for line in first.splitlines() if line.startswith("| tm-paper")).split(" | ")
    assert float(row[1].split()[0]) > 0.6
    assert row[1].endswith("[0.45]")
    model_cache()["word2vec-50"]
    monkeypatch.delattr(tmjax, "train")
    monkeypatch.delattr(baselines, "word2vec")
    extended = table("similarity", model_cache(), ["tm-paper", "word2vec-50"])
    assert set(first.splitlines()) < set(extended.splitlines())


def test_a_slow_result_is_measured_once(model_cache, tm):
    pairs = [sentences.ScoredPair(*pair) for pair in planted.scored_pairs()]
    first = model_cache().result("STS/tm", lambda: sentences.score(tm, [pairs]))
    assert first.to_json() == sentences.score(tm, [pairs]).to_json()
    assert model_cache().result("STS/tm", pytest.fail).to_json() == first.to_json()


@pytest.mark.slow
def test_what_is_kept_is_made_again_when_a_default_changes(model_cache, tm, monkeypatch):
    pairs = [sentences.ScoredPair(*pair) for pair in planted.scored_pairs()]

    def kept():
        opened = model_cache()
        score = opened.result("STS/tm/B", lambda: sentences.score(opened["tm"], [pairs]))
        return opened["tm"].settings["margin"], score.to_json()

    before = kept()
    monkeypatch.setitem(inspect.unwrap(tmjax.TMSettings.__init__).__kwdefaults__, "margin", 3)
    after = kept()
    assert after[0] == 3 != before[0]
    assert after[1] != before[1]


def test_the_baselines_have_the_corpuss_words_and_counts(model_cache, tm):
    model = model_cache()["ppmi-svd"]
    assert model.vocabulary == tm.vocabulary
    assert planted.topic_precision(model) == 1


def test_results_of_other_settings_are_not_mixed_in(model_cache):
    model_cache()
    with pytest.raises(InputError, match="differ in config"):
        model_cache(dataclasses.replace(BILLION, rounds=301))
