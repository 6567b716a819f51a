import pickle

import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import tmjax
from tests import planted
from tmjax.transformer import ClauseVectorizer

TEXTS, LABELS = planted.sentences(200, seed=1), [0, 1, 2, 3] * 50


def test_a_trained_model_works_in_a_pipeline(tm, tm_folder):
    for model in (tm, tm_folder):
        pipeline = make_pipeline(ClauseVectorizer(model), LogisticRegression())
        assert cross_val_score(pipeline, TEXTS, LABELS, cv=2).min() > 0.95
    restored = pickle.loads(pickle.dumps(pipeline.fit(TEXTS, LABELS)))
    assert restored.predict(["A flute."]).tolist() == [3]
    assert restored[:-1].get_feature_names_out()[0] == str(tm.clauses[0])


def test_it_trains_on_its_own_texts():
    vectorizer = ClauseVectorizer(config={"clauses": 8})
    assert vectorizer.fit_transform(iter(TEXTS)).shape == (200, 8)
    with pytest.raises(tmjax.InputError, match="a table"):
        vectorizer.transform(pl.DataFrame({"text": TEXTS}))
