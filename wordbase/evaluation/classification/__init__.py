"""Text classification: how well a BiLSTM learns from a model's frozen word vectors."""

from wordbase.evaluation.classification.data import Splits, read
from wordbase.evaluation.classification.labelled import read_labelled
from wordbase.evaluation.classification.scoring import score

__all__ = ["Splits", "read", "read_labelled", "score"]
