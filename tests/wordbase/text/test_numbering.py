import numpy as np
import polars as pl

from wordbase.text import numbering


def test_strings_that_share_a_slot_keep_their_own_ids(monkeypatch):
    monkeypatch.setattr(numbering, "_CACHE_SLOTS", 8)
    numbers, random = numbering.Numbering(), np.random.default_rng(0)
    batches = [pl.Series(["", *map(str, random.zipf(1.5, 200))]) for _ in range(5)]
    ids = np.concatenate([numbers.cached_ids(batch) for batch in batches])
    assert numbers.strings().gather(ids).equals(pl.concat(batches))
    assert numbers.strings().is_unique().all()
