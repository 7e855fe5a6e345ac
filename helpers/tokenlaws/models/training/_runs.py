"""A training run's folder: what it holds, and whether that can be trusted.

``text/`` and each ``step-N/`` are *parts*. A part is written atomically, with a checksum of every
file. A part that lacks a file is incomplete, and is made again. A file that differs from its
checksum is damaged, which is an error. Parts of format 1 have no checksums, so their files are
parsed and searched for stretches of zeros.
"""

import io
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.torch
import tokenizers
import torch
import transformers
from numpy.typing import NDArray

from tokenlaws.models import _pretrained
from tokenlaws.support import cache, stored
from tokenlaws.support.errors import InputError

CHECKSUMS = "checksums.json"
_TEXT = ("settings.json", "tokenizer.json", "ids.npy")
_SNAPSHOT = (
    "config.json", "generation_config.json", "history.csv", "model.safetensors",
    "tokenizer.json", "tokenizer_config.json",
)  # fmt: skip


def write_text(
    part: Path, tokenizer: tokenizers.Tokenizer, ids: NDArray[Any], settings: dict[str, Any]
) -> None:
    with _sealed(part) as draft:
        tokenizer.save(str(draft / "tokenizer.json"))
        np.save(draft / "ids.npy", ids)
        (draft / "settings.json").write_text(json.dumps({"format": stored.FORMAT, **settings}))


def write_snapshot(
    part: Path,
    model: Any,
    tokenizer: tokenizers.Tokenizer,
    history: list[list[float]],
    machine: dict[str, Any],
) -> None:
    model.config.tokenlaws = {"format": stored.FORMAT, "machine": machine}
    with _sealed(part) as draft, _pretrained.quiet():
        model.save_pretrained(draft)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(draft)
        table = pd.DataFrame(history, range(1, len(history) + 1), ["loss", "cpu_seconds"])
        table.to_csv(draft / "history.csv", index_label="step", float_format="%.4f")


@contextmanager
def _sealed(part: Path) -> Iterator[Path]:
    with cache.atomic(part) as draft:
        draft.mkdir()
        yield draft
        digests = {file.name: stored.digest(_contents(file)) for file in sorted(draft.iterdir())}
        (draft / CHECKSUMS).write_text(json.dumps(digests, indent=1))
        shutil.rmtree(part, ignore_errors=True)  # what is left of an incomplete one


def _contents(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while block := stream.read(2**18):
            yield block


def complete(part: Path) -> bool:
    """Whether a part has all its files. Raises ``InputError`` if one that it has is damaged."""
    names = _TEXT if part.name == "text" else _SNAPSHOT
    try:
        for name in names:
            if (part / name).exists():
                checked(part / name)
        if not all((part / name).exists() for name in names):
            return False
        version = _about(part).get("format", 1)
    except FileNotFoundError:  # another process is replacing it
        return False
    stored.check_format(part, version)
    return version == 1 or has_checksums(part)


def has_checksums(part: Path) -> bool:
    return (part / CHECKSUMS).exists()


def required(path: Path) -> Path:
    """A part or one of its files, found whole and unchanged, for reading."""
    if not (complete(path) if path.is_dir() else path.exists() and checked(path)):
        raise InputError(f"{path} is missing or incomplete. The same call to train makes it again.")
    return path


def checked(file: Path) -> Path:
    """``file``, unless it is damaged."""
    version, checksum = 1, None
    if has_checksums(file.parent):
        with stored.reading(listing := file.parent / CHECKSUMS):
            version, checksum = stored.FORMAT, json.loads(listing.read_bytes())[file.name]
    if not stored.verify(file, version, checksum, _contents(file)):
        with stored.reading(file, safetensors.SafetensorError):
            _inspect(file)
    return file


def _inspect(file: Path) -> None:
    if file.suffix == ".json":
        json.loads(file.read_bytes())
    elif file.suffix == ".npy":
        np.load(file, mmap_mode="r", allow_pickle=False)
    elif file.suffix == ".safetensors":
        refuse_zeros(safetensors.torch.load_file(file))
    else:
        text, steps = file.read_bytes(), int(file.parent.name.removeprefix("step-"))
        table = pd.read_csv(io.BytesIO(text), dtype=float)
        if b"\0" in text or not text.endswith(b"\n") or table.shape != (steps, 3):
            raise ValueError(f"it should hold {steps:,} whole rows")


def refuse_zeros(tensors: dict[str, torch.Tensor]) -> None:
    """Find a wiped stretch. Only a bias, or its optimiser's state, is zero 16 times in a row."""
    for name, tensor in tensors.items():
        if tensor.ndim > 1 or name.endswith(".weight"):
            values = tensor.flatten()
            blocks = values[: len(values) // 16 * 16].view(-1, 16)
            if not blocks.any(1).all() or not values.isfinite().all():
                raise ValueError(f"part of {name} has been wiped")


def _about(part: Path) -> dict[str, Any]:
    if part.name == "text":
        return json.loads((part / "settings.json").read_bytes())
    return json.loads((part / "config.json").read_bytes()).get("tokenlaws", {})


def machine(folder: Path) -> dict[str, Any]:
    """The ``device`` and ``threads`` that a run began on. Empty if no snapshot says."""
    for part in sorted(folder.glob("step-*")):
        with suppress(OSError, ValueError, KeyError):
            return _about(part)["machine"]
    return {}


def salvage(part: Path, model: Any) -> list[list[float]] | None:
    """Load an incomplete snapshot's weights and return its history, if it still has both."""
    weights, history = part / "model.safetensors", part / "history.csv"
    if not (weights.exists() and history.exists()):
        return None
    safetensors.torch.load_model(model, checked(weights))
    return pd.read_csv(checked(history), index_col="step").to_numpy().tolist()
