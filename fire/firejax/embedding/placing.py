"""Places new words on a trained map, by the fields of the words that occur near them."""

import numpy as np
import scipy
from tqdm import tqdm

from firejax.embedding.similarity import WordTable, open_table
from firejax.sampling import starts, topics
from firejax.sampling.starts import Tables
from firejax.settings import FireSettings
from wordbase.queries.geometry import l2_normalize
from wordbase.queries.ranking import top_k
from wordbase.training.finetuning import FinetuneData

_TOPICS = 1_500
_SAMPLED_WORDS = 5_000
_WINDOWS = 1_024  # The most that are read for one word.
_BLOCK_WORDS = 1_024
_SAME_POINT = 0.15
_RIDGE = 5.0
_SCORES_NORM = 40.0  # Whitened, it is about that of a word's cosines in the map start.


def learn(data: FinetuneData, table: WordTable, settings: FireSettings, progress: bool) -> Tables:
    """Returns the rows of `data.word_ids`. They are chosen like the map start, with no gradient.

    The teacher is not saved, so a word's score for a topic is how high its neighbours' fields are
    there. The topics are locations of old words. Two are alike if the same fields are high at both.
    """
    locations = table.tables["x"].reshape(-1, table.dim)
    stored = locations[np.unique(np.linspace(0, len(locations) - 1, _TOPICS).astype(int))]
    points = table.form.bounded(stored)
    sample = table.fields_at(points, np.arange(0, table.size, table.size // _SAMPLED_WORDS + 1))
    mean, deviation = sample.mean(axis=1), sample.std(axis=1) + 1e-9
    standardised = l2_normalize(sample - mean[:, None])
    cosines = standardised @ standardised.T
    ppmi = _ppmi(data, settings.window)
    heights = np.outer(ppmi.sum(axis=1), -mean)
    used = np.flatnonzero(np.diff(ppmi.indptr))
    blocks = np.array_split(used, len(used) // _BLOCK_WORDS + 1)
    for ids in tqdm(blocks, desc="Learning", leave=False, disable=not progress):
        heights += ppmi[:, ids] @ table.fields_at(points, ids).T
    # Whitening takes weight off broad subjects, in which the neighbours of any word add up.
    whitening = np.linalg.inv(cosines + _RIDGE * np.eye(len(points), dtype=np.float32))
    topic_scores = _SCORES_NORM * l2_normalize(heights / deviation)
    overlaps = topics.overlaps(cosines, stored)
    places = topics.matching_pursuit(
        topic_scores, whitening, overlaps, starts.places_needed(settings)
    )
    placed = starts.on_map(stored, places, settings)
    rows = {name: placed[name] for name in table.tables}
    rows["a"] /= open_table(rows, table.form).calibrate().scale[:, None]  # Its own sim becomes 1.
    shares = data.shares * heights.any(axis=1)  # An old word can lack known neighbours.
    for row in np.flatnonzero(data.word_ids < table.size).tolist():
        _blend(rows, row, table, data.word_ids[row], shares[row])
    return rows


def _ppmi(data: FinetuneData, reach: int) -> "scipy.sparse.csc_array":
    """Returns the PPMI of the learning words with old words, against the old corpus's counts."""
    text, _, places, place_starts = data.text.places
    known_id, words = data.text.known_id, int(data.text.blank)
    draws = data.text.background
    chances = (np.bincount(draws, minlength=words) + 1) / len(draws)
    offsets, rows = np.r_[-reach:0, 1 : reach + 1], []
    for word in data.in_text:
        own = places[place_starts[word] : place_starts[word + 1]]
        near = known_id[text[own[:: len(own) // _WINDOWS + 1, None] + offsets]]
        ids, counts = np.unique(near[near < words], return_counts=True)
        values = np.log(np.maximum(counts / counts.sum() / chances[ids], 1), dtype=np.float32)
        rows.append(scipy.sparse.csr_array((values, ids, [0, len(ids)]), (1, words)))
    return scipy.sparse.vstack(rows, format="csr").tocsc()


def _blend(rows: Tables, row: int, table: WordTable, word: int, share: float) -> None:
    """Mixes an old word's points with those that the new text gives it, and keeps the heaviest."""
    for names in (("x", "m"), ("c", "a", "r")):
        old, new = (
            [tables[name][at] for name in names if name in tables]
            for tables, at in ((table.tables, word), (rows, row))
        )
        count = len(old[0])
        before, after = (abs(each[1]) if len(each) > 1 else np.ones(count) for each in (old, new))
        weights = np.r_[(1 - share) * before, share * after * before.sum() / after.sum()]
        # A new point beside an old one adds to it.
        distances = scipy.spatial.distance.cdist(new[0], old[0])
        is_beside = distances.min(axis=1) < _SAME_POINT
        np.add.at(weights, distances.argmin(axis=1)[is_beside], weights[count:][is_beside])
        weights[count:][is_beside] = 0
        kept = np.sort(top_k(weights, count))
        for name, first, second in zip(names, old, new, strict=False):
            mixed = weights if name in ("m", "a") else np.concatenate([first, second])
            rows[name][row] = mixed[kept]
