"""How B7, B8 and B9 are judged over the settings that the BPE paper's text leaves open.

A setting is a boundary rule, a corpus size, a length of training and a reading of the paper. It
counts only if all its models have a lower held-out loss than a 5-gram model of the same tokens. It
passes or fails if all its seeds do, and is otherwise undecided.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tokenlaws import bpe
from tokenlaws_book import claims
from tokenlaws_book.shared.transformers import tables

DEPTHS = (100, 1000, 10_000)  # the paper's
CLASSIC = bpe.LABELS["classic"]
ALL_REVIEWS = 25_000  # IMDB's train split
PASSES, FAILS, UNDECIDED = "passes", "fails", "undecided"
SETTING = ["rule", "documents", "longer"]


def _agreed(outcomes: pd.Series) -> str:
    return outcomes.iloc[0] if outcomes.nunique() == 1 else UNDECIDED


def judge(
    outcomes: pd.DataFrame, rules: Sequence[str] = (CLASSIC,), depths: Sequence[int] = DEPTHS
) -> dict[str, Any]:
    """Judge a claim from the ``outcome`` of each ``arm`` under each ``reading``.

    The claim holds under conditions if it passes in a setting that counts. Holding outright needs
    a pass in all of them, and failing needs a failure in all. Both also need the best-trained
    setting to count: the classic rule on all the reviews.

    Returns:
        The ``verdict``, the number of ``settings`` that count, how many of them ``passed`` and how
        many are ``undecided``, and the readings that are ``passing`` and ``failing`` anywhere.
    """
    models = tables.recorded_models()
    models = tables.completed(models[models.rule.isin(rules) & models.depth.isin(depths)])
    models = models.assign(longer=models.arm == tables.LONGER)
    learnt = models.groupby(SETTING).filter(lambda seeds: (seeds.loss < seeds.windowed).all())
    seeds = learnt.merge(outcomes, on="arm")
    settings = seeds.groupby([*SETTING, "reading"], as_index=False).outcome.agg(_agreed)
    passed = settings.outcome == PASSES
    failed = settings.outcome == FAILS
    decisive = ((settings.rule == CLASSIC) & (settings.documents == ALL_REVIEWS)).any()
    otherwise = claims.FAILS if decisive and failed.all() else claims.UNTESTED
    return {
        "verdict": claims.verdict(decisive and passed.all(), passed.any(), otherwise),
        "settings": len(settings),
        "passed": passed.sum(),
        "undecided": (~passed & ~failed).sum(),
        "passing": settings.reading[passed].unique(),
        "failing": settings.reading[failed].unique(),
    }
