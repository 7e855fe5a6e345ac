"""Whether a text that matches the human vocabulary at one size still does as it grows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from tokenlaws_book.chapters.what_moves_heaps import variations
from tokenlaws_book.records import Record

CLOSE, SIZES = 0.05, 4  # a match is within 5%, and lasts if it holds over three doublings


def course(curve: pd.DataFrame) -> str:
    """Judge one arm's ``ratio`` to the human vocabulary, at sizes that double.

    It ``lasts`` if the last four are within 5% of 1. If the last is further off than that, beyond
    its margin, the curves had ``one crossing`` where it was clearly on the other side before, and
    ``no match`` where it never was. Anything else is ``undecided``.
    """
    off, margin = curve.ratio.to_numpy() - 1, curve.ratio_margin.to_numpy()
    if len(off) >= SIZES and np.all(np.abs(off[-SIZES:]) <= CLOSE):
        return "lasts"
    if abs(off[-1]) - margin[-1] <= CLOSE:
        return "undecided"
    return "one crossing" if np.any(-np.sign(off[-1]) * off > margin) else "no match"


def curves(run: Record, names: Iterable[str]) -> pd.DataFrame:
    """Each arm's ``ratio`` to its originals, as far as that arm was followed."""
    return pd.concat(variations.ratios(run, [name]) for name in names)


def follow(run: Record, names: Iterable[str]) -> pd.DataFrame:
    """Each arm's last ``ratio``, and its ``course``."""
    each = curves(run, names).groupby("arm", sort=False)
    return each.last().assign(course=each[["ratio", "ratio_margin"]].apply(course))
