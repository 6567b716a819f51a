"""What FIRE's offline page holds."""

from pathlib import Path
from typing import Any

import numpy as np

from firejax import fields
from firejax.embedding import atlas, explanations, neighbor_groups, senses
from firejax.embedding.base import FieldModel
from firejax.embedding.phrases import Phrase
from firejax.embedding.similarity import RadialTable
from wordbase.explore import page

_SENSE_WORDS = 10


def build(names: page.Names, model: FieldModel) -> page.Page:
    count, table = names.count, model.table
    tables = {**table.tables, **model.calibration._asdict()}
    arrays = {name: rows[:count].astype(np.float32) for name, rows in tables.items()}
    metadata = {
        **table.form._asdict(),
        "dim": table.dim,
        "leastWidth": fields.LEAST_WIDTH,
        "senses": senses.RULE._asdict(),
        "groups": neighbor_groups.RULE._asdict(),
        "places": explanations.RULE._asdict(),
    }
    if count < min(len(model), senses.RULE.among):  # The page lacks words that senses rest on.
        metadata["knownSenses"] = [_senses(names, model, word) for word in model.words[:count]]
    if table.dim == 2:
        arrays["homes"] = homes = atlas.homes(table, count)
        corner, side = atlas.extent(homes)
        metadata |= {"corner": corner.tolist(), "side": side, "regions": []}
        if isinstance(table, RadialTable):
            metadata["regions"] = atlas.region_names(table, homes)
            arrays["positions"] = np.float32([0, 1] + (homes - corner) / side * [1, -1])
    scripts = [
        Path(__file__).with_name(f"{name}.js") for name in ("fields", "readings", "picture", "page")
    ]
    return page.build(names, scripts, metadata, arrays)


def _senses(names: page.Names, model: FieldModel, word: str) -> list[dict[str, Any]]:
    return [
        {
            "ids": names.numbers(model.vocabulary.ids(sense).tolist()),
            "weight": sense.weight,
            "spots": sense.locations[:_SENSE_WORDS].astype(float).round(3).tolist(),
        }
        for sense in senses.find(Phrase.of(model, word), _SENSE_WORDS)
    ]
