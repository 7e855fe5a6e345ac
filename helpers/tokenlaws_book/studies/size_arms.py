"""The arms of the experiment on vocabulary size: their settings, and the model of each."""

import functools
import hashlib
import json
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from os.path import expandvars
from typing import Any

import filelock

from tokenlaws import bpe, corpora, ngrams
from tokenlaws.support import cache
from tokenlaws.support.errors import InputError, as_list, check_choice, check_integer, check_number
from tokenlaws_book.studies import vocabulary_size

FORMAT = 1  # of a stored transformer's losses
_OWN = {"model": "n-gram", "order": vocabulary_size.ORDER, "model_seed": 0}
_READING = {"name": None, "split": None, "unit": "line"}
_RECIPE = ("layers", "width", "context", "dropout", "learning_rate", "matrix_rate")
Arm = Mapping[str, Any]


def settle(parameters: Mapping[str, Any]) -> dict[str, Arm]:
    """Each arm that is to run, with the chapter's parameters wherever it has none of its own."""
    arms, only = parameters["arms"], parameters["only"]
    shared = {key: parameters[key] for key in parameters.keys() - {"profile", "arms", "only"}}
    shared |= _OWN | _READING
    if not arms or not all(isinstance(changes, dict) for changes in arms.values()):
        raise InputError("arms must map each name to its changes: {'trigram': {'order': 3}}.")
    for name in only:
        check_choice("arm", name, arms)
    for changes in arms.values():
        for key in changes:
            check_choice("setting of an arm", key, sorted(shared))
        arm = shared | changes
        check_choice("model", arm["model"], ("n-gram", vocabulary_size.TRANSFORMER))
        for share in as_list("shares", arm["shares"]):
            check_number("a share", share, 1e-9, 1)
        for size in as_list("sizes", arm["sizes"]):
            check_integer("a size", size, bpe.MIN_SIZE, bpe.MAX_MERGES)
        for boundary in as_list("boundaries", arm["boundaries"]):
            check_choice("boundary", boundary, ("word", "none"))
    return {name: shared | arms[name] for name in only or arms}


def read(plan: Mapping[str, Arm], note: Callable[[Any], Any]) -> dict[str, corpora.Corpus]:
    """Each arm's corpus. One that several arms share is read, and passed to ``note``, once."""

    @functools.cache
    def load(name: str | None, corpus: Any, limit: int, seed: int, split: str, unit: str) -> Any:
        docs = corpora.load(expandvars(corpus), limit, seed, split=split, unit=unit)
        docs.name = name or docs.name
        return note(docs)

    keys = ("name", "corpus", "limit", "seed", "split", "unit")
    return {name: load(*(arm[key] for key in keys)) for name, arm in plan.items()}


def measure(
    arm: Arm, share: float, text: int, size: int, ids: Any, asked: Any, lengths: Any
) -> dict[str, Any]:
    """Train an arm's model on ``ids``, and find the ``nats`` of each held-out document.

    A transformer gets ``work`` operations for each of the ``text`` bytes, whatever the vocabulary.
    A ``share`` of the corpus gets batches smaller by its square root. Its losses are cached.
    """
    if arm["model"] != vocabulary_size.TRANSFORMER:
        losses = ngrams.kneser_ney(ids, asked, arm["order"], size)
        return {
            "model": f"{arm['order']}-gram",
            "nats": vocabulary_size.by_document(losses, lengths),
        }
    from tokenlaws.models import budget, training

    check_number("work", arm["work"], 1, 1e12)
    recipe = training.Recipe(
        **{key: arm[key] for key in _RECIPE},
        heads=max(1, arm["width"] // 64),
        batch_size=math.ceil(arm["batch_size"] * share**0.5),
        optimizer="muon",
        seed=arm["model_seed"],
    )
    recipe = budget.within(recipe, size, arm["work"] * text)
    digests = [hashlib.sha256(part).hexdigest() for part in (ids, asked, lengths)]
    path = cache.folder("sizes") / f"{cache.key(FORMAT, asdict(recipe), size, digests)}.json"
    if not path.exists():
        with cache.writing(path), filelock.FileLock(path.with_suffix(".lock")):
            if not path.exists():  # unless another process has just made it
                start = time.monotonic()
                nats = vocabulary_size.by_document(budget.losses(ids, asked, recipe, size), lengths)
                found = {"nats": nats.tolist(), "seconds": round(time.monotonic() - start, 1)}
                with cache.atomic(path) as draft:
                    draft.write_text(json.dumps(found))
    try:
        stored = json.loads(path.read_text())
    except ValueError as error:
        raise cache.damaged(path, error) from None
    passes = (recipe.steps or 0) * recipe.batch_size * recipe.context / len(ids)
    return {
        "model": arm["model"],
        "seed": recipe.seed,
        "steps": recipe.steps,
        "passes": passes,
        **stored,
    }
