"""Have a pretrained model rewrite a corpus from the opening words of each document."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tokenlaws.models import _cluster, _device, _pretrained, _shards, served
from tokenlaws.models._folders import Folders
from tokenlaws.models._loss import Loss, loss
from tokenlaws.models._prompts import EXAMPLE, check_options, prompt, reasons
from tokenlaws.models._sampling import Decoding
from tokenlaws.support import progress, stored
from tokenlaws.support.errors import InputError, check_documents, check_integer

__all__ = ["Decoding", "Emulation", "Loss", "emulate", "loss", "prompt"]


@dataclass(frozen=True)
class Emulation:
    """Generated documents on disk. Iterating streams their text, in the order of the originals.

    Attributes:
        settings: The model, its revision and every setting, as stored in each shard.
        shards: The Parquet files. Their folder holds this corpus alone.
    """

    settings: dict[str, Any]
    shards: list[Path]

    def _tables(self) -> Iterator[pa.Table]:
        for shard in self.shards:
            if not Path(shard).exists():
                raise InputError(f"{shard} is missing. The same call to emulate makes it again.")
            yield stored.read(shard)

    def __iter__(self) -> Iterator[str]:
        for table in self._tables():
            yield from table["text"].to_pylist()

    def table(self, text: bool = True) -> pd.DataFrame:
        """The documents, and how each one ended.

        Args:
            text: Include ``prompt`` and ``text``. The text starts with the prompt, or is the reply
                alone if there was an instruction.

        Returns:
            One row a document, with ``document``, ``new_tokens``, ``budget`` and ``stop``, which is
            ``budget``, ``end_of_text`` (the model ended early), ``truncated`` (the original is
            longer than ``max_tokens`` or the model's context allows) or ``reasoning`` (the model
            never came to its reply). From a server it may also be ``refusal``, and there are two
            more columns: ``reasoned``, and the ``request`` that was sent.
        """
        left_out = [] if text else ["prompt", "text"]
        parts = [table.drop_columns(left_out).to_pandas() for table in self._tables()]
        return pd.concat(parts, ignore_index=True)

    @property
    def cpu_seconds(self) -> float:
        """The processor time that the shards took, whenever they were made."""
        return sum(stored.about(table)["cpu_seconds"] for table in self._tables())


def emulate(
    docs: Iterable[str],
    model: str | os.PathLike[str] = "EleutherAI/gpt-neo-125m",
    decoding: Decoding | None = None,
    *,
    prompt_words: int = 5,
    clean_prompts: bool = False,
    padding: int = 0,
    bucket: int = 16,
    max_tokens: int = 1024,
    precision: str = "auto",
    seed: int = 0,
    shard_size: int = 500,
    batch_size: int = 128,
    scheduler: str | None = None,
    instruction: str | None = None,
    server: str | None = None,
    concurrency: int = served.CONCURRENCY,
    extra_body: Mapping[str, Any] | None = None,
) -> Emulation:
    """Generate one document for each of ``docs``, resuming from any shards in the cache.

    Args:
        docs: The originals. They are read once, a shard at a time.
        model: The Hub id or folder of a causal language model or an encoder-decoder. With a
            ``server``, the name that it knows the model by.
        decoding: The default is unrestricted sampling at temperature 1. Settings stored with the
            model are ignored.
        prompt_words: How many opening words the model is given.
        clean_prompts: Lower-case the prompt and delete its punctuation first.
        padding: Put this many end-of-text tokens after each prompt, where the model can see them,
            and add them to the budget. This reproduces a mistake: padding a batch on the right.
        bucket: A document's budget is its original's length in model tokens, prompt included,
            rounded up to a multiple of this.
        max_tokens: The largest budget. The model's context bounds it too.
        precision: ``float32``, ``bfloat16``, ``float16`` or ``auto``, which chooses by device.
            ``int16`` saves memory on a CPU, and time on some. It must be asked for.
        seed: With a shard's number, this fixes its random numbers.
        shard_size: Documents in each Parquet file.
        batch_size: Documents generated at once. It is halved when memory runs out.
        scheduler: The address of a Dask scheduler whose workers should make the shards.
        instruction: For a chat model, the user's message, in which ``{opening}`` stands for the
            opening words. It goes through the model's chat template. Only the reply is kept,
            without any reasoning in ``<think>`` tags, and the budget is the reply's alone. An
            encoder-decoder needs no template.
        server: The address of a server that speaks the OpenAI protocol, such as
            ``http://127.0.0.1:8000/v1``. It is sent a chat if there is an instruction, and else a
            prompt to complete. Any key is read from ``OPENAI_API_KEY``. The number of requests is
            printed first, and each reply is stored as it comes.
        concurrency: How many requests a server is sent at once.
        extra_body: More fields for each request. None, as a value, leaves a field out.

    Returns:
        The generated corpus, which is on disk.

    Example:
        A toy model that is trained on the spot can stand in for one from the Hub.

        >>> from tokenlaws.models import generation, training
        >>> docs = ["the cat sat on the mat. " * 20, "the dog lay by the door. " * 20]
        >>> run = training.train(docs, 10, training.Recipe(layers=1, width=32, context=16, steps=5))
        >>> written = generation.emulate(docs, run.path(), prompt_words=2)
        >>> [text[:7] for text in written]
        ['the cat', 'the dog']
    """
    check_documents(docs)
    sizes = {"prompt_words": prompt_words, "bucket": bucket, "shard_size": shard_size}
    check_options(instruction, max_tokens, seed, batch_size=batch_size, **sizes)
    check_integer("padding", padding, 0, 100_000)
    if padding and (server or instruction):
        raise InputError("Only a bare prompt to a model on this machine can be padded.")
    if server is not None:
        if scheduler or precision != "auto":
            raise InputError("A server has its own precision and workers. Give it neither.")
        asked = served.Settings(
            os.fspath(model), server, instruction, {} if extra_body is None else extra_body,
            int(prompt_words), bool(clean_prompts), int(bucket), int(max_tokens), int(seed),
            int(shard_size),
        )  # fmt: skip
        [arm] = served.emulate(list(docs), asked, [decoding or Decoding()], concurrency)
        return _warned(Emulation(*arm))
    if extra_body is not None:
        raise InputError("extra_body=... is sent to a server. Give server=... too.")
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
    return _warned(Emulation(asdict(settings), folders.gather(paths)))


def _warned(written: Emulation) -> Emulation:
    if written.settings.get("sampling") == "always":
        doubt = (
            "The server's replies differ even at temperature 0, so it may ignore the temperature."
        )
        warnings.warn(doubt, stacklevel=3)
    stops = written.table(text=False)["stop"] if written.settings["instruction"] else []
    if silent := sum(stop == "reasoning" for stop in stops):
        warnings.warn(
            f"In {silent:,} of the documents the model never finished reasoning, so their text is "
            "empty. Raise max_tokens.",
            stacklevel=3,
        )
    return written


def _check_instruction(instruction: str | None, model: str, chats: bool, encodes: bool) -> None:
    if instruction is None:
        if chats:
            warnings.warn(
                f"{model} has a chat template, but is given bare opening words to continue. That "
                f"is not how a chat model is used, and its text differs. Pass {EXAMPLE}.",
                stacklevel=3,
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
