"""Places new words on a trained map, by the fields of the words that occur near them."""

import numpy as np
import scipy
from tqdm import tqdm

from firejax import starts, topics
from firejax.settings import FireSettings
from firejax.similarity import WordTable, open_table
from firejax.starts import Tables
from wordbase.queries.geometry import units
from wordbase.queries.ranking import highest
from wordbase.runs.lessons import Lesson

_TOPICS = 1_500
_SAMPLED_WORDS = 5_000
_WINDOWS = 1_024  # The most that are read for one word.
_BLOCK_WORDS = 1_024
_SAME_POINT = 0.15
_RIDGE = 5.0
_PROFILE_LENGTH = 40.0  # Whitened, it is about that of a word's cosines in the map start.


def learn(lesson: Lesson, table: WordTable, settings: FireSettings, progress: bool) -> Tables:
    """The learners' rows. They are chosen as the map start's are, with no gradient.

    The teacher is gone, so a word's score for a topic is the height there of its neighbours'
    fields. Topics are points that the old words use, and are alike if they light the same words.
    """
    locations = table.tables["x"].reshape(-1, table.dim)
    stored = locations[np.unique(np.linspace(0, len(locations) - 1, _TOPICS).astype(int))]
    points = table.form.bounded(stored)
    sample = table.fields_at(points, np.arange(0, table.size, table.size // _SAMPLED_WORDS + 1))
    mean, deviation = sample.mean(axis=1), sample.std(axis=1) + 1e-9
    standardised = units(sample - mean[:, None])
    cosines = standardised @ standardised.T
    ppmi = _ppmi(lesson, settings.window)
    heights = np.outer(ppmi.sum(axis=1), -mean)
    used = np.flatnonzero(np.diff(ppmi.indptr))
    blocks = np.array_split(used, len(used) // _BLOCK_WORDS + 1)
    for ids in tqdm(blocks, desc="Learning", leave=False, disable=not progress):
        heights += ppmi[:, ids] @ table.fields_at(points, ids).T
    # Whitening takes weight off broad subjects, in which the neighbours of any word add up.
    whitening = np.linalg.inv(cosines + _RIDGE * np.eye(len(points), dtype=np.float32))
    profiles = _PROFILE_LENGTH * units(heights / deviation)
    overlaps = topics.overlaps(cosines, stored)
    places = topics.pursue(profiles, whitening, overlaps, starts.places_needed(settings))
    placed = starts.on_map(stored, places, settings)
    rows = {name: placed[name] for name in table.tables}
    rows["a"] /= open_table(rows, table.form).calibrate().scale[:, None]  # Its own sim becomes 1.
    shares = lesson.shares * heights.any(axis=1)  # An old word can lack known neighbours.
    for row in np.flatnonzero(lesson.learners < table.size).tolist():
        _blend(rows, row, table, lesson.learners[row], shares[row])
    return rows


def _ppmi(lesson: Lesson, reach: int) -> "scipy.sparse.csc_array":
    """Learners by old words. Chance is that of the model's own corpus, not of the new text."""
    text, _, places, place_starts = map(np.asarray, lesson.text.places)
    known_id, words = np.asarray(lesson.text.known_id), int(lesson.text.blank)
    draws = np.asarray(lesson.text.background)
    chances = (np.bincount(draws, minlength=words) + 1) / len(draws)
    offsets, rows = np.r_[-reach:0, 1 : reach + 1], []
    for word in lesson.in_text:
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
        kept = np.sort(highest(weights, count))
        for name, first, second in zip(names, old, new, strict=False):
            mixed = weights if name in ("m", "a") else np.concatenate([first, second])
            rows[name][row] = mixed[kept]
