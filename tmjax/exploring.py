"""What the explorer's page holds of a Tsetlin Machine. page.js reads it."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wordbase.explore import page
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.stop_words import StopWords

if TYPE_CHECKING:
    from tmjax.model import Model

_SENTENCES = 3  # For each clause.


def write(
    model: "Model", path: Path, words: int, corpus: Source | Corpus | None, reading: ReadingSettings
) -> None:
    count, clauses = page.word_count(model, words), model.clauses
    stopped = StopWords(model.settings.get("stop_words", ()), model.vocabulary.tokenizer.lowercase)
    quoted = [] if corpus is None else model.pool.sentences(clauses, corpus, _SENTENCES, reading)
    facts = {
        "clauses": list(map(str, clauses)),
        "rates": [model.firing_rate(each.number) for each in clauses],
        "sentences": corpus is not None and [list(map(stopped.elided, each)) for each in quoted],
    }
    rows = model.table.rows[:count]
    # Gaps between clause numbers compress far better than the numbers.
    gaps = np.diff(rows.indices, prepend=0) % len(clauses)
    narrow = gaps.astype(np.min_scalar_type(len(clauses)))
    arrays = {"weights": rows.data, "gaps": narrow, "starts": np.uint32(rows.indptr)}
    arrays["inferred"] = model.arrays["inferred"][: -(-rows.nnz // 8)]
    page.write(path, model, count, [Path(__file__).with_name("page.js")], facts, arrays)
