import numpy as np
import pytest

from wordbase.text import subsampling
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

RANDOM = np.random.default_rng(0)


def test_blanks_part_the_contexts_and_the_passes():
    corpus = prepare(["a b a", "a", "c a b"], TextSettings(min_count=1))
    text = subsampling.subsample(RANDOM, corpus, np.array([0.0, 1, 1]), passes=2, gap=2)
    assert "".join("abc_"[word] for word in text) == "__b__cb__b__cb__"


def test_frequent_words_are_kept_at_their_chance():
    corpus = prepare(["a a a a a a a a a b"] * 1000, TextSettings())
    keep = subsampling.keep_probabilities(corpus.vocabulary.counts, corpus.tokens_read, 0.05)
    assert keep.tolist() == pytest.approx([(1 / 18) ** 0.5 + 1 / 18, 1])
    kept = np.bincount(subsampling.subsample(RANDOM, corpus, keep, passes=1, gap=1))
    assert kept[:2].tolist() == pytest.approx([9000 * keep[0], 1000], rel=0.05)
