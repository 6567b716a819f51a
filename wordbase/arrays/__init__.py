"""JAX helpers: array operations, random bits and sharding."""

from wordbase.arrays.ops import (
    COMPILER_OPTIONS,
    by_platform,
    count_both,
    fusion_barrier,
    isqrt,
    largest,
    map_rows,
    pad_to_multiple,
    take,
    update_rows,
)

__all__ = [
    "COMPILER_OPTIONS",
    "by_platform",
    "count_both",
    "fusion_barrier",
    "isqrt",
    "largest",
    "map_rows",
    "pad_to_multiple",
    "take",
    "update_rows",
]
