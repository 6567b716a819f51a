"""What FIRE's offline page holds."""

from pathlib import Path

import numpy as np

from firejax import fields
from firejax.embedding import atlas, explanations, neighbor_groups, senses
from firejax.embedding.base import FieldModel
from firejax.embedding.similarity import RadialTable
from wordbase.explore import page


def write(path: Path, model: FieldModel, words: int) -> None:
    count, table = page.word_count(model, words), model.table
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
    if table.dim == 2:
        arrays["homes"] = homes = atlas.homes(table, count)
        corner, side = atlas.extent(homes)
        metadata |= {"corner": corner.tolist(), "side": side, "regions": []}
        if isinstance(table, RadialTable):
            metadata["regions"] = atlas.region_names(table, homes)
            arrays["positions"] = np.float32([0, 1] + (homes - corner) / side * [1, -1])
    scripts = [Path(__file__).with_name(f"{name}.js") for name in ("fields", "readings", "page")]
    page.write(path, model, count, scripts, metadata, arrays)
