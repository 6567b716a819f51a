"""Trains glove-python with the window and learning rate of the Tsetlin Machine paper.

Usage, through `old_peers.run`: glove_peer.py TOKENS.txt OUTPUT.npz WIDTH EPOCHS SEED
"""

import os
import sys
from pathlib import Path

import numpy as np
from glove import Corpus, Glove


def main(tokenized: str, output: str, width: str, epochs: str, seed: str) -> None:
    counts = Corpus()
    with Path(tokenized).open(encoding="utf-8") as lines:
        counts.fit(map(str.split, lines), window=10)
    trained = Glove(no_components=int(width), learning_rate=0.05, random_state=int(seed))
    trained.fit(counts.matrix, epochs=int(epochs), no_threads=os.cpu_count())
    np.savez(output, words=list(counts.dictionary), vectors=trained.word_vectors)


if __name__ == "__main__":
    main(*sys.argv[1:])
