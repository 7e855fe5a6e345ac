"""Everything that is tuned for the CPU, and the guards that choose it.

Outside this folder the models are plain torch, which is what a GPU runs. A CPU runs that too
wherever a private name that the tuning needs is missing, and the tests hold the two paths equal.

- ``training``: cheap dropout masks and a GELU table. It uses public names only.
- ``linear``: weights rearranged once for oneDNN, through two private operators.
- ``integer``: products in 16-bit integers, which only ``precision="int16"`` uses.
- ``attend`` and ``nucleus``: compiled attention for one query, and the cut of top-p.
- ``threads``: how many threads work, and how they wait.
"""

import torch


def tuned(device: torch.device) -> bool:
    """Whether work on ``device`` takes the tuned path."""
    return device.type == "cpu"


def has_bfloat16() -> bool:
    """Whether this processor multiplies bfloat16 natively. False if torch cannot tell."""
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
