"""The usual embeddings, each trained on the same tokens as ours."""

import os
import tempfile
from pathlib import Path
from typing import Any

import gensim
import numpy as np
from sklearn.utils.extmath import randomized_svd

from experiments.helpers import old_peers
from wordbase.text import cooccurrence, subsampling
from wordbase.text.corpus import Corpus
from wordbase.vectors.model import Vectors


def write_tokens(corpus: Corpus, output: Path) -> None:
    """One context on each line, for the libraries that read a file."""
    with output.open("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in corpus.texts())


def word2vec(tokenized: Path, width: int = 300, epochs: int = 5, seed: int = 0) -> Vectors:
    trained = _skip_gram(gensim.models.Word2Vec, tokenized, width, epochs, seed)
    return Vectors.of(trained.wv.index_to_key, trained.wv.vectors)


def tuned_word2vec(tokenized: Path, seed: int = 0) -> Vectors:
    """Tuned for word similarity on a large corpus: word plus context vectors, centred."""
    options = {"window": 10, "sample": 1e-5, "alpha": 0.05}
    trained = _skip_gram(gensim.models.Word2Vec, tokenized, 300, 5, seed, **options)
    rows = trained.wv.vectors + trained.syn1neg
    return Vectors.of(trained.wv.index_to_key, rows - rows.mean(axis=0))


def small_word2vec(tokenized: Path, seed: int = 0) -> Vectors:
    """Tuned for a few million tokens, on which five epochs leave word2vec untrained. Centred."""
    trained = _skip_gram(gensim.models.Word2Vec, tokenized, 100, 15, seed, window=10)
    rows = trained.wv.vectors
    return Vectors.of(trained.wv.index_to_key, rows - rows.mean(axis=0))


def fasttext(tokenized: Path, width: int = 100, epochs: int = 5, seed: int = 0) -> Vectors:
    """With character n-grams of 3 to 6. Only the corpus's words are kept."""
    trained = _skip_gram(gensim.models.FastText, tokenized, width, epochs, seed)
    return Vectors.of(trained.wv.index_to_key, trained.wv.vectors)


def glove(tokenized: Path, width: int = 100, epochs: int = 30, seed: int = 0) -> Vectors:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "glove.npz"
        old_peers.run("glove_peer.py", tokenized, output, width, epochs, seed)
        with np.load(output) as trained:
            return Vectors.of(trained["words"].tolist(), trained["vectors"])


def ppmi_svd(corpus: Corpus, width: int = 300, seed: int = 0) -> Vectors:
    """With word2vec's window and subsampling, and the roots of the singular values."""
    keep = subsampling.keep_probabilities(corpus.vocabulary.counts, len(corpus.tokens), 1e-4)
    ppmi = cooccurrence.ppmi(corpus, keep, passes=1, window=5, seed=seed)
    vectors, values, _ = randomized_svd(ppmi, width, random_state=seed)
    return Vectors.of(corpus.vocabulary.words, vectors * np.sqrt(values))


def _skip_gram(
    trainer: Any, tokenized: Path, width: int, epochs: int, seed: int, **options: float
) -> Any:
    """Reads through `corpus_file`, which is gensim's fastest way, on every core."""
    return trainer(
        corpus_file=str(tokenized),
        sg=1,
        vector_size=width,
        negative=5,
        min_count=1,
        epochs=epochs,
        workers=os.cpu_count(),
        seed=seed,
        **{"window": 5, "sample": 1e-4, **options},
    )
