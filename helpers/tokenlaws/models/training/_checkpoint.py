"""The state of a run in progress, as one safetensors file that carries its own checksum."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from tokenlaws.models.training.loop import Trainer
from tokenlaws.support import cache, stored

_PREFIXES = ("", "muon-")  # of the tensors of each optimiser


def save(trainer: Trainer, path: Path) -> None:
    """Weights and optimiser state as safetensors, so that resuming loads no pickle."""
    weights = trainer.model.named_parameters()
    tensors = {f"weight/{name}": weight.detach().cpu() for name, weight in weights}
    for prefix, optimizer in zip(_PREFIXES, trainer.optimizers, strict=False):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{prefix}{index}/{name}": value.cpu() for name, value in state.items()}
    scaler = trainer.scaler.state_dict()
    about = {"format": stored.FORMAT, "history": trainer.history, "scaler": scaler}
    metadata = {"tokenlaws": json.dumps(about), "sha256": stored.digest(_contents(tensors, about))}
    with cache.atomic(path) as draft:
        safetensors.torch.save_file(tensors, draft, metadata)


def _contents(tensors: dict[str, Tensor], about: dict[str, Any]) -> Iterator[bytes | memoryview]:
    yield json.dumps(about).encode()
    for name, tensor in sorted(tensors.items()):
        yield f"{name} {tensor.dtype} {list(tensor.shape)}".encode()
        yield tensor.flatten().view(torch.uint8).numpy().data


def restore(trainer: Trainer, path: Path, latest: int) -> int:
    """Put the stored state back, unless it is past the step ``latest``. Returns its step."""
    with stored.reading(path, safetensors.SafetensorError):
        tensors = safetensors.torch.load(path.read_bytes())
        metadata = safetensors.safe_open(path, "pt").metadata()
        about = json.loads(metadata["tokenlaws"])
        stored.verify(path, about["format"], metadata.get("sha256"), _contents(tensors, about))
    reached = len(about["history"])
    if reached > latest:
        return reached
    states = [optimizer.state_dict() for optimizer in trainer.optimizers]
    for key, tensor in tensors.items():
        owner, name = key.split("/")
        if owner == "weight":
            trainer.model.get_parameter(name).data.copy_(tensor)
        else:
            saved = states[1] if owner.startswith("muon-") else states[0]
            saved["state"].setdefault(int(owner.removeprefix("muon-")), {})[name] = tensor
    for optimizer, saved in zip(trainer.optimizers, states, strict=True):
        optimizer.load_state_dict(saved)
    trainer.scaler.load_state_dict(about["scaler"])
    trainer.history = about["history"]
    return reached
