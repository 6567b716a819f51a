"""FIRE as a Flax module, and the hand-written gradients that make it fast."""

from firejax.network.module import Fire

__all__ = ["Fire"]
