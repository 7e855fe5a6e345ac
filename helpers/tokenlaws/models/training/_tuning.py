"""Replacements for the slow spots of a GPT-2 that trains on the CPU."""

from typing import Any

import numba
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor, nn

from tokenlaws.models import _device
from tokenlaws.models.training._recipe import Recipe
from tokenlaws.support.compiled import kernel

_OFFSETS = 2**22


class Dropout(nn.Dropout):
    """Dropout whose masks are cut from one long random mask, at random offsets.

    Drawing fresh masks takes torch a third of a step on the CPU. Within a mask the entries are
    still independent. One such layer serves a whole model, and ``offsets`` chooses its masks.
    """

    def __init__(self, rate: float, largest: int, seed: int, dtype: torch.dtype) -> None:
        super().__init__(rate)
        self.offsets = np.random.default_rng(seed)
        keep = self.offsets.random(largest + _OFFSETS, np.float32) >= rate
        self.pool = torch.from_numpy(keep).to(dtype) / (1 - rate)

    def forward(self, input: Tensor) -> Tensor:
        start = self.offsets.integers(_OFFSETS)
        return input * self.pool[start : start + input.numel()].view(input.shape)


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: object, **options: Any
) -> tuple[Tensor, None]:
    """Causal attention that drops weights through the module's own dropout layer."""
    shape, length = query.shape, query.shape[2]
    future = torch.full((length, length), -torch.inf, dtype=query.dtype).triu(1)
    query, key, value = (part.flatten(0, 1) for part in (query, key, value))
    scores = torch.baddbmm(future, query, key.mT, alpha=options["scaling"])
    mixed = module.attn_dropout(scores.softmax(-1)) @ value
    return mixed.view(shape).transpose(1, 2), None


@kernel(parallel=True)
def _look_up(table: NDArray[np.uint16], bits: NDArray[np.uint16]) -> NDArray[np.uint16]:
    out = np.empty_like(bits)
    for i in numba.prange(len(bits)):
        out[i] = table[bits[i]]
    return out


def _tabulated(table: Tensor, inputs: Tensor) -> Tensor:
    bits = (part.detach().flatten().view(torch.uint16).numpy() for part in (table, inputs))
    return torch.from_numpy(_look_up(*bits)).view(torch.bfloat16).view(inputs.shape)


class _Lookup(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, values: Tensor, slopes: Tensor) -> Tensor:
        context.save_for_backward(inputs, slopes)
        return _tabulated(values, inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        inputs, slopes = context.saved_tensors
        return _tabulated(slopes, inputs).mul_(gradients[0]), None, None


class _TableGelu(nn.Module):
    """There are only 65,536 bfloat16 numbers, so GELU and its slope can be looked up."""

    def __init__(self) -> None:
        super().__init__()
        every = torch.arange(2**16).to(torch.uint16).view(torch.bfloat16).requires_grad_()
        values = nn.functional.gelu(every, approximate="tanh")
        self.tables = (values.detach(), torch.autograd.grad(values.sum(), every)[0])

    def forward(self, inputs: Tensor) -> Tensor:
        return _Lookup.apply(inputs, *self.tables)


def adapt(model: transformers.GPT2LMHeadModel, recipe: Recipe, dtype: torch.dtype) -> Dropout:
    """Swap in the layers above, after which the model can only train. Returns its dropout."""
    largest = recipe.batch_size * recipe.context * max(recipe.width, recipe.heads * recipe.context)
    dropout = Dropout(recipe.dropout, largest, recipe.seed, dtype)
    for name in _device.layers(model, nn.Dropout):
        model.set_submodule(name, dropout)
    if dtype == torch.bfloat16:
        for name in _device.layers(model, nn.GELU):
            model.set_submodule(name, _TableGelu())
    transformers.AttentionInterface.register("tokenlaws_training", _attention)
    model.set_attn_implementation("tokenlaws_training")
    return dropout
