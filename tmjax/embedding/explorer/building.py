"""What the explorer's page holds of a Tsetlin Machine. page.js reads it.

All the weights of 20,000 words would take about 30 MB. So a large model's page has each word's
heaviest weights, and what needs the others is worked out here: its neighbours and its senses.
`sketches` stands in for them when two other words are compared.
"""

import dataclasses
import itertools
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from jaxtyping import Int
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from tmjax.embedding import senses
from tmjax.embedding.explorer import quotes, sketches
from tmjax.embedding.pool import Pool
from tmjax.embedding.table import WeightTable
from wordbase.explore import page
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.text.stop_words import StopWords

_MOST_WEIGHTS = 1_300_000  # With what else it holds, a page of 20,000 words stays under 8 MB.
_MOST_BESIDE_QUOTES = 520_000
_FEWEST_A_WORD = 24
_SENSE_NEIGHBORS, _SENSE_CLAUSES = 5, 4
_BLOCK = 2048


def build(
    names: page.Names,
    pool: Pool,
    table: WeightTable,
    corpus: Source | Corpus | None,
    reading: ReadingSettings,
    all_weights: bool,
) -> page.Page:
    count, rows = names.count, table.rows
    is_whole = all_weights or rows.indptr[count] <= _MOST_WEIGHTS
    room = _MOST_WEIGHTS if corpus is None else _MOST_BESIDE_QUOTES
    most = len(pool) if is_whole else max(room // count, _FEWEST_A_WORD)
    quoted = {} if corpus is None else _quotes(names, pool, table, corpus, reading)
    found = list(_senses(count, pool, table))
    kept = [_heaviest(word, own, most, pool, table) for word, own in enumerate(found)]
    places, labels = (np.concatenate(each) for each in zip(*kept, strict=True))
    sizes = np.array([len(own) for own, _ in kept])
    # Gaps between clause numbers compress far better than the numbers.
    gaps = np.diff(rows.indices[places], prepend=0)
    firsts = (np.cumsum(sizes) - sizes)[sizes > 0]
    gaps[firsts] = rows.indices[places[firsts]]
    named = [names.numbers(ids[:_SENSE_NEIGHBORS]) for own in found for ids in own.neighbors]
    neighbors, similarities = _neighbors(table, count)
    whole_numbers = {
        "sizes": sizes,
        "allSizes": np.diff(rows.indptr[: count + 1]),
        "gaps": gaps,
        "weights": rows.data[places],
        "inferred": table.is_inferred(places),
        "senseOf": labels,
        "senseCounts": [len(own.clauses) for own in found],
        "sensePercents": np.rint(100 * np.concatenate([own.weights for own in found])),
        "faint": [senses.is_faint(*each) for own in found for each in enumerate(own.strengths)],
        "senseSizes": list(map(len, named)),
        "senseWords": list(itertools.chain.from_iterable(named)),
        "neighbours": neighbors,
        "thousandths": np.rint(1000 * similarities),
    }
    if table.seen is not None:  # JavaScript's bitwise operators have 32 bits.
        whole_numbers["seen"] = table.seen[places].astype(np.uint32)
    arrays = {name: _narrow(values) for name, values in whole_numbers.items()}
    layout = (rows.data[places], rows.indices[places], np.r_[0, np.cumsum(sizes)])
    heavy = scipy.sparse.csr_array(layout, (count, len(pool)))
    arrays["sketches"], estimates = sketches.fit(table, heavy)
    metadata = {
        "estimates": estimates,
        "clauses": [[each.words, each.operator, each.side] for each in pool.clauses],
        "firstCopies": pool.first_copies.tolist(),
        "rates": [pool.firing_rate(each.number) for each in pool.clauses],
        "isWhole": bool(is_whole),
        **quoted,
    }
    arrays["scales"] = table.scales[:count].astype(np.float32)
    scripts = [Path(__file__).with_name(f"{name}.js") for name in ("weights", "quotes", "page")]
    return page.build(names, scripts, metadata, arrays)


def _narrow(values: Any) -> np.ndarray:
    values = np.asarray(values)
    return values.astype(np.min_scalar_type(int(values.max(initial=0))))


def _senses(count: int, pool: Pool, table: WeightTable) -> Iterator[senses.Groups]:
    columns = senses.Columns(table, np.arange(len(pool)), senses.RULE.words)

    def of(word: int) -> senses.Groups:
        found = senses.group(word, pool, table, columns)
        return found._replace(vectors=found.vectors[:, :0].copy())  # They would take gigabytes.

    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as threads:
        options = {"desc": "Senses", "total": count, "leave": False, "delay": 2, "disable": None}
        yield from tqdm(threads.map(of, range(count)), **options)


def _heaviest(
    word: int, groups: senses.Groups, most: int, pool: Pool, table: WeightTable
) -> tuple[Int[np.ndarray, "kept"], Int[np.ndarray, "kept"]]:
    """Where in `rows.data` the page's weights of a word are, and which sense shows each, from 1.

    Copies of a clause are kept or left out together.
    """
    places = np.arange(*table.rows.indptr[word : word + 2])
    clauses, labels = pool.first_copies[table.rows.indices[places]], np.zeros(len(pool), np.int64)
    for number, own in enumerate(groups.clauses, start=1):
        labels[own[:_SENSE_CLAUSES]] = number
    ranks = np.bincount(clauses, table.rows.data[places])[clauses] * len(pool) - clauses
    is_kept = (ranks >= np.sort(ranks)[-most:][:1]) | (labels[clauses] > 0)
    return places[is_kept], labels[clauses[is_kept]]


def _neighbors(table: WeightTable, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each word's nearest among the first `count`, and their similarities."""
    size = min(page.NEIGHBORS, count)
    ids, scores = np.zeros((count, size), np.int64), np.zeros((count, size), np.float32)

    def offer(words: np.ndarray, others: np.ndarray, found: np.ndarray) -> None:
        found = np.hstack([scores[words], found])
        best = np.argpartition(found, -size, axis=1)[:, -size:]
        old = np.take_along_axis(ids[words], best.clip(max=size - 1), axis=1)
        ids[words] = np.where(best < size, old, others[(best - size).clip(min=0)])
        scores[words] = np.take_along_axis(found, best, axis=1)

    blocks = np.array_split(np.arange(count), count // _BLOCK + 1)
    for at, words in enumerate(blocks):  # Similarity is symmetric, so half the blocks will do.
        units = table.units(words)
        for others in blocks[at:]:
            if others is words:
                offer(words, words, units @ units.T * ~np.eye(len(words), dtype=bool))
            else:
                offer(words, others, found := units @ table.units(others).T)
                offer(others, words, found.T)
    order = np.lexsort((ids, -scores))
    return np.take_along_axis(ids, order, axis=1), np.take_along_axis(scores, order, axis=1)


def _quotes(
    names: page.Names,
    pool: Pool,
    table: WeightTable,
    corpus: Source | Corpus,
    reading: ReadingSettings,
) -> dict[str, Any]:
    """A word's quotation is for its heaviest clause that is not of word order, or its own."""
    reasons = np.full(names.count, -1)
    for word in range(names.count):
        row = table.dense([word])[0] * ~pool.is_ordered
        if (seen := table.grounds([word]).seen) is not None:
            row = row * (seen > 0) * (np.arange(len(pool)) != pool.clause_of_word[word])
        reasons[word] = row.argmax() if row.any() else -1
    chosen, model = (
        quotes.choose(pool.with_all_literals, reasons, corpus, reading),
        names.model,
    )
    stopped = StopWords(model.settings.get("stop_words", ()), model.vocabulary.tokenizer.lowercase)
    # A page is for sharing, so it names a file without its folders.
    moved = (
        dataclasses.replace(each, file=each.file and Path(each.file).name) for each in chosen.quotes
    )
    return {
        "quotes": [
            [stopped.elided(each.text), stopped.elided(each.place), each.is_whole] for each in moved
        ],
        "clauseQuotes": [own[own >= 0].tolist() for own in chosen.of_clauses],
        "wordQuotes": np.c_[chosen.of_words, reasons].tolist(),
    }
