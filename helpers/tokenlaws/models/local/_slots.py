"""A key-value cache in which every row has its own length, and attention over it.

The library's model is called on one token a row, with that row's position and no cache of its
own. Its attention layers are pointed here. A row lives in a *slot*; slots ``0..n-1`` are in use,
and slot ``i`` holds valid keys and values at positions ``0..positions[i]``. No row is padded, and
a finished row's slot goes straight to the next document.
"""

import math
import weakref
from functools import partial
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface, PreTrainedModel

from tokenlaws.models import _device
from tokenlaws.models.local._attend import attend

# Not cuDNN's, which builds a plan for each new shape.
_BACKENDS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_GRAPH_POSITIONS = 128  # one CUDA graph serves this many lengths of the cache


def supported(model: PreTrainedModel) -> bool:
    """Whether attention is a plain softmax over keys, which depend only on their own row."""
    if model.config.model_type == "gpt_neo":  # its attention is reached by a private name
        return hasattr(model.transformer.h[0].attn.attention, "_attn")
    # These two kinds of rotary position change with the longest row of a batch.
    if getattr(model.config, "rope_parameters", {}).get("rope_type") in ("dynamic", "longrope"):
        return False
    return model.config.model_type in ("gpt_neox", "gpt2", "llama", "mistral", "qwen2")


class Slots:
    """The cache of one model. Buffers are made on first use, when their shape is known."""

    def __init__(self, model: PreTrainedModel, types: tuple[torch.dtype, torch.dtype]) -> None:
        # The model's layers point here. In a cycle, its weights would stay long after their use.
        self.model = weakref.proxy(model)
        self.types = types  # of the keys and the values
        self.open(0, 0)
        if model.config.model_type == "gpt_neo":
            # GPT-Neo predates the attention interface. It does not scale its scores, and every
            # other layer sees a local window.
            for layer, block in enumerate(model.transformer.h):
                module = block.attn.attention
                window = model.config.window_size if module.attention_type == "local" else None
                module._attn = partial(self.attend, layer, 1.0, window)
        else:
            AttentionInterface.register("tokenlaws_slots", _attention_interface)
            model.set_attn_implementation("tokenlaws_slots")
            for module in model.modules():
                module.slots = self

    def open(self, rows: int, length: int) -> None:
        """Drop the buffers, and plan for ``rows`` slots of ``length`` positions."""
        self.rows, self.length = rows, length
        self.buffers: dict[int, list[Tensor]] = {}
        self.graphs: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}

    def move(self, source: int, target: int, length: int) -> None:
        """Copy a row into a freed slot, so that the slots in use stay contiguous."""
        for buffer in chain.from_iterable(self.buffers.values()):
            buffer[target, :, :length] = buffer[source, :, :length]

    def step(self, tokens: list[int], positions: list[int]) -> Tensor:
        """Feed each slot in use one token at its position. Returns the last layer's states."""
        inputs = torch.tensor([tokens, positions], device=self.model.device)
        self.longest = max(positions) + 1
        if not inputs.is_cuda:
            return self._forward(inputs)
        # Launching a step's kernels takes several times as long as running them, so a step is
        # recorded as a graph and replayed. A graph's shapes are fixed, so they are rounded up.
        rows = min(2 ** (len(tokens) - 1).bit_length(), self.rows)
        rounded = math.ceil(self.longest / _GRAPH_POSITIONS) * _GRAPH_POSITIONS
        self.longest = min(rounded, self.length)
        inputs = nn.functional.pad(inputs, (0, rows - len(tokens)))
        if (rows, self.longest) not in self.graphs:
            self._forward(inputs)  # makes the buffers. Replaying the step writes the same keys
            with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
                self.graphs[rows, self.longest] = (graph, inputs, self._forward(inputs))
        graph, recorded_inputs, states = self.graphs[rows, self.longest]
        recorded_inputs.copy_(inputs)
        graph.replay()
        return states

    def _forward(self, inputs: Tensor) -> Tensor:
        tokens, self.positions = inputs
        output = self.model.base_model(
            input_ids=tokens[:, None],
            position_ids=self.positions[:, None],
            # Never read. Given a mask with four axes, the library spends no time on making one.
            attention_mask=tokens.new_empty(0, 0, 0, 0),
            use_cache=False,
        )
        return output.last_hidden_state[:, 0]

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
        rows, heads, _, width = key.shape
        compiled = _device.tuned() and torch.float16 not in self.types
        if layer not in self.buffers:
            # The CPU kernel never reads unwritten cells, so their pages need not be touched.
            # Masked attention does read them, and a mask cannot hide a score that overflows.
            make = key.new_empty if compiled else key.new_zeros
            shape = (self.rows, heads, self.length, width)
            self.buffers[layer] = [make(shape, dtype=kind) for kind in self.types]
        keys, values = self.buffers[layer]
        # Not scatter_, which on a CPU copies a whole buffer of 16-bit numbers to float32 and back.
        slots = torch.arange(rows, device=key.device)
        keys[slots, :, self.positions] = key[:, :, 0].to(keys.dtype)
        values[slots, :, self.positions] = value[:, :, 0].to(values.dtype)
        window = window or self.longest
        if compiled:
            return attend(query, keys, values, self.positions, scale, window), None
        lag = self.positions[:, None] - torch.arange(self.longest, device=key.device)
        visible = (lag >= 0) & (lag < window)
        # The heads that share a key become its queries, which spares a copy of the cache for each.
        with sdpa_kernel(_BACKENDS):
            mixed = nn.functional.scaled_dot_product_attention(
                query.reshape(rows, heads, -1, width).to(keys.dtype),
                keys[:rows, :, : self.longest],
                values[:rows, :, : self.longest].to(keys.dtype),
                visible[:, None, None],
                scale=scale,
            )
        return mixed.reshape(query.shape), None


def _attention_interface(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: object, **options: Any
) -> tuple[Tensor, None]:
    scale, window = options["scaling"], options.get("sliding_window")
    mixed, _ = module.slots.attend(module.layer_idx, scale, window, query, key, value)
    return mixed.transpose(1, 2), None
