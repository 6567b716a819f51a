"""A made-up corpus, for timing where no text is at hand. It has nothing to teach."""

import numpy as np

from wordbase.text.corpus import Corpus
from wordbase.text.settings import TextSettings
from wordbase.text.vocabulary import Vocabulary

_CONTEXT = {"sentence": 20, "document": 1000}  # Words.


def corpus(tokens: int, settings: TextSettings) -> Corpus:
    """`vocab_size` words that all occur, with the nth about 1/n as often as the first."""
    words = settings.vocab_size
    shares = 1 / np.arange(1, words + 1)
    counts = np.ceil(shares * tokens / shares.sum()).astype(np.int64)
    text = np.arange(words, dtype=np.min_scalar_type(words)).repeat(counts)
    np.random.default_rng(0).shuffle(text)
    offsets = np.r_[0 : len(text) : _CONTEXT[settings.context], len(text)]
    spellings = tuple(f"w{number}" for number in range(words))
    vocabulary = Vocabulary(spellings, tuple(counts.tolist()), settings.tokenizer)
    return Corpus(vocabulary, text, offsets, len(offsets) - 1, len(text))
