"""How well a pretrained model predicts given documents."""

import os
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from tokenlaws.models import _device, _pretrained
from tokenlaws.models._cpu import threads
from tokenlaws.models.local import _slots
from tokenlaws.models.local import engine as _engine
from tokenlaws.support import cache, progress, stored


def sums(
    texts: list[str], model: str | os.PathLike[str], max_tokens: int, precision: str
) -> pa.Table:
    name = _pretrained.name(model)
    settings: dict[str, Any] = {"model": name, "revision": _pretrained.revision(name)}
    settings["max_tokens"] = int(max_tokens)
    settings["precision"] = _device.precision(precision, _device.INFERENCE)
    path = cache.folder("losses") / f"{cache.key(1, settings, texts)}.parquet"
    return stored.cached(
        path, lambda: stored.seal(_sums(texts, **settings), {"settings": settings})
    )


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
