"""From a corpus to batches of word pairs, and to the parameters that training starts from."""

from firejax.sampling.batches import Batch
from firejax.sampling.sampler import FireIndex, build_index, sample

__all__ = ["Batch", "FireIndex", "build_index", "sample"]
