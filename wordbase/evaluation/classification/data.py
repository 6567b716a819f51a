"""The labelled texts, each with a part to train on, one to stop by, and one to test on."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordbase.evaluation import datasets

_HELD_OUT = 10  # One text in so many, where a set lacks a split.
_R52_TRAIN = "classification/r52-train-all-terms.txt"
# Copies of that file differ in their bytes, so it is checked by its sequence of labels.
_R52_LABELS = "fed19f230cc4273a9e4096be480f61757196474e19832d5ccfb5e9d59397e1c0"

Examples = Sequence[tuple[str, str]]


class Splits(NamedTuple):
    """Each example is a label, and a text with spaces between its tokens."""

    train: Examples
    development: Examples
    test: Examples


def read(source: str) -> Splits:
    if source.startswith("stsa"):
        return Splits(*(_labelled(f"{source}.{part}") for part in ("train", "dev", "test")))
    if source == "subj":
        texts = {label: _lines(f"subj.{label}") for label in ("objective", "subjective")}
        train, test = split([(label, text) for label in texts for text in texts[label]])
    elif source == "TREC":
        train, test = _labelled("TREC.train"), _labelled("TREC.test")
    else:
        train, test = (_labelled(f"{source}-{part}-all-terms.txt") for part in ("train", "test"))
    labels = " ".join(label for label, _ in train)
    if source == "r52" and hashlib.sha256(labels.encode()).hexdigest() != _R52_LABELS:
        raise datasets.download_error(_R52_TRAIN, datasets.fetch(_R52_TRAIN), "other labels")
    return Splits(*split(train), test)


def _lines(name: str) -> list[str]:
    is_latin = name in ("TREC.train", "subj.subjective")
    return datasets.lines(f"classification/{name}", "latin-1" if is_latin else "utf-8")


def _labelled(name: str) -> Examples:
    """TREC's fine label, after the colon, is dropped."""
    parts = (line.replace("\t", " ").partition(" ") for line in _lines(name))
    return [(label.partition(":")[0], text) for label, _, text in parts]


def split(examples: Examples) -> tuple[Examples, Examples]:
    """Nine tenths, and a fixed tenth."""
    shuffled = [examples[int(at)] for at in np.random.default_rng(0).permutation(len(examples))]
    return shuffled[len(examples) // _HELD_OUT :], shuffled[: len(examples) // _HELD_OUT]
