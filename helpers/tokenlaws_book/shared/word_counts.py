"""Zipf's law for words: paper B's Fig. 1, and the estimators and tests that go with it."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import words, zipf

CORPORA = ("20newsgroups", "imdb", "ag_news", "sms_spam")
RULES = ("words", "letters", "whitespace", "delete_punctuation")
MIDDLE = (10, 1000)
RANGES = {"exponent": "all ranks", "middle_exponent": "ranks 10 to 1,000"}
ROUGHLY = 0.2  # the paper claims only an approximate law for words
HEADINGS = {
    **{"tokens": "words", "types": "distinct words", "mean_length": "mean length"},
    **{"xmin": "least count fitted", "tail": "words fitted", "alpha": "α", "low": "α from"},
    **{"high": "α to", "vs_exponential": "against exponential"},
    **{"vs_lognormal": "against lognormal", "eq18": "Eq. 18", "steps": "slope of the steps"},
    **{"ks": "Kolmogorov-Smirnov distance", "method": "α is fitted"},
}
TABLE_2 = pd.DataFrame(
    {
        "corpus": CORPORA,
        "paper's documents": [20_000, 50_000, 120_000, 5_574],
        "paper's mean length": [250, 230, 40, 15],
    }
)


def extent(encoded: Mapping[str, words.Encoded]) -> pd.DataFrame:
    """The documents, words and distinct words of each corpus."""
    rows = [
        (name, len(text.lengths) + text.dropped, len(text.ids), len(text.vocabulary))
        for name, text in encoded.items()
    ]
    table = pd.DataFrame(rows, columns=["corpus", "documents", "tokens", "types"])
    return table.assign(mean_length=table.tokens / table.documents)


def top(counts: Mapping[str, pd.Series], fits: pd.DataFrame) -> pd.DataFrame:
    """The counts of each corpus's three commonest words, over what its line gives them."""
    rows = [
        (fit.corpus, rank, count / np.exp(fit.intercept) * rank**fit.exponent)
        for fit in fits.itertuples()
        for rank, count in enumerate(counts[fit.corpus].head(3), start=1)
    ]
    return pd.DataFrame(rows, columns=["corpus", "rank", "over_line"])


def exponents(counts: pd.Series) -> dict[str, float]:
    """The least-squares exponent over each of ``RANGES``. Too few words give NaN."""
    enough = len(counts) >= MIDDLE[0] + 2
    spans = zip(RANGES, (None, MIDDLE), strict=True)
    return {name: zipf.fit_ols(counts, span).exponent if enough else np.nan for name, span in spans}


def settings(sizes: pd.DataFrame, favourite: str) -> pd.DataFrame:
    """Fig. 1(b) under each range of ranks, word rule and size that every corpus has.

    ``documents`` is infinite for the whole of each corpus. ``gap`` is the farthest that any
    corpus's mean exponent lies from 1, and ``nearest`` the share of draws in which ``favourite``
    is the nearest. A setting ``passes`` within ``ROUGHLY``, and in four draws of five.
    """
    whole = sizes.documents == sizes.groupby("corpus").documents.transform("max")
    keys = ["ranks", "rule", "documents"]
    rows = sizes.assign(documents=np.where(whole, np.inf, sizes.documents)).rename(columns=RANGES)
    rows = rows.melt(["corpus", *keys[1:], "draw"], list(RANGES.values()), "ranks")
    gaps = rows.pivot(index=[*keys, "draw"], columns="corpus", values="value").dropna() - 1
    gap = gaps.groupby(keys).mean().abs().max(axis=1)
    nearest = (gaps.abs().idxmin(axis=1) == favourite).groupby(keys).mean()
    passes = (gap <= ROUGHLY) & (nearest >= 0.8)
    return pd.DataFrame({"gap": gap, "nearest": nearest, "passes": passes}).reset_index()


def examine(counts: Any, rounds: int, seed: int) -> dict[str, float]:
    """A power-law fit, its bootstrap, and its normalised log-likelihood ratios to two rivals."""
    import powerlaw

    fit, test = zipf.fit_power_law(counts), zipf.bootstrap_power_law(counts, rounds, seed)
    row = {"xmin": fit.xmin, "tail": fit.tail, "alpha": fit.alpha}
    row |= {"low": test.interval[0], "high": test.interval[1], "p": test.p_value}
    with warnings.catch_warnings(action="ignore"):  # its optimiser reports each bound that it meets
        peer = powerlaw.Fit(np.asarray(counts), discrete=True, xmin=fit.xmin, verbose=False)
        for rival in ("exponential", "lognormal"):
            ratio, _ = peer.distribution_compare("power_law", rival, normalized_ratio=True)
            row[f"vs_{rival}"] = ratio
    return row
