"""A training run's folder: its name, what it holds, and whether that can be trusted.

``text/`` and each ``step-N/`` are *parts*. A part is written atomically, with a checksum of every
file. A part that lacks a file is incomplete, and is made again. A file that differs from its
checksum is damaged, which is an error. Parts of format 1 have no checksums.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from tokenizers import Tokenizer
from transformers import GPT2LMHeadModel, PreTrainedTokenizerFast

from tokenlaws.models import _pretrained
from tokenlaws.models.training._recipe import RATES
from tokenlaws.support import cache, stored
from tokenlaws.support.counts import Ids
from tokenlaws.support.errors import InputError

FORMAT = 1  # of a run's key
CHECKSUMS = "checksums.json"
_TEXT = ("settings.json", "tokenizer.json", "ids.npy")
_SNAPSHOT = (
    "config.json",
    "generation_config.json",
    "history.csv",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
)


def folder(settings: dict[str, Any], docs: list[str]) -> Path:
    """A run's folder. A rate that was given as 0, not 0.0, was once spelt so in the key."""
    root = cache.folder("models")
    whole = {name: int(settings[name]) for name in RATES if settings.get(name, 0.5) % 1 == 0}
    usual, earlier = (root / cache.key(FORMAT, settings | rates, docs) for rates in ({}, whole))
    return earlier if earlier.exists() and not usual.exists() else usual


def write_text(part: Path, tokenizer: Tokenizer, ids: Ids, settings: dict[str, Any]) -> None:
    """Store the tokeniser, the training text and the settings."""
    with _sealed(part) as draft:
        tokenizer.save(str(draft / "tokenizer.json"))
        np.save(draft / "ids.npy", ids)
        (draft / "settings.json").write_text(json.dumps({"format": stored.FORMAT, **settings}))


def write_snapshot(
    part: Path, model: GPT2LMHeadModel, tokenizer: Tokenizer, history: list[list[float]]
) -> None:
    """Store a model as transformers does, with the history of its training."""
    machine = {"device": model.device.type, "threads": torch.get_num_threads()}
    model.config.tokenlaws = {"format": stored.FORMAT, "machine": machine}
    with _sealed(part) as draft, _pretrained.quiet():
        model.save_pretrained(draft)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(draft)
        table = pd.DataFrame(history, range(1, len(history) + 1), ["loss", "cpu_seconds"])
        table.to_csv(draft / "history.csv", index_label="step", float_format="%.4f")


@contextmanager
def _sealed(part: Path) -> Iterator[Path]:
    with cache.atomic(part) as draft:
        draft.mkdir()
        yield draft
        digests = {file.name: stored.digest([file.read_bytes()]) for file in draft.iterdir()}
        (draft / CHECKSUMS).write_text(json.dumps(digests, indent=1, sort_keys=True))
        shutil.rmtree(part, ignore_errors=True)  # what is left of an incomplete one


def _about(part: Path) -> dict[str, Any]:
    """A part's ``format``, and for a snapshot the ``machine`` that made it."""
    file = part / ("settings.json" if part.name == "text" else "config.json")
    with stored.reading(file):
        about = json.loads(file.read_bytes())
    return about.get("tokenlaws", about)


def complete(part: Path) -> bool:
    """Whether a part has all its files. Raises ``InputError`` if one is damaged."""
    try:
        version = _about(part).get("format", 1)
        for name in _TEXT if part.name == "text" else _SNAPSHOT:
            with stored.reading(part / CHECKSUMS):
                checksum = (
                    json.loads((part / CHECKSUMS).read_bytes())[name] if version > 1 else None
                )
            stored.verify(part / name, version, checksum, [(part / name).read_bytes()])
    except FileNotFoundError:
        return False
    return True


def required(part: Path) -> Path:
    """A part, found whole and unchanged, for reading."""
    if not complete(part):
        raise InputError(f"{part} is missing or incomplete. The same call to train makes it again.")
    return part


def threads(snapshot: Path) -> int | None:
    """How many threads trained a snapshot, if it is there and says so."""
    with suppress(FileNotFoundError, KeyError):
        return _about(snapshot)["machine"]["threads"]
    return None
