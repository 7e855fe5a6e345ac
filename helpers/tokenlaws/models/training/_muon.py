"""Muon: momentum whose update to each weight matrix is made nearly orthogonal.

It is ``torch.optim.Muon`` with ``adjust_lr_fn="original"`` and no weight decay, and is tested
against it. That one always orthogonalises in bfloat16, which takes 27 times as long as float32 on
a CPU that must emulate it. This one uses the run's precision, and takes all matrices of one shape
at once, which spares a GPU most of its kernel launches.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

# torch's default is 0.95. The rates were tuned at 0.9, and a stored run's key does not name it.
MOMENTUM = 0.9


def orthogonalised(matrices: Tensor) -> Tensor:
    """U Vᵀ for each U S Vᵀ in a stack, roughly: five Newton-Schulz steps bring each S near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """For the weights of ``Conv1D`` layers, which are stored as (inputs, outputs)."""

    def __init__(self, weights: Iterable[Tensor], rate: float, dtype: torch.dtype) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for weight in weights:
            by_shape.setdefault(weight.shape, []).append(weight)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": rate})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradients, state = torch.stack([w.grad for w in weights]), self.state[weights[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, MOMENTUM).to(self.dtype))  # Nesterov
            inputs, outputs = weights[0].shape
            for weight, update in zip(weights, updates, strict=True):
                weight.sub_(update, alpha=group["lr"] * max(1, outputs / inputs) ** 0.5)
