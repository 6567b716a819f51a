import json

import numpy as np
import pytest
import scipy.stats
from gensim.models import KeyedVectors

from wordbase.errors import InputError
from wordbase.evaluation import estimates, similarity
from wordbase.evaluation.pairs import ScoredPair
from wordbase.evaluation.suite import compare, evaluate
from wordbase.vectors.model import Vectors


class Lengths:
    """Words are as similar as they are long."""

    def __init__(self, longest=9):
        self.longest = longest

    def __contains__(self, word):
        return word.islower() and len(word) <= self.longest

    def pair_similarities(self, pairs):
        return np.array([len(first + second) for first, second in pairs])


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs").write_text("a b 1\nAa B 3\naaa b 2\naaaa b 4\n7 b 9")
    return tmp_path / "pairs"


def test_the_measures_are_over_the_covered_pairs(pairs):
    [score] = evaluate(Lengths(), pairs=pairs).sets.values()
    assert (score.size, score.covered) == (5, 4)
    assert score["spearman"] == pytest.approx(0.8)
    assert score["kendall"] == pytest.approx(4 / 6)
    assert score["cosine"] == pytest.approx(39 / (30 * 54) ** 0.5)


def test_compared_models_are_scored_on_the_same_pairs(pairs):
    reports = compare({"all": Lengths(), "short": Lengths(3)}, pairs=[pairs])
    assert [report.mean for report in reports.values()] == pytest.approx([0.5, 0.5])


def test_a_set_that_is_hardly_covered_stays_out_of_the_mean(pairs, tmp_path):
    known = [f"a {'b' * (1 + number % 3)} {number}" for number in range(8)]
    (few := tmp_path / "few.txt").write_text("\n".join(known + ["a unknowable 1"] * 57))
    report = evaluate(Lengths(), pairs=[pairs, few])
    assert (report.sets[str(few)].covered, report.sets[str(few)]["spearman"]) == (8, None)
    assert report.mean == pytest.approx(0.8)
    assert "mean, less 1 with no score" in str(report)


@pytest.mark.parametrize("longest", [0, 1])
def test_too_few_pairs_have_no_score(pairs, longest):
    report = evaluate(Lengths(longest), pairs=pairs)
    assert json.loads(json.dumps(report.to_json(), allow_nan=False))["mean"] is None
    assert f"{longest} of 5" in str(report)


def test_a_constant_has_no_correlation():
    human = np.arange(7.0)
    for statistic in (estimates.pearson, estimates.spearman, estimates.kendall):
        assert estimates.bootstrap(statistic, human, np.full(7, 0.1)) is None


def test_it_agrees_with_gensim_on_a_cased_file(tmp_path):
    random = np.random.default_rng(0)
    words = [f"{start}{number}" for number in range(30) for start in random.permutation(["w", "W"])]
    theirs = KeyedVectors(5)
    theirs.add_vectors(words, random.normal(size=(60, 5)))
    theirs.save_word2vec_format(tmp_path / "vectors")
    rows = [f"w{a}\tW{b + 15}\t{b % 7}" for a, b in random.integers(0, [15, 20], (99, 2))]
    (tmp_path / "pairs").write_text("\n".join(rows))
    _, spearman, missing = theirs.evaluate_word_pairs(tmp_path / "pairs", case_insensitive=False)
    [score] = evaluate(Vectors.read(tmp_path / "vectors"), pairs=tmp_path / "pairs").sets.values()
    assert score["spearman"] == pytest.approx(spearman.statistic)
    assert 100 * (1 - score.covered / score.size) == pytest.approx(missing)
    assert missing > 0


def test_the_interval_is_as_wide_as_theory_says():
    first, noise = np.random.default_rng(0).normal(size=(2, 2000))
    found = estimates.bootstrap(estimates.pearson, first, first + noise)
    expected = scipy.stats.pearsonr(first, first + noise).confidence_interval()
    assert found.interval == pytest.approx(expected, abs=0.005)


def test_a_difference_has_a_paired_interval():
    pairs = [ScoredPair("a" * (number % 9 + 1), "b", number) for number in range(40)]
    one, other = (similarity.score(Lengths(), pairs).measures["spearman"] for _ in range(2))
    assert np.ptp(one.interval) > 0.2
    assert (one - other).interval == (0, 0)


def test_sets_are_named_in_any_case(cache):
    cache("similarity/EN-RG-65.txt", "a b 1\r\naa b 2\r\naaa b 3\r\n")
    assert evaluate(Lengths(), "rg-65").sets["RG-65"]["spearman"] == pytest.approx(1)
    with pytest.raises(InputError, match="Did you mean 'simlex-999'"):
        evaluate(Lengths(), ["simlex"])
