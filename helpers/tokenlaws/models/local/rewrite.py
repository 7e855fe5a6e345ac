"""Rewrite a corpus, a shard at a time."""

import warnings
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from tokenlaws.models import _device, _pretrained
from tokenlaws.models._decoding import Decoding
from tokenlaws.models._emulation import Emulation
from tokenlaws.models._prompts import EXAMPLE, reasons
from tokenlaws.models.local import _cluster, _shards
from tokenlaws.models.local._folders import Folders
from tokenlaws.support import progress, stored
from tokenlaws.support.errors import InputError


def emulate(
    docs: Any,
    model: Any,
    decoding: Any,
    prompt_words: Any,
    clean_prompts: Any,
    padding: Any,
    bucket: Any,
    max_tokens: Any,
    precision: Any,
    seed: Any,
    shard_size: Any,
    batch_size: Any,
    scheduler: Any,
    instruction: Any,
) -> Emulation:
    chosen = _device.precision(precision, _device.INFERENCE)
    model = _pretrained.name(model)
    revision = _pretrained.revision(model, chat=instruction is not None)
    template = _pretrained.chat_template(model, revision)
    encodes = _pretrained.has_encoder(model, revision)
    _check_instruction(instruction, model, bool(template), encodes)
    client = _cluster.connect(scheduler) if scheduler else None
    try:
        if precision == "auto" and client:
            chosen = _cluster.precision(client)
        if precision == "auto" and encodes and chosen == "float16":
            chosen = "float32"  # T5's activations overflow float16
        settings = _shards.Settings(
            model, revision, decoding or Decoding(), int(prompt_words), bool(clean_prompts),
            int(bucket), int(max_tokens), chosen, int(seed), int(shard_size), int(batch_size),
            instruction, int(padding),
        )  # fmt: skip
        folders = Folders(settings, reasons(template))
        paths: list[Path] = []
        total = len(docs) if isinstance(docs, list) else None
        with progress.bar("Generating", total=total, unit="doc") as bar:
            jobs = _missing(folders, iter(docs), paths, bar)
            if client:
                _cluster.run(client, settings, jobs, bar)
            else:
                for index, part, path in jobs:
                    stored.write(_shards.make(settings, index, part, bar.update), path)
    finally:
        _shards.engine.cache_clear()
        if client:
            client.close()
    if not paths:
        raise InputError("There are no documents to take prompts from.")
    return Emulation(asdict(settings), folders.gather(paths))


def _check_instruction(instruction: str | None, model: str, chats: bool, encodes: bool) -> None:
    if instruction is None:
        if chats:
            warnings.warn(
                f"{model} has a chat template, but is given bare opening words to continue. That "
                f"is not how a chat model is used, and its text differs. Pass {EXAMPLE}.",
                stacklevel=4,
            )
    elif not chats and not encodes:
        raise InputError(f"{model} has no chat template. Use a chat model, or no instruction.")


def _missing(
    folders: Folders, docs: Iterator[str], paths: list[Path], bar: Any
) -> Iterator[_cluster.Job]:
    """Yield the shards that are not on disk, and list every shard in ``paths``."""
    while part := list(islice(docs, folders.settings.shard_size)):
        name = folders.name(len(paths), part)
        found = folders.find(name)
        paths.append(found or folders.unfinished / name)
        if found:
            bar.update(len(part))
        else:
            yield len(paths) - 1, part, paths[-1]
