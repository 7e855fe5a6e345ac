"""The rule by which our measurements are held against the numbers in the BPE paper.

The paper gives neither the size of its subsets nor how it cut them into words or tokens. A search
found settings that give its numbers. A search can find that by luck, so the settings are judged
on fresh draws, against tolerances that were fixed before those draws were made.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from tokenlaws_book import claims
from tokenlaws_book.shared import subsets

DEPTH = 10_000  # the paper's largest number of merges
NEAR_ONE = 0.05  # for the exponent of any tokeniser, on any text
CLOSE = 0.1  # Eq. 17 is "sufficiently close" when it is within about 10%
MET, MISSED, UNDECIDED = "met", "missed", "undecided"


class Target(NamedTuple):
    """What the mean of a column of draws should come to."""

    value: float
    tolerance: float


def outcome(values: pd.Series, target: Target) -> str:
    """Met if the draws' mean is within tolerance, and missed if all of its 95% interval is out."""
    excess = abs(values.mean() - target.value) - target.tolerance
    if excess <= 0:
        return MET
    return MISSED if excess > np.nan_to_num(subsets.margin(values)) else UNDECIDED


def judge(draws: pd.DataFrame, targets: Mapping[str, Target]) -> pd.DataFrame:
    """For each column that has a target: the paper's value, our mean, and the ``outcome``."""
    rows = {
        column: {
            "paper": target.value,
            "tolerance": target.tolerance,
            "ours": draws[column].mean(),
            "ours_margin": subsets.margin(draws[column]),
            "outcome": outcome(draws[column], target),
        }
        for column, target in targets.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def met_by_size(sizes: pd.DataFrame, column: str, target: Target) -> pd.Series:
    """Whether a column meets its target, for each ``rule`` and number of ``documents``."""
    return sizes.groupby(["rule", "documents"])[column].agg(outcome, target) == MET


def verdict(outcomes: set[str], everywhere: bool) -> str:
    """From the outcomes on fresh draws, and whether every rule and size meets the target too."""
    if MISSED in outcomes:
        return claims.FAILS
    met = outcomes == {MET}
    return claims.verdict(met and everywhere, met, claims.UNTESTED)


def deepest(draws: pd.DataFrame) -> pd.DataFrame:
    """The last row of each draw."""
    return draws.groupby("draw").tail(1)
