"""The part of a trained model that knows single words. Phrases and senses are built on it."""

import functools

import numpy as np
from jaxtyping import Float, Int

from firejax.embedding import sentences
from firejax.embedding.similarity import Calibration, WordTable, open_table
from firejax.words import Form
from wordbase.models.trained import TrainedModel
from wordbase.text.bags import Text


class FieldModel(TrainedModel):
    """A table of every word's field and measure, and the calibration of their sims."""

    @functools.cached_property
    def table(self) -> WordTable:
        others = (*Calibration._fields, "references")
        tables = {name: rows for name, rows in self.arrays.items() if name not in others}
        form = Form(self.settings["level"], self.settings["bound"])
        return open_table(tables, form, self.arrays["references"])

    @functools.cached_property
    def calibration(self) -> Calibration:
        return Calibration(*(self.arrays[name] for name in Calibration._fields))

    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        sims = self.table.paired(first, second)
        return self.calibration.of(first).compare(sims, self.calibration.of(second))

    def cross_by_id(
        self, first: Int[np.ndarray, "first"], second: Int[np.ndarray, "second"]
    ) -> Float[np.ndarray, "first second"]:
        sims = self.table.cross(first, second)
        return self.calibration.of(first[:, None]).compare(sims, self.calibration.of(second))

    def _text_similarities(self, texts: list[Text]) -> Float[np.ndarray, "pairs"]:
        """The `similarity` of two `sentence`s, over the geometric mean of theirs to themselves."""
        return sentences.similarities(self.table, sentences.shares(texts, self.vocabulary))

    def _total_similarities(self, ids: Int[np.ndarray, "ids"]) -> Float[np.ndarray, "ids"]:
        offsets, scales = self.calibration.of(ids)
        weights = 1 / np.sqrt(scales)
        offsets = (offsets * weights.sum() + offsets @ weights) / 2
        return weights * (self.table.phrase_sims(ids, weights, ids) - offsets)
