import pickle

import numpy as np
import pandas as pd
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
        vectorizer.transform(pl.DataFrame({"text": TEXTS, "label": LABELS}))


def test_a_frame_keeps_its_index_and_a_column_is_its_texts(tm):
    frame = pd.DataFrame({"text": [*TEXTS[:3], None]}, index=range(5, 9))
    vectorizer = ClauseVectorizer(tm).set_output(transform="pandas")
    for texts in (frame, frame["text"]):
        assert vectorizer.fit_transform(texts).index.tolist() == [5, 6, 7, 8]
    for texts in (frame, frame.to_numpy(), [[text] for text in [*TEXTS[:3], ""]]):
        np.testing.assert_array_equal(vectorizer.transform(texts), tm.encode([*TEXTS[:3], ""]))
