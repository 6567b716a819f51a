"""FIRE's loss and update, for any `Fire` network and any Optax optimiser."""

from firejax.learning.updates import FireState, Info, init, loss_and_gradient, step

__all__ = ["FireState", "Info", "init", "loss_and_gradient", "step"]
