"""Chapter 2's numbers, from the tables of a run."""

import pandas as pd

from tokenlaws_book.records import Record
from tokenlaws_book.shared import subsets, targets

TARGETS = {"eq17": targets.Target(8.05, 0.2), "typical": targets.Target(0, targets.CLOSE)}
"""The paper's numbers for 20 Newsgroups: Eq. 17 at rank 500, and its error at middle ranks."""


def judged(run: Record) -> pd.DataFrame:
    """The fresh draws, held against each of ``TARGETS``."""
    return targets.judge(run["subset"], TARGETS)


def whole(run: Record) -> pd.DataFrame:
    """The measurements of the whole of the first corpus, by word rule."""
    return subsets.whole(run["sizes"])
