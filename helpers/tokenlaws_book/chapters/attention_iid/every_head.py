"""Does local attention fall with depth in every head, by more than two seeds disagree?

Heads are matched by their place in a layer. A head's *noise* is the largest gap between its two
seeds at any one depth. It *falls* if, averaged over the seeds, its mean and its variance both drop
by more than that at each step in depth. It *rises* if either gains more than that at any step.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws_book.chapters.attention_iid import local_attention
from tokenlaws_book.records import Record
from tokenlaws_book.shared import lineup

HEAD, MOMENTS = ["layer", "place"], ["mean", "variance"]


class Count(NamedTuple):
    """Numbers of heads. No more than ``chance`` rise, 95 times in 100, if depth does nothing."""

    heads: int
    fall: int
    rise: int
    chance: int


def changes(run: Record) -> pd.DataFrame:
    """For each head, ``moment`` and step up to a ``depth``: each seed's change, and the move."""
    one, two = (
        local_attention.matched(local_attention.trained(run, arm=arm))
        .melt([*HEAD, "depth"], MOMENTS, "moment")
        .pivot(index=[*HEAD, "moment"], columns="depth", values="value")
        for arm in (lineup.MAIN, lineup.REPEAT)
    )
    steps = {
        "one": one.diff(axis=1).iloc[:, 1:].stack(),
        "two": two.diff(axis=1).iloc[:, 1:].stack(),
    }
    rows = pd.DataFrame(steps).join((one - two).abs().max(axis=1).rename("noise")).reset_index()
    change = (rows.one + rows.two) / 2
    moves = np.select([change < -rows.noise, change > rows.noise], ["falls", "rises"], "unclear")
    return rows.assign(move=moves)


def by_luck(depths: int) -> float:
    """The chance that one step rises by more than the noise, if all values are one normal's draws.

    A step between means of two seeds has variance 1, and a gap between seeds has variance 2.
    """
    return stats.norm.expect(lambda step: stats.halfnorm.cdf(step / np.sqrt(2)) ** depths, lb=0)


def counted(steps: pd.DataFrame) -> Count:
    """From :func:`changes`. A head's chances of rising are added up, which overstates them."""
    moves = steps.groupby(HEAD).move.agg(set)
    fall, rise = sum(own == {"falls"} for own in moves), sum("rises" in own for own in moves)
    luck = min(len(steps) / len(moves) * by_luck(steps.depth.nunique() + 1), 1)
    return Count(len(moves), fall, rise, int(stats.binom.ppf(0.95, len(moves), luck)))
