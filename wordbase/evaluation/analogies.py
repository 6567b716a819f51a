"""Analogies: whether b - a + c is nearest to d, as in king - man + woman."""

from collections.abc import Sequence

import numpy as np

from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.protocol import Embedding, first_spellings
from wordbase.evaluation.report import SetScore

CANDIDATES = 30_000  # As in word2vec's own evaluation.
_BLOCK = 8

Question = tuple[str, ...]


def read(source: str) -> list[Question]:
    """The Google set's "semantic" or "syntactic" questions."""
    questions, kind = [], ""
    for line in datasets.lines("analogy/questions-words.txt"):
        if line.startswith(":"):
            kind = "syntactic" if line.startswith(": gram") else "semantic"
        elif kind == source:
            questions.append(tuple(line.lower().split()))
    return questions


def score(
    model: Embedding, questions: Sequence[Question], peers: Sequence[Embedding] = ()
) -> SetScore:
    """The answer is the best of the frequent words that all the models share, a, b and c apart.

    Case is ignored, as in word2vec's and gensim's own evaluations.
    """
    own, *others = (first_spellings(each.words[:CANDIDATES]) for each in (model, *peers))
    shared = [word for word in own if all(word in other for other in others)]
    candidates, places = (
        [own[word] for word in shared],
        {word: at for at, word in enumerate(shared)},
    )
    table = np.array(
        [[places.get(word.lower(), -1) for word in each] for each in questions]
    ).reshape(-1, 4)
    table = table[(table >= 0).all(axis=1)]
    asked, rows = np.unique(table[:, :3], return_inverse=True)
    cosines = model.similarity_matrix([candidates[place] for place in asked], candidates)
    hits = np.zeros(len(table), bool)
    for first in range(0, len(table), _BLOCK):
        block = slice(first, first + _BLOCK)
        a, b, c = rows.reshape(-1, 3)[block].T
        scores = cosines[b] - cosines[a] + cosines[c]
        np.put_along_axis(scores, table[block, :3], -np.inf, axis=1)
        hits[block] = scores.argmax(axis=1) == table[block, 3]
    accuracy = estimates.bootstrap(estimates.share, hits)
    return SetScore({"accuracy": accuracy}, "questions", len(questions), len(table))
