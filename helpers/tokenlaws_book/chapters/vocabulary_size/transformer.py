"""A transformer's held-out losses at one size of vocabulary, kept in the cache."""

import hashlib
import json
import math
import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from tokenlaws.support import cache, stored
from tokenlaws_book.chapters.vocabulary_size import analysis

Arm = Mapping[str, Any]
KEY_FORMAT = 1  # a new number would train every transformer again
_RECIPE = ("layers", "width", "context", "dropout", "learning_rate", "matrix_rate", "precision")


def score(
    arm: Arm,
    share: float,
    text: int,
    size: int,
    ids: np.ndarray,
    asked: np.ndarray,
    lengths: np.ndarray,
) -> dict[str, object]:
    """Train on ``ids``, and find the ``nats`` of each held-out document.

    The model gets ``work`` operations for each of the ``text`` bytes, whatever the vocabulary. A
    ``share`` of the corpus gets batches that are smaller by its square root.
    """
    from tokenlaws.models import budget, training

    recipe = training.Recipe(
        **{key: arm[key] for key in _RECIPE},
        heads=max(1, arm["width"] // 64),
        batch_size=math.ceil(arm["batch_size"] * share**0.5),
        optimizer="muon",
        seed=arm["model_seed"],
    )
    recipe = budget.within(recipe, size, arm["work"] * text)

    def train() -> pa.Table:
        start = time.monotonic()
        nats = analysis.by_document(budget.losses(ids, asked, recipe, size), lengths)
        return stored.seal(
            pa.table({"nats": nats}), {"seconds": round(time.monotonic() - start, 1)}
        )

    digests = [hashlib.sha256(part.data).hexdigest() for part in (ids, asked, lengths)]
    path = cache.folder("sizes") / f"{cache.key(KEY_FORMAT, asdict(recipe), size, digests)}.json"
    if path.exists():  # format 1 was plain JSON
        with stored.reading(path):
            kept = json.loads(path.read_bytes())
            nats, seconds = list(map(float, kept["nats"])), kept["seconds"]
    else:
        table = stored.cached(path.with_suffix(".parquet"), train)
        nats, seconds = table["nats"].to_pylist(), stored.about(table)["seconds"]
    return {
        "model": arm["model"],
        "seed": recipe.seed,
        "steps": recipe.steps,
        "passes": (recipe.steps or 0) * recipe.batch_size * recipe.context / len(ids),
        "nats": nats,
        "seconds": seconds,
    }
