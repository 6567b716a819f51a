"""A setting of the C library's allocator that queries gain from."""

import numpy as np

_LARGEST_THRESHOLD = 31 << 20  # Just under glibc's limit of 32 MB.


def reuse_large_blocks() -> None:
    """Makes glibc keep freed blocks of up to 31 MB for reuse. Other allocators ignore it.

    glibc maps every block above a threshold afresh, so a query's temporary arrays cause page faults
    each time. Freeing one large block raises the threshold to its size, for the whole process.
    """
    np.empty(_LARGEST_THRESHOLD, np.uint8)
