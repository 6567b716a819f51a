"""`most_similar` beside gensim's."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

from wordbase.errors import InputError
from wordbase.vectors.model import Vectors

QUERIES = {
    "a vector": lambda m: {"positive": m["tea"] - m["cup"] + m["boat"]},
    "mixed": lambda m: {"positive": ["tea", (m["boat"], 0.01)], "negative": [m["cup"] / 500]},
    "restricted": lambda m: {"positive": "tea", "restrict_vocab": 9},
}


@pytest.fixture(params=["tm", "vectors"])
def models(request, tm):
    theirs = KeyedVectors(len(tm.clauses))
    theirs.add_vectors(tm.words, tm[tm.words].astype(np.float32))
    return tm if request.param == "tm" else Vectors.of(tm.words, tm[tm.words]), theirs


@pytest.mark.parametrize("name", QUERIES)
@pytest.mark.parametrize("topn", [25, None])
def test_it_answers_as_gensim_does(models, name, topn):
    ours, theirs = (model.most_similar(**QUERIES[name](model), topn=topn) for model in models)
    assert (dict(ours) if topn else ours) == pytest.approx(
        dict(theirs) if topn else theirs, abs=1e-5
    )


def test_a_text_finds_its_words(tm):
    assert tm.most_similar(tm.encode("tea"))[0][1] == pytest.approx(1)


def test_a_wrong_vector_is_refused(tm, fire):
    for vector in (np.ones(3), np.full(len(tm.clauses), np.nan)):
        with pytest.raises(InputError, match="finite numbers"):
            tm.most_similar(vector)
    with pytest.raises(InputError, match="not vectors"):
        fire.most_similar(np.ones(3))
    assert fire.most_similar("tea", topn=None, restrict_vocab=4).shape == (4,)
