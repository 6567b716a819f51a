"""Analogies: whether b - a + c is nearest to d, as in king - man + woman."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordbase.errors import InputError
from wordbase.evaluation import datasets, estimates
from wordbase.evaluation.protocol import Embedding, lowercase_forms
from wordbase.evaluation.report import SetScore
from wordbase.files import streams

CANDIDATES = 30_000  # As in word2vec's own evaluation.
_BLOCK = 8
_BLOCK_WORDS = 2048  # Whose similarities to all the candidates are held at once.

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


def read_questions(path: Path, encoding: str = "utf-8") -> list[Question]:
    """Reads word2vec's format: four words on each line, under headings that start with a colon."""
    streams.require_exists(path)
    questions: list[Question] = []
    with streams.open_file(path) as file:
        for number, line in enumerate(file.lines(encoding), start=1):
            separator = next((mark for mark in "\t,;" if line.count(mark) >= 3), None)
            words = tuple(filter(None, (word.strip('" \n') for word in line.split(separator))))
            if not words or words[0][0] in ":#":
                continue
            if len(words) != 4:
                raise InputError(f"{path}, line {number} is not four words: {line.strip()!r:.80}.")
            questions.append(words)
    if not questions:
        raise InputError(f"{path} holds no analogies. Each line needs four words.")
    return questions


def score(
    model: Embedding, questions: Sequence[Question], peers: Sequence[Embedding] = ()
) -> SetScore:
    """The answer is the best of the frequent words that all the models share, a, b and c apart.

    Case is ignored, as in word2vec's and gensim's own evaluations.
    """
    own, *others = (lowercase_forms(each.words[:CANDIDATES]) for each in (model, *peers))
    shared = [word for word in own if all(word in other for other in others)]
    candidates, places = (
        [own[word] for word in shared],
        {word: at for at, word in enumerate(shared)},
    )
    table = np.array(
        [[places.get(word.lower(), -1) for word in each] for each in questions]
    ).reshape(-1, 4)
    table = table[(table >= 0).all(axis=1)]
    has_few_words = len(np.unique(table[:, :3])) <= _BLOCK_WORDS
    parts = np.array_split(table, 1 if has_few_words else 3 * len(table) // _BLOCK_WORDS + 1)
    hits = np.concatenate([_hits(model, part, candidates) for part in parts])
    accuracy = estimates.bootstrap(estimates.share, hits)
    return SetScore.if_covered({"accuracy": accuracy}, "questions", len(questions), len(table))


def _hits(model: Embedding, table: np.ndarray, candidates: list[str]) -> np.ndarray:
    """`table` has each question's four places among the candidates."""
    asked, rows = np.unique(table[:, :3], return_inverse=True)
    cosines = model.similarity_matrix([candidates[place] for place in asked], candidates)
    hits = np.zeros(len(table), bool)
    for first in range(0, len(table), _BLOCK):
        block = slice(first, first + _BLOCK)
        a, b, c = rows.reshape(-1, 3)[block].T
        scores = cosines[b] - cosines[a] + cosines[c]
        np.put_along_axis(scores, table[block, :3], -np.inf, axis=1)
        hits[block] = scores.argmax(axis=1) == table[block, 3]
    return hits
