"""Put a model on the device, in the precision that it will run in."""

from contextlib import suppress
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

from tokenlaws.models import _device
from tokenlaws.models.local import _slots


class Projection(nn.Module):
    """A linear layer whose weights are converted, and on a CPU rearranged for oneDNN, once."""

    weight = None  # T5 asks for it, to learn what type to pass

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        weight = weight.to(_device.device(), dtype).contiguous()
        if bias is not None:
            bias = bias.detach().to(weight)
        self.product = partial(nn.functional.linear, weight=weight, bias=bias)
        native = (torch.float32, _device.PRECISIONS[_device.precision()])
        if _device.tuned() and dtype in native:
            # These operators are private. One trial finds any that is gone or has changed.
            with suppress(AttributeError, RuntimeError, TypeError):
                packed = torch.ops.mkldnn._reorder_linear_weight(weight, 128)
                product = partial(
                    torch.ops.mkldnn._linear_pointwise,
                    W=packed,
                    B=bias,
                    attr="none",
                    scalars=[],
                    algorithm="",
                )
                product(weight[:1])
                self.product = product

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(inputs.to(self.dtype))


def convert(model: PreTrainedModel, precision: str) -> None:
    """Convert a model in place, one weight at a time, so that no second copy of it is made.

    Where we know the layers, only the matrix products take the lower precision. The residual stream
    stays in float32. So do the queries and keys of Pythia (``query_key_value``): rounded to
    bfloat16, they flatten its next-token distribution measurably.
    """
    dtype, device = _device.INFERENCE[precision], _device.device()
    model.eval().requires_grad_(False)
    if _slots.supported(model) or (model.config.model_type == "t5" and dtype == torch.float32):
        for name in _device.layers(model, nn.Linear, Conv1D):
            layer = model.get_submodule(name)
            weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
            if layer is model.get_output_embeddings():
                # Softmax ignores a shift of all logits. Pythia's sit near 1,000, where bfloat16
                # steps by 4 or 8; centred, they keep their differences.
                weight = weight.to(device, torch.float32, copy=True)
                weight -= weight.mean(0)
            kind = torch.float32 if name.endswith("query_key_value") else dtype
            model.set_submodule(name, Projection(weight, layer.bias, kind))
        _device.fuse_gelu(model)
        model.to(device, torch.float32)
        return
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        # Rotary frequencies are multiplied by positions, which would magnify their rounding.
        exact = name.endswith("inv_freq") or not tensor.is_floating_point()
        tensor.data = tensor.to(device, None if exact else dtype)
