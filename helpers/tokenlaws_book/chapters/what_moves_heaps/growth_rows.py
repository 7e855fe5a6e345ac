"""A growth curve, and the row that paper H's Table 1 would print for it: each from the other."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.interpolate import CubicSpline

from tokenlaws_book.shared.emulated import MEAN_LENGTHS, PUBLISHED

# How far a recovered curve may stray: in its third differences, a doubling apart; in the
# logarithms that a row fixes; and in r. These were chosen on human text alone.
_ROUGH, _EXACT, _R = 0.007, 1e-4, 1e-4


class Row(NamedTuple):
    """The columns of Table 1. ``length`` is the mean of a document, in words."""

    beta: float
    alpha: float
    r: float
    tokens: float
    types: float
    singletons: float
    length: float

    @property
    def share(self) -> float:
        """The singletons' share of the vocabulary."""
        return self.singletons / self.types

    def printed(self) -> Self:
        """With the four decimals that Table 1 gives."""
        return self._replace(**{k: round(getattr(self, k), 4) for k in ("beta", "alpha", "r")})


def published(place: int) -> Row:
    """A row of Table 1: 0 for the humans, and 1 for GPT-Neo 125M."""
    return Row._make([*PUBLISHED.iloc[place][list(Row._fields[:-1])], MEAN_LENGTHS[place]])


def _documents(tokens: float, length: float) -> tuple[Any, Any]:
    """ln(tokens) after some of the documents, and the share of all that each point stands for."""
    count = tokens / length
    grid = np.append(np.unique(np.geomspace(1, count, 120)[:-1].astype(int)), count)
    weights = np.diff(np.r_[0.5, (grid[1:] + grid[:-1]) / 2, count + 0.5])
    return np.log(grid * length), weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Curve:
    """A mean growth curve at the sizes of ``heaps.estimate``, for documents of mean ``length``.

    ``points`` has a row for each size: tokens, types, singletons, and the margin of the types.
    """

    points: Any
    length: float

    @classmethod
    def of(cls, estimates: pd.DataFrame, length: float) -> Self:
        columns = ["tokens", "types", "singletons", "types_margin"]
        return cls(estimates[columns].to_numpy(float), length)

    @property
    def sizes(self) -> Any:
        return self.points[:, 0]

    @cached_property
    def logs(self) -> CubicSpline:
        """ln(types) by ln(tokens). It starts where one word is one type."""
        x, y = np.log(np.vstack([[1, 1], self.points[:, :2]])).T
        return CubicSpline(x, y, bc_type=("natural", "not-a-knot"))

    @cached_property
    def slope(self) -> float:
        """The slope at its end."""
        return float(self.logs(np.log(self.sizes[-1]), 1))

    @cached_property
    def row(self) -> Row:
        """The paper's fit: least squares on the logarithms, with one point for each document."""
        x, weights = _documents(self.sizes[-1], self.length)
        y = self.logs(x)
        (spread, shared), (_, other) = np.cov(x, y, aweights=weights)
        beta = shared / spread
        fit = beta, np.exp(weights @ (y - beta * x)), shared / np.sqrt(spread * other)
        return Row._make(map(float, (*fit, *self.points[-1, :3], self.length)))

    def upto(self, tokens: float) -> Self:
        """Its sizes of at most ``tokens``."""
        return replace(self, points=self.points[self.sizes <= tokens])

    def carried(self, tokens: float) -> Self:
        """Carried up to ``tokens``, keeping its last slope and its share of singletons."""
        factors = np.geomspace(1, tokens / self.sizes[-1], 9)[1:, None]
        more = self.points[-1] * factors ** np.array([1, *[self.slope] * 3])
        return replace(self, points=np.vstack([self.points, more]))


@lru_cache(1000)
def recovered(row: Row) -> CubicSpline:
    """The smoothest curve that has this row, as ln(types) by ln(tokens).

    It starts at one word and ends on the row's vocabulary. β and α say what line it winds about,
    and r how far from that line it goes. The smoothest has the least third differences.
    """
    x, weights = _documents(row.tokens, row.length)
    knots = np.linspace(0, x[-1], int(np.log2(row.tokens)) + 1)
    unit = np.eye(len(knots))
    basis, centred = CubicSpline(knots, unit)(x), x - weights @ x
    line = np.log(row.alpha) + row.beta * knots
    # The unknowns are the curve's heights above the row's line, at the knots.
    fixed = np.array([weights @ basis, weights * centred @ basis, unit[0], unit[-1]])
    rules = np.vstack([fixed / _EXACT, np.diff(unit, 3, axis=0) / _ROUGH])
    wanted = np.zeros(len(rules))
    wanted[2:4] = (np.log([1, row.types]) - line[[0, -1]]) / _EXACT
    explained = row.beta**2 * weights @ centred**2
    squares = basis.T * weights @ basis  # the mean square of the heights, as a quadratic form

    def r(heights: Any) -> float:
        return np.sqrt(explained / (explained + heights @ squares @ heights))

    found = optimize.least_squares(
        lambda heights: np.append(rules @ heights - wanted, (r(heights) - row.r) / _R),
        np.linalg.lstsq(rules, wanted, rcond=None)[0],
        lambda heights: np.vstack([rules, -(r(heights) ** 3) / explained * squares @ heights / _R]),
        method="lm",
    )
    return CubicSpline(knots, line + found.x)
