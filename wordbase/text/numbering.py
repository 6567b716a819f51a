"""Gives each distinct string an id."""

import threading

import numpy as np
import polars as pl
from jaxtyping import Integer

_CACHE_SLOTS = 1 << 19


class Numbering:
    """Several threads can share one. Ids count from 0, in an order that depends on their timing."""

    def __init__(self) -> None:
        # Categories last only as long as some series has them.
        self._kept = pl.Series([], dtype=pl.Categorical(pl.Categories.random()))
        self._highest = [-1]
        self._local = threading.local()

    def ids(self, strings: pl.Series) -> Integer[np.ndarray, "strings"]:
        ids = strings.cast(self._kept.dtype).to_physical().to_numpy()
        self._highest.append(int(ids.max()) if len(ids) else -1)
        return ids

    def cached_ids(self, strings: pl.Series) -> Integer[np.ndarray, "strings"]:
        """`ids`, twice as fast if most strings recur: each thread remembers their 64-bit hashes."""
        if not hasattr(self._local, "cache"):
            never_matched = ~np.arange(_CACHE_SLOTS, dtype=np.uint64)
            self._local.cache = never_matched, np.zeros(_CACHE_SLOTS, np.uint32)
        (known_hashes, known_ids), hashes = self._local.cache, strings.hash().to_numpy()
        slots = hashes.view(np.int64) & (_CACHE_SLOTS - 1)
        ids, missed = known_ids.take(slots), np.flatnonzero(known_hashes.take(slots) != hashes)
        ids[missed] = self.ids(strings.gather(missed))
        known_hashes[slots[missed]], known_ids[slots[missed]] = hashes[missed], ids[missed]
        return ids

    def strings(self) -> pl.Series:
        """The string of each id. `Categories.to_series` is many times slower."""
        ids = pl.int_range(max(self._highest) + 1, dtype=pl.UInt32, eager=True)
        return ids.cat.to(self._kept.dtype).cast(pl.String)
