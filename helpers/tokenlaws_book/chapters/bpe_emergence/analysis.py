"""Chapter 3's numbers, from the tables of a run."""

import pandas as pd

from tokenlaws_book.records import Record
from tokenlaws_book.shared import subsets, targets

DECADES = [0, 10, 100, 1000, targets.DEPTH]
TARGETS = {
    # Table 1's vocabulary of 10,115, minus one token for each merge.
    "alphabet": targets.Target(115, 115 * targets.CLOSE),
    "exponent": targets.Target(1, targets.NEAR_ONE),
    "error": targets.Target(0, targets.CLOSE),
}


def by_decade(run: Record) -> pd.DataFrame:
    """Means over the fresh draws, with their margins, at each power of ten of merges."""
    draws = run["subset"][run["subset"].depth.isin(DECADES)]
    columns = ["exponent", "r_squared", "entropy", "eq17", "error", "mass", "middle_error"]
    return subsets.average(draws, "depth", columns)


def whole(run: Record, rule: str) -> pd.Series:
    """The measurements of the whole corpus under one boundary rule, at the paper's depth."""
    return subsets.whole(run["sizes"]).loc[rule]


def cases(run: Record) -> pd.DataFrame:
    """Means over the fresh draws for BPE and each of its controls, with their margins."""
    return subsets.average(run["schemes"], "case", ["exponent", "r_squared"])
