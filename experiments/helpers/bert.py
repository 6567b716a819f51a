"""BERT as a baseline for sentence similarity. It needs the `bert` extra."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers

_BATCH = 64


class Bert:
    """A sentence is the mean of its tokens' last hidden states, with no fine-tuning."""

    def __init__(self, name: str) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._network = transformers.AutoModel.from_pretrained(name).eval()

    def __contains__(self, word: object) -> bool:
        return True  # Any word can be spelt in pieces.

    def sentence_similarities(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        texts = sorted({*firsts, *seconds}, key=lambda text: (len(text), text))  # Little padding.
        units: dict[str, np.ndarray] = {}
        for first in range(0, len(texts), _BATCH):
            batch = texts[first : first + _BATCH]
            units |= dict(zip(batch, self._encode(batch), strict=True))
        return np.array([units[a] @ units[b] for a, b in zip(firsts, seconds, strict=True)])

    def _encode(self, texts: list[str]) -> np.ndarray:
        tokens = self._tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            states = self._network(**tokens).last_hidden_state
        sums = (states * tokens["attention_mask"][..., None]).sum(dim=1)
        return torch.nn.functional.normalize(sums).numpy()
