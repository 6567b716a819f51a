import csv

import pandas as pd
import pytest

import tmjax
from tests import planted
from wordbase.queries import rows


def test_every_explanation_is_one_flat_table(tm, fire, tmp_path):
    text = planted.sentences(50)
    results = [
        *(tm.explain("tea"), tm.explain("tea", "mug"), tm.senses("tea"), tm.explain_clause(1)),
        *(tm.explain_sentences("hot tea", "a mug"), tm.explain_sense("tea", "a mug")),
        *(tm.evidence("tea", "mug", text), tm.explain_with_evidence("tea", text)),
        *(fire.explain("tea", "mug"), fire.senses("tea")),
    ]
    for number, result in enumerate(results):
        found = result.to_rows()
        assert len({tuple(row) for row in found}) == 1
        assert {type(cell) for row in found for cell in row.values()} <= {
            str,
            int,
            float,
            bool,
            type(None),
        }
        result.to_csv(path := tmp_path / f"{number}.csv")
        assert pd.read_csv(path).shape == pd.DataFrame(found).shape
    with pytest.raises(tmjax.InputError, match="overwrite"):
        results[0].to_csv(tmp_path / "0.csv")


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =x", "\t=x", "a;=cmd|x"])
def test_a_formula_stays_text(cell):
    [_, [written, number]] = csv.reader(rows.as_csv([{"word": cell, "share": -1.5}]).splitlines())
    assert (written.replace("'", ""), number) == (cell, "-1.5")
    assert not any(part.strip().startswith(("=", "+", "-", "@")) for part in written.split(";"))
