"""A bidirectional LSTM with attention, after Zhou et al. (2016)."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int


class Classifier(nn.Module):
    """A linear layer first narrows any embedding to one width, so the rest is the same for all."""

    classes: int
    width: int = 128
    hidden: int = 64
    dropout: float = 0.3

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "texts tokens width"],
        lengths: Int[Array, "texts"],
        *,
        training: bool,
    ) -> Float[Array, "texts classes"]:
        drop = nn.Dropout(self.dropout, deterministic=not training)
        inputs = drop(nn.Dense(self.width, use_bias=False)(vectors))
        forward, backward = (nn.RNN(nn.OptimizedLSTMCell(self.hidden)) for _ in range(2))
        states: Any = nn.Bidirectional(forward, backward)(inputs, seq_lengths=lengths)
        interest = nn.Dense(1, use_bias=False)(jnp.tanh(nn.Dense(self.hidden)(states)))
        is_token = jnp.arange(states.shape[1]) < lengths[:, None]
        attention = nn.softmax(interest[..., 0], where=is_token)
        return nn.Dense(self.classes)(drop(jnp.einsum("bt,bth->bh", attention, states)))
