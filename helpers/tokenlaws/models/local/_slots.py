"""A key-value cache in which every row has its own length, and attention over it.

The library's model is called on one token a row, with that row's position and no cache of its
own. Its attention layers are pointed here. A row lives in a *slot*; slots ``0..n-1`` are in use,
and slot ``i`` holds valid keys and values at positions ``0..positions[i]``. No row is padded, and
a finished row's slot goes straight to the next document.
"""

from functools import partial
from itertools import chain
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from tokenlaws.models import _cpu
from tokenlaws.models.local._attend import attend

# Architectures whose attention is a plain softmax over keys, with positions given as ids.
ARCHITECTURES = ("gpt_neo", "gpt_neox", "gpt2", "llama", "mistral", "qwen2")
# Not cuDNN's, which builds a plan for each new shape. Here every step has one.
_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def supported(model: Any) -> bool:
    """Whether a model's attention can be pointed here. GPT-Neo's is reached by a private name."""
    if model.config.model_type == "gpt_neo":
        return all(hasattr(block.attn.attention, "_attn") for block in model.transformer.h)
    return model.config.model_type in ARCHITECTURES


class Slots:
    """The cache of one model. Buffers are made on first use, when their shape is known."""

    def __init__(self, model: Any, key_type: torch.dtype, value_type: torch.dtype) -> None:
        self.types = (key_type, value_type)
        self.open(0, 0)
        if model.config.model_type == "gpt_neo":
            # GPT-Neo predates the attention interface. It does not scale its scores, and every
            # other layer sees a local window.
            for layer, block in enumerate(model.transformer.h):
                module = block.attn.attention
                window = model.config.window_size if module.attention_type == "local" else None
                module._attn = partial(self.attend, layer, 1.0, window)
        else:
            transformers.AttentionInterface.register("tokenlaws_slots", _attention_interface)
            model.set_attn_implementation("tokenlaws_slots")
            for module in model.modules():
                module.slots = self

    def open(self, rows: int, length: int) -> None:
        """Drop the buffers, and plan for ``rows`` slots of ``length`` positions."""
        self.shape = (rows, length)
        self.buffers: dict[int, list[Tensor]] = {}
        self.positions = torch.zeros(0, dtype=torch.long)
        self.longest = 0

    def move(self, source: int, target: int, length: int) -> None:
        """Copy a row into a freed slot, so that the slots in use stay contiguous."""
        for buffer in chain.from_iterable(self.buffers.values()):
            buffer[target, :, :length] = buffer[source, :, :length]

    def attend(
        self,
        layer: int,
        scale: float,
        window: int | None,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        mask: object = None,
    ) -> tuple[Tensor, None]:
        """Store one key and value a row, and attend. Shapes are (row, head, 1, feature)."""
        kernel = _cpu.tuned(key.device) and self.types[1] != torch.float16
        if layer not in self.buffers:
            shape = (self.shape[0], key.shape[1], self.shape[1], key.shape[3])
            # The CPU kernel never reads unwritten cells, so their pages need not be touched.
            # Masked attention does read them, and a mask cannot hide a score that overflows.
            make = torch.empty if kernel else torch.zeros
            self.buffers[layer] = [
                make(shape, dtype=kind, device=key.device) for kind in self.types
            ]
        keys, values = self.buffers[layer]
        rows = torch.arange(len(query), device=key.device)
        keys[rows, :, self.positions] = key[:, :, 0].to(keys.dtype)
        values[rows, :, self.positions] = value[:, :, 0].to(values.dtype)
        window = window or self.longest
        if kernel:
            return attend(query, keys, values, self.positions, scale, window), None
        return self._masked(query, keys, values, scale, window), None

    def _masked(
        self, query: Tensor, keys: Tensor, values: Tensor, scale: float, window: int
    ) -> Tensor:
        lag = self.positions[:, None] - torch.arange(self.longest, device=query.device)
        visible = ((lag >= 0) & (lag < window))[:, None, None]
        keys, values = (part[: len(query), :, : self.longest] for part in (keys, values))
        # The heads that share a key become its queries, which spares a copy of the cache for each.
        grouped = query.reshape(len(query), keys.shape[1], -1, query.shape[3]).to(keys.dtype)
        with sdpa_kernel(_BACKENDS):
            mixed = torch.nn.functional.scaled_dot_product_attention(
                grouped, keys, values.to(keys.dtype), visible, scale=scale
            )
        return mixed.reshape(query.shape)


def _attention_interface(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: object, **options: Any
) -> tuple[Tensor, None]:
    scale, window = options["scaling"], options.get("sliding_window")
    mixed, _ = module.slots.attend(module.layer_idx, scale, window, query, key, value)
    return mixed.transpose(1, 2), None
