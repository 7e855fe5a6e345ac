"""The one place that chooses a device and a precision."""

import os
from collections.abc import Iterable

import torch
import transformers
from torch import nn

from tokenlaws.models import _cpu
from tokenlaws.support import machine
from tokenlaws.support.errors import check_choice

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
INFERENCE = PRECISIONS | {"int16": torch.int16}  # integers cannot train


def device() -> torch.device:
    """``TOKENLAWS_DEVICE`` if set; otherwise CUDA, then MPS, then the CPU."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    names = [name for name, there in present.items() if there]
    name = os.environ.get("TOKENLAWS_DEVICE") or names[0]
    check_choice("TOKENLAWS_DEVICE on this machine", name, names)
    return torch.device(name)


def precision(asked: str = "auto", among: Iterable[str] = PRECISIONS) -> str:
    """The precision of matrix products. ``auto`` takes a 16-bit type only where it is native.

    Emulated bfloat16, on a T4 or an older CPU, is slower than float32.
    """
    check_choice("precision", asked, ("auto", *among))
    if asked != "auto":
        return asked
    kind = device().type
    if kind == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return "bfloat16" if kind == "cpu" and _cpu.has_bfloat16() else "float32"


def free_memory(where: torch.device) -> int:
    """The bytes that new tensors on a device can take."""
    if where.type == "cuda":  # what torch holds but does not use is free too
        held = torch.cuda.memory_reserved(where) - torch.cuda.memory_allocated(where)
        return torch.cuda.mem_get_info(where)[0] + held
    free = machine.free_memory()
    if where.type == "mps":  # it shares the machine's memory, and may take only part of it
        return min(free, torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory())
    return free


def out_of_memory(error: Exception) -> bool:
    """Whether ``error`` is a refusal of memory. Each device words it in its own way."""
    signs = ("memory", "invalid buffer size", "alloc_failed")
    return isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in signs)


def autocast(name: str) -> torch.autocast:
    """Run matrix products at the named precision, and sums and norms in float32."""
    reduced = name != "float32"
    return torch.autocast(device().type, PRECISIONS[name] if reduced else None, enabled=reduced)


def fuse_gelu(model: nn.Module) -> None:
    """Replace the GELU that transformers spells out in eight operations by torch's equal one."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, transformers.activations.NewGELUActivation):
                setattr(parent, name, nn.GELU(approximate="tanh"))
