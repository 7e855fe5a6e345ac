"""Paper B's own numbers, and the rule by which a reading of its text is held against them.

The paper gives neither the size of its subsets nor how it cut them into words or pieces. A search
found settings that give its numbers. A search can find that by luck, so the settings are judged
here on fresh draws, against tolerances that were fixed before those draws were made.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from tokenlaws_book.records import Record
from tokenlaws_book.shared import subsets

DEPTH = 10_000
MIDDLE_RANKS = (100, 2000)  # where Fig. 2 is said to be stable
NEAR_ONE = 0.05  # for the exponent of any tokeniser, on any text
CLOSE = 0.1  # Eq. 17 is "sufficiently close" when it is within about 10%
MET, MISSED, UNDECIDED = "met", "missed", "undecided"
HEADINGS = {"paper": "target", "found": "our mean", "low": "lowest draw", "high": "highest draw"}


class Target(NamedTuple):
    """What a column of draws should come to."""

    label: str
    value: float
    tolerance: float


WORDS = {
    "eq17": Target("Eq. 17 at rank 500 (nats)", 8.05, 0.2),
    "typical": Target("Its typical error, ranks 100 to 2,000", 0, CLOSE),
}
TOKENS = {
    # Table 1's vocabulary of 10,115, less one token for each merge.
    "alphabet": Target("Size of the alphabet", 115, 115 * CLOSE),
    "exponent": Target("Least-squares exponent", 1, NEAR_ONE),
    "error": Target("Relative error of Eq. 17", 0, CLOSE),
}


def outcome(values: pd.Series, target: Target) -> str:
    """Met if the draws' mean is within tolerance, and missed if all of its 95% interval is out."""
    excess = abs(values.mean() - target.value) - target.tolerance
    if excess <= 0:
        return MET
    return MISSED if excess > np.nan_to_num(subsets.margin(values)) else UNDECIDED


def judge(draws: pd.DataFrame, targets: Mapping[str, Target]) -> pd.DataFrame:
    """One row for each target, under its column's name: the paper's value, ours, the outcome."""
    rows = {
        column: {
            **{"quantity": target.label, "paper": target.value, "tolerance": target.tolerance},
            **{"found": draws[column].mean(), "found_margin": subsets.margin(draws[column])},
            **{"low": draws[column].min(), "high": draws[column].max()},
            "outcome": outcome(draws[column], target),
        }
        for column, target in targets.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def by_size(sizes: pd.DataFrame, targets: Mapping[str, Target]) -> pd.DataFrame:
    """Whether each target is met, for each ``rule`` and number of ``documents``."""
    groups = sizes.groupby(["rule", "documents"], sort=False)
    return pd.DataFrame(
        {column: groups[column].agg(outcome, target) == MET for column, target in targets.items()}
    )


def deepest(draws: pd.DataFrame) -> pd.DataFrame:
    """The last row of each draw."""
    return draws.groupby("draw").tail(1)


def source(run: Record) -> str:
    """The source line of a chapter's fresh draws: their number and size, and where from."""
    corpora = {label: one["corpus"] for label, one in run.sources.items()}
    held_out = {subsets.HELD_OUT + name for name in corpora.values()}
    label = max(corpora, key=lambda label: corpora[label] in held_out)  # or else the first
    size = run.about["parameters"]["subset"]
    return f"{run.label_for(label)}, in draws of up to {size:,} documents"
