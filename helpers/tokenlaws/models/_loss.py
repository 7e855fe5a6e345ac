"""How well a pretrained model predicts given documents."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from tokenlaws.models import _device, _engine, _pretrained, _slots
from tokenlaws.models._cpu import threads
from tokenlaws.support import cache, progress, stored
from tokenlaws.support.errors import InputError, check_documents, check_integer
from tokenlaws.support.ratios import with_margin


@dataclass(frozen=True)
class Loss:
    """A model's cross-entropy on some documents, in nats, with 95% margins over documents.

    Attributes:
        per_token: Comparable between models that share a tokeniser.
        per_token_margin: Its margin.
        per_character: Comparable between any models.
        per_character_margin: Its margin.
        tokens: How many tokens were predicted.
        documents: How many documents had any.
    """

    per_token: float
    per_token_margin: float
    per_character: float
    per_character_margin: float
    tokens: int
    documents: int


def loss(
    docs: Iterable[str],
    model: str | os.PathLike[str] = "EleutherAI/gpt-neo-125m",
    *,
    max_tokens: int = 1024,
    precision: str = "auto",
) -> Loss:
    """The mean of -ln p(token | the tokens before it in its document). The result is cached.

    Args:
        docs: At least two documents. The first token of each is given, and not predicted.
        model: The Hub id or folder of a causal language model.
        max_tokens: Documents are cut to this many tokens, and to the model's context.
        precision: As in ``emulate``.

    Returns:
        The loss in nats, per token and per character.

    Example:
        >>> from tokenlaws.models import generation, training
        >>> docs = ["the cat sat on the mat. " * 20, "the dog lay by the door. " * 20]
        >>> run = training.train(docs, 10, training.Recipe(layers=1, width=32, context=16, steps=5))
        >>> generation.loss(docs, run.path(), max_tokens=11).tokens
        20
    """
    check_documents(docs)
    check_integer("max_tokens", max_tokens, 2, 100_000)
    texts = list(docs)
    if not all(isinstance(doc, str) for doc in texts):
        raise InputError("Every document must be a string. Drop or convert the others.")
    name = _pretrained.name(model)
    settings: dict[str, Any] = {"model": name, "revision": _pretrained.revision(name)}
    settings["max_tokens"] = int(max_tokens)
    settings["precision"] = _device.precision(precision, _device.INFERENCE)
    path = cache.folder("losses") / f"{cache.key(1, settings, texts)}.parquet"
    sums = stored.cached(
        path, lambda: stored.seal(_sums(texts, **settings), {"settings": settings})
    )
    nats, tokens, characters = (column.to_numpy() for column in sums.columns)
    if len(nats) < 2:
        raise InputError("A loss and its margin need two documents of at least two tokens.")
    means = [float(x) for below in (tokens, characters) for x in with_margin(nats, below)]
    return Loss(means[0], means[1], means[2], means[3], int(tokens.sum()), len(nats))


@torch.inference_mode()
@threads.using()
def _sums(docs: list[str], model: str, revision: str, max_tokens: int, precision: str) -> pa.Table:
    network, tokenizer = _pretrained.load(model, revision)
    if network.config.model_type in _slots.ARCHITECTURES:
        for layer in _engine.convert_projections(network, _device.INFERENCE[precision]):
            layer.register_forward_hook(lambda _, __, output: output.float())
    else:
        _engine.convert_whole(network, _device.INFERENCE[precision])
    network.to(_device.device()).eval()
    limit = min(max_tokens, _pretrained.context(network) or max_tokens)
    sums: dict[str, list[float]] = {"nats": [], "tokens": [], "characters": []}
    for doc in progress.bar("Scoring", docs, unit="doc"):
        ids = tokenizer(doc, split_special_tokens=True, verbose=False)["input_ids"][:limit]
        if len(ids) > 1:
            fed = torch.tensor(ids, device=_device.device())
            logits = network(fed[None, :-1], use_cache=False).logits[0].float()
            nats = torch.nn.functional.cross_entropy(logits, fed[1:], reduction="sum").item()
            if not np.isfinite(nats):
                raise FloatingPointError("The loss is not finite. Use precision='float32'.")
            whole, given = (len(_pretrained.decode(tokenizer, part)) for part in (ids, ids[:1]))
            for column, value in zip(sums, (nats, len(ids) - 1, whole - given), strict=True):
                sums[column].append(value)
    return pa.table(sums)
