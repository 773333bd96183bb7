"""The attention keys and values of the tokens that prompts start with. This imports torch."""

from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache


class Prefix:
    """It holds for as long as the decoder's weights do not change."""

    def __init__(self) -> None:
        self._tokens = torch.empty(0)
        self._layers: list[tuple[Tensor, Tensor]] = []

    def read(self, decoder: Any, tokens: Tensor, positions: Tensor) -> None:
        """Become these embedded tokens, running only those past where the last ones differ."""
        known = shared_length([self._tokens, tokens])
        cache = self.cache(length=known)
        if known < len(tokens):
            new, placed = tokens[None, known:], positions[..., known:]
            decoder(inputs_embeds=new, position_ids=placed, cache=cache, use_cache=True)
        self._tokens, self._layers = tokens, [(it.keys, it.values) for it in cache.layers]

    def cache(self, prompts: int = 1, length: int | None = None) -> Any:
        """For the decoder to carry on from."""
        cache = DynamicCache()
        for number, layer in enumerate(self._layers if length != 0 else []):
            keys, values = (it[:, :, :length].expand(prompts, -1, -1, -1) for it in layer)
            cache.update(keys, values, number)
        return cache


def shared_length(prompts: list[Tensor]) -> int:
    """Embeddings are compared, as every picture has the same token numbers."""
    if not (length := min(map(len, prompts))):
        return 0
    starts = torch.stack([it[:length] for it in prompts])
    return int((starts == starts[0]).all(dim=(0, 2)).cumprod(0).sum())
