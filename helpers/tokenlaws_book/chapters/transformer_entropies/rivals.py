"""The n-gram models that a transformer has to beat, scored on the very tokens that it is.

A transformer starts each window with no context. The ``windowed`` 5-gram has the same handicap, and
``kneser_ney``, the 5-gram on unbroken text, does not.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import bpe, ngrams
from tokenlaws.support.ratios import with_margin
from tokenlaws_book.shared import lineup
from tokenlaws_book.shared.lineup import Model, Plan

PART = "windows"
FIVE_GRAMS = ["kneser_ney", "windowed"]


def losses(tokenizer: Any, known: Any, held_out: Sequence[str], context: int) -> pd.DataFrame:
    """Each rival's loss on each held-out token that a transformer predicts, by ``document``."""
    ids, lengths = bpe.encode(tokenizer, held_out)
    size = tokenizer.get_vocab_size()
    found = {
        "bigram": ngrams.kneser_ney(known, ids, 2, size),
        "kneser_ney": ngrams.kneser_ney(known, ids, 5, size),
        "windowed": ngrams.kneser_ney(known, ids, 5, size, window=context),
    }
    owners = pd.Index(np.repeat(np.arange(len(lengths)), lengths), name="document")
    return pd.DataFrame(found, owners).iloc[1 : (len(ids) - 1) // context * context + 1]


def of(model: Model) -> pd.DataFrame:
    """The :func:`losses` for one model's text."""
    run = model.run
    return losses(run.tokenizer, run.training_ids(), model.held_out, model.plan.recipe.context)


def means(model: Model, found: pd.DataFrame, parts: int = 1) -> dict[str, float]:
    """The mean of the :func:`losses`, over the whole windows of ``model.some(parts)``."""
    context, tokens = model.plan.recipe.context, np.sum(found.index < len(model.some(parts)))
    return found.iloc[: tokens // context * context].mean().to_dict()


def leads(found: pd.DataFrame, score: Any) -> dict[str, float]:
    """How far a model's loss is below each 5-gram's, with a 95% margin over paired documents."""
    own, row = score.documents, {}
    sums = found.groupby("document").sum().reindex(own.index, fill_value=0)
    for name in FIVE_GRAMS:
        ahead = with_margin((sums[name] - own.loss).to_numpy(), own.tokens.to_numpy())
        row[f"lead_over_{name}"], row[f"lead_over_{name}_margin"] = ahead
    return row


def without_training(plans: Sequence[Plan], texts: Any) -> Iterator[dict[str, Any]]:
    """The rivals of each planned model of real text, for a run whose weights are not at hand.

    ``texts`` has the training and the held-out documents by limit. ``of`` is the model's arm.
    """
    done: dict[Any, dict[str, float]] = {}
    for plan in (plan for plan in plans if not plan.shuffled):
        key = plan.limit, plan.held_out, plan.recipe.context, plan.pretrained, plan.boundary
        if (*key, plan.depth) not in done:  # seeds share their text
            done[*key, plan.depth] = _afresh(plan, *texts[plan.limit])
        yield {"arm": PART, "of": plan.arm, "depth": plan.depth} | done[*key, plan.depth]


def _afresh(plan: Plan, docs: Sequence[str], test: Sequence[str]) -> dict[str, float]:
    if plan.pretrained:
        tokenizer = lineup.fit(plan, docs, test).run.tokenizer
    else:
        tokenizer = bpe.train(docs, plan.depth, plan.boundary).to_tokenizer()
    known = bpe.encode(tokenizer, docs)[0]
    found = losses(tokenizer, known, test[: plan.held_out], plan.recipe.context)
    return {"tokens": len(known), "scored": len(found), **found.mean()}
