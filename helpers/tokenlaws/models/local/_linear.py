"""Matrix products whose weights are rearranged for oneDNN once, and not at every call."""

from collections.abc import Callable

import torch
from torch import Tensor

from tokenlaws.models import _cpu


def packed(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor] | None:
    """``lambda x: linear(x, weight, bias)``, or None where oneDNN cannot do it."""
    native = weight.dtype == torch.float32 or (
        weight.dtype == torch.bfloat16 and _cpu.has_bfloat16()
    )
    if not (_cpu.tuned(weight.device) and native and torch.backends.mkldnn.is_available()):
        return None
    try:  # the operators are private: one trial finds any that is gone or takes other arguments
        matrix = torch.ops.mkldnn._reorder_linear_weight(weight, 128)
        multiply = torch.ops.mkldnn._linear_pointwise

        def product(inputs: Tensor) -> Tensor:
            return multiply(inputs, matrix, bias, "none", [], "")

        product(weight[:1])
    except (AttributeError, RuntimeError, TypeError):
        return None
    return product
