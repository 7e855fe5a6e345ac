"""The arms of the experiment on vocabulary size: their settings, and the model of each."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from os.path import expandvars
from pathlib import Path
from typing import Any

import pyarrow as pa

from tokenlaws import bpe, corpora, ngrams
from tokenlaws.support import cache, stored
from tokenlaws.support.errors import InputError, as_list, check_choice, check_integer, check_number
from tokenlaws.tokenisers import size_law
from tokenlaws_book import arms
from tokenlaws_book.chapters.vocabulary_size import model_size, vocabulary_size

FORMAT = 1  # of the key of a transformer's losses. A new number would train every one again
SCALED = "scaled"  # a transformer with the budget that the published law gives it
_OWN = {"model": "n-gram", "order": vocabulary_size.ORDER, "model_seed": 0}
_TRAINING = {"steps": 400, "precision": "auto"}
_READING = {"name": None, "split": None, "unit": "line"}
_RECIPE = ("layers", "width", "context", "dropout", "learning_rate", "matrix_rate", "precision")
Arm = Mapping[str, Any]


def settle(parameters: Mapping[str, Any]) -> dict[str, Arm]:
    """Each arm that is to run, with the chapter's parameters wherever it has none of its own."""
    shared = {key: parameters[key] for key in parameters.keys() - {"profile", "arms", "only"}}
    plan = arms.settle(parameters["arms"], _OWN | _TRAINING | _READING | shared)
    for arm in plan.values():
        check_choice("model", arm["model"], ("n-gram", vocabulary_size.TRANSFORMER, SCALED))
        check_integer("steps", arm["steps"], 1, 100_000)
        for share in as_list("shares", arm["shares"]):
            check_number("a share", share, 1e-9, 1)
        for size in as_list("sizes", arm["sizes"]):
            check_integer("a size", size, bpe.MIN_SIZE, bpe.MAX_MERGES)
        for boundary in as_list("boundaries", arm["boundaries"]):
            check_choice("boundary", boundary, ("word", "none"))
    models = {(arm["model"], arm["order"]) for arm in plan.values()}
    if any(model == SCALED for model, _ in models) and ("n-gram", 1) not in models:
        raise InputError("Scaled arms need a unigram on their text too. Add an arm with order: 1.")
    return {name: plan[name] for name in arms.choose(plan, parameters["only"])}


def read(
    plan: Mapping[str, Arm], note: Callable[[Any], Any], reading: Sequence[str] = ("split", "unit")
) -> dict[str, corpora.Corpus]:
    """Each arm's corpus. One that several arms share is read, and passed to ``note``, once.

    ``reading`` names the settings of an arm that are options of ``corpora.load``.
    """
    loaded, texts = {}, {}
    for name, arm in plan.items():
        options = {key: arm[key] for key in ("limit", "seed", *reading)}
        if (key := repr([arm["name"], arm["corpus"], options])) not in loaded:
            docs = corpora.load(expandvars(arm["corpus"]), **options)
            docs.name = arm["name"] or docs.name
            loaded[key] = note(docs)
        texts[name] = loaded[key]
    return texts


def _kept(path: Path, train: Callable[[], Any]) -> dict[str, Any]:
    """The ``nats`` that ``train`` gives, and its ``seconds``. Format 1 kept them as plain JSON."""

    def make() -> pa.Table:
        start, nats = time.monotonic(), train()
        seconds = round(time.monotonic() - start, 1)
        return stored.seal(pa.table({"nats": nats}), {"seconds": seconds})

    if (older := path.with_suffix(".json")).exists():
        with stored.reading(older):
            found = json.loads(older.read_bytes())
            return {"nats": list(map(float, found["nats"])), "seconds": found["seconds"]}
    table = stored.cached(path, make)
    return {"nats": table["nats"].to_pylist(), "seconds": stored.about(table)["seconds"]}


def measure(
    arm: Arm, share: float, text: int, size: int, ids: Any, asked: Any, lengths: Any
) -> dict[str, Any]:
    """Train an arm's model on ``ids``, and find the ``nats`` of each held-out document.

    A transformer gets ``work`` operations for each of the ``text`` bytes, whatever the vocabulary.
    A ``share`` of the corpus gets batches smaller by its square root. A ``SCALED`` one gets the
    law's operations, in the batches that come nearest to its ``steps``. Their losses are cached.
    """
    if arm["model"] == "n-gram":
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
    operations = arm["work"] * text
    if arm["model"] == SCALED:
        operations = size_law.operations(model_size.blocks(arm["layers"], arm["width"]))
        windows = operations / (budget.cost(recipe, size) * recipe.context)
        recipe = replace(recipe, batch_size=max(1, round(windows / arm["steps"])))
    recipe = budget.within(recipe, size, operations)
    digests = [hashlib.sha256(part).hexdigest() for part in (ids, asked, lengths)]
    found = _kept(
        cache.folder("sizes") / f"{cache.key(FORMAT, asdict(recipe), size, digests)}.parquet",
        lambda: vocabulary_size.by_document(budget.losses(ids, asked, recipe, size), lengths),
    )
    passes = (recipe.steps or 0) * recipe.batch_size * recipe.context / len(ids)
    return {
        "model": arm["model"],
        "seed": recipe.seed,
        "steps": recipe.steps,
        "passes": passes,
        **found,
    }
