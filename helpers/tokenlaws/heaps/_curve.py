"""The growth curve in one order of the documents, and the law fitted to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from tokenlaws import words
from tokenlaws.heaps._text import Integers, Text, units
from tokenlaws.support import progress, seeds
from tokenlaws.support.compiled import kernel
from tokenlaws.support.errors import InputError, check_integer


@dataclass(frozen=True)
class Fit:
    """Least squares of ln(types) on ln(tokens), as in Lai, Randhawa and Sheridan (2023).

    The margins are that paper's 90% bounds. They treat the points of a cumulative curve as
    independent, and are far too narrow: see :func:`estimate`.
    """

    beta: float
    alpha: float
    r: float
    beta_margin: float
    alpha_margin: float


@kernel
def _walk(ids: NDArray[np.int32], edges: Integers, order: Integers, size: int) -> Integers:
    """Tokens, types and singletons after each document of ``order``."""
    seen = np.zeros(size, np.uint8)  # 0, 1 or "more": small enough to stay in the CPU's cache
    rows = np.empty((len(order), 3), np.int64)
    tokens = types = repeated = 0
    for row, doc in enumerate(order):
        for word in ids[edges[doc] : edges[doc + 1]]:
            times = seen[np.uint32(word)]
            if times < 2:
                seen[word] = times + 1
                types += times == 0
                repeated += times == 1
        tokens += edges[doc + 1] - edges[doc]
        rows[row] = tokens, types, types - repeated
    return rows


def _curve(encoded: words.Encoded, edges: Integers, order: Integers) -> pd.DataFrame:
    rows = _walk(encoded.ids, edges, order, len(encoded.vocabulary))
    return pd.DataFrame(rows, columns=["tokens", "types", "singletons"])


def growth(corpus: Text, rule: str | None = None) -> pd.DataFrame:
    """``tokens``, ``types`` and ``singletons`` (types seen once) after each document."""
    encoded, edges = units(corpus, rule)
    return _curve(encoded, edges, np.arange(len(edges) - 1))


def _points(curve: pd.DataFrame) -> pd.DataFrame:
    """The points that have a logarithm. A curve from elsewhere often starts at the origin."""
    if not isinstance(curve, pd.DataFrame) or not {"tokens", "types"} <= set(curve):
        raise InputError("Expected a growth curve, as heaps.growth(docs) returns.")
    points = curve[["tokens", "types"]].apply(pd.to_numeric, errors="coerce").astype(float)
    if not (np.isfinite(points) & (points >= 0)).all(axis=None):
        raise InputError("A growth curve's tokens and types must be numbers, none negative.")
    points = points[(points > 0).all(axis=1)]
    if points.empty:
        raise InputError("The corpus is too small: its curve has no point above zero.")
    return points


def fit(curve: pd.DataFrame) -> Fit:
    """Fit a curve from :func:`growth`. Every point weighs the same, but one at 0 is left out."""
    curve = _points(curve)
    if (size := curve["tokens"].nunique()) < 3:
        raise InputError(
            f"The corpus is too small: its curve has {size} point(s), and a fit needs 3."
        )
    line = stats.linregress(np.log(curve["tokens"]), np.log(curve["types"]))
    alpha, t = np.exp(line.intercept), stats.t.ppf(0.95, len(curve) - 2)
    values = line.slope, alpha, line.rvalue, t * line.stderr, t * alpha * line.intercept_stderr
    return Fit(*map(float, values))


def summary(corpus: Text, rule: str | None = None) -> dict[str, float]:
    """Every column of the paper's Table 1: the fit, then the corpus's size and singletons."""
    encoded, _ = units(corpus, rule)
    curve = growth(encoded)
    sizes = {"documents": len(encoded.lengths), "mean_length": float(encoded.lengths.mean())}
    return vars(fit(curve)) | sizes | curve.iloc[-1].to_dict()


def orderings(
    corpus: Text, rounds: int = 100, seed: int = 0, rule: str | None = None
) -> pd.DataFrame:
    """The fit under each of ``rounds`` random orders of the documents."""
    check_integer("rounds", rounds, 1)
    encoded, edges = units(corpus, rule)
    draws = seeds.stream(seed, "orderings")
    orders = (draws.permutation(len(edges) - 1) for _ in progress.bar("Orders", range(rounds)))
    return pd.DataFrame([fit(_curve(encoded, edges, order)) for order in orders])


def local_slope(curve: pd.DataFrame, points: int = 40) -> pd.DataFrame:
    """The ``slope`` of ln(types) on ln(``tokens``) over the last doubling of the text."""
    curve = _points(curve)
    tokens, types = np.log2(curve["tokens"]), np.log2(curve["types"])
    start = min(max(tokens.iloc[0] + 1, tokens.iloc[-1] - 12), tokens.iloc[-1])
    ends = np.linspace(start, tokens.iloc[-1], points)
    slope = np.interp(ends, tokens, types) - np.interp(ends - 1, tokens, types)
    return pd.DataFrame({"tokens": 2**ends, "slope": slope})
