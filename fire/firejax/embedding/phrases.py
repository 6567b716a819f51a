"""Composition: a weighted sum of words is again a field and a measure."""

import dataclasses
import functools
import math
import numbers
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float, Int

from firejax.embedding.base import FieldModel
from firejax.embedding.similarity import Calibration
from wordbase.errors import InputError

_BLOCK = 1 << 20


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Phrase:
    """A weighted sum of words, which can go wherever a word can.

    Get one from `model[word]` or `model.sentence(text)`, and combine them with `+`, `-`, `*` and
    `/`.

    Attributes:
      model: the model that it belongs to.
      terms: each word's weight.
    """

    model: FieldModel
    terms: Mapping[str, float]

    __array_ufunc__ = None  # A NumPy number on the left then leaves `*` to this class.

    @classmethod
    def of(cls, model: FieldModel, word: "str | Phrase") -> "Phrase":
        """Does the work of `model[word]`.

        Args:
          model: a FIRE model.
          word: one of its words, or of its phrases.

        Returns:
          The word as a phrase, or the phrase as it is.
        """
        if not isinstance(word, Phrase):
            return cls(model, {model.words[model.vocabulary.id(word)]: 1.0})
        if word.model is not model:
            raise InputError(f"The phrase {word} belongs to another model.")
        return word

    def __add__(self, other: "Phrase | str") -> "Phrase":
        terms = dict(self.terms)
        for word, weight in Phrase.of(self.model, other).terms.items():
            terms[word] = terms.get(word, 0) + weight
        return Phrase(self.model, terms)

    def __radd__(self, other: "int | str") -> "Phrase":
        return self if other == 0 else Phrase.of(self.model, other) + self  # type: ignore[arg-type]

    def __mul__(self, factor: float) -> "Phrase":
        if not isinstance(factor, numbers.Real) or not math.isfinite(factor):
            raise InputError(f"A phrase can be scaled by a finite number, not by {factor!r:.40}.")
        return Phrase(self.model, {word: factor * weight for word, weight in self.terms.items()})

    __rmul__ = __mul__

    def __neg__(self) -> "Phrase":
        return self * -1

    def __sub__(self, other: "Phrase | str") -> "Phrase":
        return self + -Phrase.of(self.model, other)

    def __truediv__(self, divisor: float) -> "Phrase":
        return Phrase(self.model, {word: g / divisor for word, g in self.terms.items()})

    def __repr__(self) -> str:
        parts = [word if g == 1 else f"{g:.2g} {word}" for word, g in self.terms.items()]
        return " + ".join(parts) or "(no words)"

    @functools.cached_property
    def ids(self) -> Int[np.ndarray, "terms"]:
        return np.array([self.model.vocabulary.id(word) for word in self.terms], np.int64)

    @functools.cached_property
    def weights(self) -> Float[np.ndarray, "terms"]:
        return np.array(list(self.terms.values()), np.float64)

    @property
    def locations(self) -> Float[np.ndarray, "points dim"]:
        """The points of all its words' measures."""
        measure = self.model.table.lookup(self.ids).measure
        return np.stack([axis.T.ravel() for axis in measure.locations], axis=1)

    @property
    def masses(self) -> Float[np.ndarray, "points"]:
        """The mass at each of `locations`: the word's own, times its weight."""
        return (self.model.table.lookup(self.ids).measure.masses * self.weights).T.ravel()

    def field(self, points: Float[np.ndarray, "*shape dim"]) -> Float[np.ndarray, "*shape"]:
        """Evaluates the weighted sum of its words' fields.

        Args:
          points: any array of points, with their coordinates on the last axis.

        Returns:
          The height of the field at each.
        """
        points, table = np.asarray(points, np.float32), self.model.table
        if points.shape[-1:] != (table.dim,):
            raise InputError(f"Points need a last axis of {table.dim}, not shape {points.shape}.")
        axes = [axis[..., None] for axis in np.moveaxis(points, -1, 0)]
        blocks = np.array_split(np.arange(len(self.ids)), len(self.ids) * points.size // _BLOCK + 1)
        parts = (table.lookup(self.ids[at]).field(axes) @ self.weights[at] for at in blocks)
        return sum(parts, np.zeros(points.shape[:-1]))

    def sim(self, other: "Phrase") -> float:
        """Computes `Model.sim`.

        Args:
          other: a phrase of the same model.

        Returns:
          The raw sim.
        """
        return float(
            self.model.table.phrase_sims(self.ids, self.weights, other.ids) @ other.weights
        )

    def similarity(self, other: "Phrase") -> float:
        """Computes `Model.similarity`.

        Args:
          other: a phrase of the same model.

        Returns:
          The calibrated sim, or 0 if either has no words.
        """
        first, second = self.unit, other.unit
        if not (first.weights.any() and second.weights.any()):
            return 0.0
        return float(first.calibration.compare(first.sim(second), second.calibration))

    def similarities(self) -> Float[np.ndarray, "words"]:
        """Compares it with the whole vocabulary.

        Returns:
          Its similarity to each of the model's `words`.
        """
        unit, model = self.unit, self.model
        if not unit.weights.any():
            return np.zeros(len(model))
        sims = model.table.phrase_sims(unit.ids, unit.weights)
        return unit.calibration.compare(sims, model.calibration)

    @functools.cached_property
    def unit(self) -> "Phrase":
        """The same phrase with absolute weights that add up to 1, as a word's do."""
        return self / (abs(self.weights).sum() or 1)

    @functools.cached_property
    def calibration(self) -> Calibration:
        """The offset and the scale that turn its sims into similarities."""
        if self.weights.tolist() == [1]:
            return self.model.calibration.of(int(self.ids[0]))
        return self.model.table.calibrate_phrase(self.ids, self.weights)
