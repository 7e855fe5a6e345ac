"""Does local attention fall with depth in every head, by more than two seeds disagree?

Head numbers mean nothing between models that were trained apart. So heads are matched by their
place in a layer, from the most local to the least. A head's *noise* is the largest gap between its
two seeds at any one depth. It *falls* if, averaged over the seeds, its mean and its variance both
drop by more than that at each step in depth. It *rises* if either gains more than that at any step.
"""

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws_book.chapters.attention_iid import analysis
from tokenlaws_book.records import Record
from tokenlaws_book.shared.transformers import tables

HEAD = ["layer", "place"]


def matched(moments: pd.DataFrame) -> pd.DataFrame:
    """One arm's local weights, with a row for each head and ``moment``, and a column by depth."""
    heads = moments[(moments.layer > 0) & (moments.quantity == "weight")].reset_index(drop=True)
    heads["place"] = heads.groupby(["depth", "layer"])["mean"].rank("first", ascending=False)
    values = heads.melt([*HEAD, "depth"], ["mean", "variance"], "moment")
    return values.pivot(index=[*HEAD, "moment"], columns="depth", values="value")


def moves(run: Record) -> pd.DataFrame:
    """The ``move`` of each head and ``moment`` in the step up to each ``depth``."""
    first = matched(tables.arm(analysis.moments(run)))
    second = matched(tables.arm(analysis.moments(run), tables.SECOND_SEED))
    noise = (first - second).abs().max(axis=1).rename("noise")
    changes = ((first + second) / 2).diff(axis=1).iloc[:, 1:]
    rows = changes.stack().to_frame("change").join(noise).reset_index()
    beyond_noise = [rows.change < -rows.noise, rows.change > rows.noise]
    return rows.assign(move=np.select(beyond_noise, ["falls", "rises"], "unclear"))


def by_luck(depths: int) -> float:
    """The chance that one step rises by more than the noise, if all values are one normal's draws.

    A step between means of two seeds has variance 1, and a gap between seeds has variance 2.
    """
    return stats.norm.expect(lambda step: stats.halfnorm.cdf(step / np.sqrt(2)) ** depths, lb=0)


def count(run: Record) -> dict[str, int]:
    """How many of the ``heads`` ``fall`` and ``rise``, and how many could rise by ``chance``.

    If depth does nothing, no more than ``chance`` heads rise, 95 times in 100. A head's chances of
    rising at its several steps are added up, which overstates them.
    """
    steps = moves(run)
    heads = steps.groupby(HEAD).move.agg(set)
    luck = min(len(steps) / len(heads) * by_luck(steps.depth.nunique() + 1), 1)
    return {
        "heads": len(heads),
        "fall": sum(own == {"falls"} for own in heads),
        "rise": sum("rises" in own for own in heads),
        "chance": int(stats.binom.ppf(0.95, len(heads), luck)),
    }
