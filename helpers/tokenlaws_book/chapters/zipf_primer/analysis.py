"""Chapter 1's numbers, from the tables of a run."""

import numpy as np
import pandas as pd

from tokenlaws_book.records import Record

RANGES = {"exponent": "all ranks", "middle_exponent": "ranks 10 to 1,000"}
ROUGHLY = 0.2  # the paper claims only an approximate law for words
MOST_ZIPFIAN = "20newsgroups"  # according to the paper


def settings(run: Record) -> pd.DataFrame:
    """The paper's Fig. 1(b) under each range of ranks, word rule and size that every corpus has.

    ``documents`` is infinite for the whole of each corpus. A setting is ``near`` if every corpus's
    mean exponent is within ``ROUGHLY`` of 1. It ``passes`` if, as well, ``MOST_ZIPFIAN`` is the
    nearest in four draws of five.
    """
    sizes = run["sizes"]
    is_whole = sizes.documents == sizes.groupby("corpus").documents.transform("max")
    sizes = sizes.assign(documents=np.where(is_whole, np.inf, sizes.documents))
    exponents = sizes.rename(columns=RANGES).melt(
        ["corpus", "rule", "documents", "draw"], var_name="ranks"
    )
    keys = ["ranks", "rule", "documents"]
    gaps = exponents.pivot(index=[*keys, "draw"], columns="corpus", values="value").dropna() - 1
    near = gaps.groupby(keys).mean().abs().max(axis=1) <= ROUGHLY
    share_nearest = (gaps.abs().idxmin(axis=1) == MOST_ZIPFIAN).groupby(keys).mean()
    return pd.DataFrame({"near": near, "passes": near & (share_nearest >= 0.8)})


def tally(run: Record) -> pd.DataFrame:
    """For each range of ranks, how many settings were ``tried``, are ``near`` 1, and ``passed``."""
    by_ranks = settings(run).groupby("ranks")
    return by_ranks.agg(tried=("near", "size"), near=("near", "sum"), passed=("passes", "sum"))


def below_the_line(run: Record) -> pd.Series:
    """Whether each corpus's three commonest words lie below the line through its middle ranks."""
    top = run["ranks"].query("rank <= 3").merge(run["middle_ranks"], on="corpus")
    return top["count"] < np.exp(top.intercept) / top["rank"] ** top.exponent
