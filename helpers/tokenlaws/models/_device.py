"""The one place that chooses a device, a precision and a number of threads.

A GPU runs plain torch. A CPU swaps a few slow steps for tuned ones wherever ``tuned`` says so, and
the tests hold the two paths equal.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numba
import torch
import transformers
from torch import nn

from tokenlaws.support import machine
from tokenlaws.support.errors import check_choice

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
# Stored text and losses may be filed under "int16". Any that are missing are made in float32.
INFERENCE = PRECISIONS | {"int16": torch.float32}


def device() -> torch.device:
    """``TOKENLAWS_DEVICE`` if set; otherwise CUDA, then MPS, then the CPU."""
    names = [name for name in ("cuda", "mps", "cpu") if getattr(torch, name).is_available()]
    name = os.environ.get("TOKENLAWS_DEVICE") or names[0]
    check_choice("TOKENLAWS_DEVICE on this machine", name, names)
    return torch.device(name)


def tuned() -> bool:
    """Whether to take the steps that are tuned for the CPU."""
    return device().type == "cpu"


def precision(asked: str = "auto", among: dict[str, torch.dtype] = PRECISIONS) -> str:
    """The precision of matrix products. ``auto`` takes a 16-bit type only where it is native.

    Emulated bfloat16, on a T4 or an older CPU, is slower than float32.
    """
    check_choice("precision", asked, ("auto", *among))
    if asked != "auto":
        return asked
    if device().type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return "bfloat16" if tuned() and torch.cpu.get_capabilities().get("avx512_bf16") else "float32"


def free_memory() -> int:
    """The bytes that new tensors on the device can take."""
    if device().type == "cuda":  # what torch holds but does not use is free too
        held = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        return torch.cuda.mem_get_info()[0] + held
    free = machine.free_memory()
    if device().type == "mps":  # it shares the machine's memory, and may take only part of it
        return min(free, torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory())
    return free


def out_of_memory(error: Exception) -> bool:
    """Whether ``error`` is a refusal of memory. Each device words it in its own way."""
    signs = ("memory", "invalid buffer size", "alloc_failed")
    return any(sign in repr(error).lower() for sign in signs)


@contextmanager
def threads(count: int | None = None) -> Iterator[None]:
    """Have torch and numba work on ``count`` threads, by default as many as torch has.

    They never outnumber the cores that we may use. In a container, torch counts the host's.
    """
    before = torch.get_num_threads()
    count = min(count or before, machine.cores())
    # numba goes first: when it starts its threads, it sets the number that torch uses too.
    numba_before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    torch.set_num_threads(count)
    try:
        yield
    finally:
        numba.set_num_threads(numba_before)
        torch.set_num_threads(before)


def autocast(name: str) -> torch.autocast:
    """Run matrix products at the named precision, and sums and norms in float32."""
    reduced = name != "float32"
    return torch.autocast(device().type, PRECISIONS[name] if reduced else None, enabled=reduced)


def layers(model: nn.Module, *kinds: type) -> list[str]:
    """The names of a model's layers of these kinds."""
    return [name for name, layer in model.named_modules() if isinstance(layer, kinds)]


def fuse_gelu(model: nn.Module) -> None:
    """Replace the GELU that transformers spells out in eight operations by torch's equal one."""
    for name in layers(model, transformers.activations.NewGELUActivation):
        model.set_submodule(name, nn.GELU(approximate="tanh"))
