import functools
import itertools
import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import tmjax
from tests import planted
from tmjax.transformer import ClauseVectorizer, explain_prediction

TEXTS = planted.sentences(40)
texts = st.lists(st.sampled_from([*itertools.chain(*planted.TOPICS), "the", "zebra", "!"])).map(
    " ".join
)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)


def total(shares):
    for word in shares.words:
        assert sum(each.share for each in word.clauses) + word.rest == pytest.approx(word.share)
    return math.fsum(word.share for word in shares.words)


@pytest.fixture(scope="module")
def fitted(tm):
    def fit(classes, *steps):
        labels = [number % 4 % classes for number in range(len(TEXTS))]
        return make_pipeline(ClauseVectorizer(tm), *(step() for step in steps)).fit(TEXTS, labels)

    return functools.cache(fit)


@seeded
@given(texts, texts)
def test_each_texts_shares_add_up_to_the_similarity(tm, first, second):
    found = tm.explain_sentences(first, second)
    for shares in found.shares:
        assert total(shares) == pytest.approx(tm.sentence_similarity(first, second), abs=1e-5)


@seeded
@given(texts, st.integers(0, 1))
def test_shares_and_the_intercept_add_up_to_a_linear_score(fitted, text, label):
    for pipeline in (fitted(4, LogisticRegression), fitted(4, StandardScaler, LinearSVC)):
        found = explain_prediction(pipeline, text, label)
        score = pipeline.decision_function([text])[0, label]
        assert total(found.shares) + found.intercept == pytest.approx(score, abs=1e-4)
    found = explain_prediction(binary := fitted(2, LogisticRegression), text, label)
    score = binary.decision_function([text])[0] * (2 * label - 1)
    assert total(found.shares) + found.intercept == pytest.approx(score, abs=1e-4)
    found = explain_prediction(regressor := fitted(4, Ridge), text)
    assert pd.DataFrame(found.to_rows())["share"].sum() == pytest.approx(
        regressor.predict([text])[0], abs=1e-4
    )


def test_the_telling_word_leads_and_unknown_ones_are_named(fitted, tm):
    found = explain_prediction(fitted(4, LogisticRegression), "The Zebra's boat, the lake and tea.")
    assert (found.label, found.shares.left_out) == (1, ("Zebra's", "and"))
    signs = {word.word: word.share > 0 for word in found.shares.words if word.word != "the"}
    assert signs == {"boat": True, "lake": True, "tea": False}
    assert "Left out of the first, as unknown: hott." in repr(
        tm.explain_sentences("hott tea", "tea")
    )


@pytest.mark.parametrize(
    "steps", [(SVC,), (functools.partial(SVC, kernel="linear"),), (PCA, LinearSVC)]
)
def test_a_score_with_no_exact_shares_is_refused(fitted, steps):
    with pytest.raises(tmjax.InputError, match="exact share"):
        explain_prediction(fitted(3, *steps), "tea milk")
