"""The state of a run in progress, as one safetensors file that carries its own checksum."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from tokenlaws.models.training import _runs
from tokenlaws.models.training._step import Stepper
from tokenlaws.support import cache, stored

_PREFIXES = ("", "muon-")  # of the tensors of each optimiser
State = tuple[dict[str, Tensor], dict[str, Any]]  # the tensors, and what the file says of itself


def save(stepper: Stepper, history: list[list[float]], path: Path) -> None:
    """Weights and optimiser state as safetensors, so that resuming loads no pickle."""
    tensors = {f"weight/{name}": p.detach() for name, p in stepper.model.named_parameters()}
    for prefix, optimizer in zip(_PREFIXES, stepper.optimizers, strict=False):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{prefix}{index}/{name}": value for name, value in state.items()}
    tensors = {name: tensor.cpu() for name, tensor in tensors.items()}
    about = {"format": stored.FORMAT, "history": history, "scaler": stepper.scaler.state_dict()}
    metadata = {"tokenlaws": json.dumps(about), "sha256": stored.digest(_contents(tensors, about))}
    with cache.atomic(path) as draft:
        safetensors.torch.save_file(tensors, draft, metadata)


def _contents(tensors: dict[str, Tensor], about: dict[str, Any]) -> Iterator[Any]:
    yield json.dumps(about).encode()
    for name, tensor in sorted(tensors.items()):
        yield f"{name} {tensor.dtype} {list(tensor.shape)}".encode()
        yield tensor.flatten().view(torch.uint8).numpy().data


def read(path: Path) -> State | None:
    """The stored state, if there is one. Raises ``InputError`` if it is damaged."""
    if not path.exists():
        return None
    with stored.reading(path, safetensors.SafetensorError):
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata()
            tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        about = json.loads(metadata["tokenlaws"])
        contents = _contents(tensors, about)
        if not stored.verify(path, about["format"], metadata.get("sha256"), contents):
            _runs.refuse_zeros(tensors)
    return tensors, about


def restore(stepper: Stepper, state: State) -> list[list[float]]:
    """Put the state back, and return the history."""
    tensors, about = state
    weights = dict(stepper.model.named_parameters())
    states = [optimizer.state_dict() for optimizer in stepper.optimizers]
    for key, tensor in tensors.items():
        owner, name = key.split("/")
        if owner == "weight":
            weights[name].data.copy_(tensor)
        else:
            index = owner.removeprefix(_PREFIXES[1])
            states[index != owner]["state"].setdefault(int(index), {})[name] = tensor
    for optimizer, saved in zip(stepper.optimizers, states, strict=True):
        optimizer.load_state_dict(saved)
    if about["scaler"]:
        stepper.scaler.load_state_dict(about["scaler"])
    return about["history"]
