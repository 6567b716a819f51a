"""What FIRE's offline page holds."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from firejax import atlas, explanations, fields, neighbor_groups, senses
from firejax.similarity import RadialTable
from wordbase.explore import page

if TYPE_CHECKING:
    from firejax.model import Model


def write(path: Path, model: "Model", words: int) -> None:
    count, table = page.word_count(model, words), model.table
    tables = {**table.tables, **model.calibration._asdict()}
    arrays = {name: rows[:count].astype(np.float32) for name, rows in tables.items()}
    facts = {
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
        facts |= {"corner": corner.tolist(), "side": side, "regions": []}
        if isinstance(table, RadialTable):
            facts["regions"] = atlas.region_names(table, homes)
            arrays["positions"] = np.float32([0, 1] + (homes - corner) / side * [1, -1])
    scripts = [Path(__file__).with_name(f"{name}.js") for name in ("fields", "readings", "page")]
    page.write(path, model, count, scripts, facts, arrays)
