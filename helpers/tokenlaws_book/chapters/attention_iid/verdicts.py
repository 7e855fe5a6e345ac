"""Claims B9 and B10: whether deeper tokens are closer to independent."""

from typing import Any

import numpy as np

from tokenlaws import bpe
from tokenlaws_book import claims
from tokenlaws_book.chapters.attention_iid import analysis, every_head
from tokenlaws_book.records import Record
from tokenlaws_book.shared.transformers import judging

RULES = (judging.CLASSIC, bpe.LABELS["none"])  # those with a model at each of the paper's depths


def b9(run: Record) -> dict[str, Any]:
    """Pooled mean and variance must both fall. The claim about every head is judged apart."""
    trends = analysis.trends(run)
    trends["outcome"] = np.where(trends["mean"] & trends.variance, judging.PASSES, judging.FAILS)
    heads = every_head.count(run)
    otherwise = claims.FAILS if heads["rise"] > heads["chance"] else claims.UNTESTED
    apart = claims.verdict(heads["fall"] == heads["heads"], otherwise=otherwise)
    return judging.judge(trends, RULES) | heads | {"apart_verdict": apart}


def b10(run: Record) -> dict[str, Any]:
    """The information between neighbours must fall, in nats or as a share of a token's entropy."""
    neighbours = analysis.neighbours(run)
    passing = [
        f"{rule}, {unit}"
        for rule in RULES
        for column, unit in (("corrected", "in nats"), ("share", "as a share"))
        if analysis.falls(neighbours[neighbours.rule == rule], column)
    ]
    return {"verdict": claims.verdict(len(passing) == 2 * len(RULES), passing), "passing": passing}
