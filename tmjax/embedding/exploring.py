"""What the explorer's page holds of a Tsetlin Machine. page.js reads it."""

from pathlib import Path

import numpy as np

from tmjax.embedding import page_quotes
from tmjax.embedding.pool import Pool
from tmjax.embedding.table import WeightTable
from wordbase.explore import page
from wordbase.models.base import WordModel
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.stop_words import StopWords


def write(
    model: WordModel,
    pool: Pool,
    table: WeightTable,
    path: Path,
    words: int,
    corpus: Source | Corpus | None,
    reading: ReadingSettings,
) -> None:
    count, clauses = page.word_count(model, words), pool.clauses
    stopped = StopWords(model.settings.get("stop_words", ()), model.vocabulary.tokenizer.lowercase)
    quoted = []
    if corpus is not None:
        chosen = page_quotes.choose(pool, np.zeros(0, np.int64), corpus, reading)
        quoted = [[chosen.quotes[at].text for at in own if at >= 0] for own in chosen.of_clauses]
    metadata = {
        "clauses": list(map(str, clauses)),
        "rates": [pool.firing_rate(each.number) for each in clauses],
        "sentences": corpus is not None and [list(map(stopped.elided, each)) for each in quoted],
    }
    rows = table.rows[:count]
    # Gaps between clause numbers compress far better than the numbers.
    gaps = np.diff(rows.indices, prepend=0) % len(clauses)
    narrow = gaps.astype(np.min_scalar_type(len(clauses)))
    arrays = {"weights": rows.data, "gaps": narrow, "starts": np.uint32(rows.indptr)}
    arrays["inferred"] = model.arrays["inferred"][: -(-rows.nnz // 8)]
    page.write(path, model, count, [Path(__file__).with_name("page.js")], metadata, arrays)
