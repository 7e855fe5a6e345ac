"""The statistics of every depth, from the merges alone.

A merge changes three counts, so each sum over the counts is a running sum over those changes. Only
Σ ln count · ln rank depends on their order. It equals Σ (ln cₖ - ln cₖ₋₁) ln Nₖ!, where cₖ runs
over every count that ever occurs, and Nₖ types have at least that count. A change moves Nₖ only
between its two counts, so a merge costs no more here than the places that it replaced.
"""

import numpy as np
import pandas as pd

from tokenlaws import entropy
from tokenlaws.bpe._kernel import Array
from tokenlaws.support.compiled import kernel
from tokenlaws.support.counts import Floats, Integers

_ORDER = entropy.RENYI_ORDER
_CHUNK = 4096  # changes for each compiled call: Ctrl-C is noticed only between calls


def _changes(base: Integers, merges: Integers) -> tuple[Integers, Integers]:
    """The count before and after each change: one for each character, then three a merge."""
    made = len(base) + np.arange(len(merges))
    tokens = np.append(np.arange(len(base)), np.column_stack([merges[:, :2], made]))
    steps = np.append(base, merges[:, 2:] * [-1, -1, 1])
    after = pd.Series(steps).groupby(tokens).cumsum().to_numpy()
    return after - steps, after


@kernel
def _replay(
    moves: Integers, rises: Floats, log_ranks: Floats, at_least: Integers
) -> tuple[Floats, Integers]:
    """For each move from one k to another: the change in the sum, and the top and middle k."""
    crosses, levels = np.zeros(len(moves)), np.empty_like(moves)
    for i, (old, new) in enumerate(moves):
        cross = 0.0
        for k in range(old + 1, new + 1):
            cross += rises[k] * log_ranks[at_least[k]]
            at_least[k] += 1
        for k in range(new + 1, old + 1):
            at_least[k] -= 1
            cross -= rises[k] * log_ranks[at_least[k]]
        crosses[i] = cross
        for column, rank in enumerate((1, max(1, at_least[1] // 2))):
            levels[i, column] = len(at_least) - 1 - np.searchsorted(at_least[:0:-1], rank)
    return crosses, levels


def _sums(base: Integers, merges: Integers) -> list[Array]:
    before, after = _changes(base, merges)
    counts = np.unique(np.append(after, 0))
    moves = np.searchsorted(counts, np.column_stack([before, after]))
    logs, at_least = np.log(np.maximum(counts, 1)), np.zeros(len(counts), np.int64)
    rises, log_ranks = np.diff(logs, prepend=0), np.log(np.arange(1, len(after) + 1))
    parts = [
        _replay(moves[start : start + _CHUNK], rises, log_ranks, at_least)
        for start in range(0, len(moves), _CHUNK)
    ]
    crosses, levels = map(np.concatenate, zip(*parts, strict=True))
    rows = slice(len(base) - 1, None, 3)
    final = at_least[1:] - np.append(at_least[2:], 0)  # the number of types with each count

    def running(values: Array) -> Array:
        # Backwards, because the powers shrink by many orders: forwards they would cancel.
        undone = (values[moves[:, 0]] - values[moves[:, 1]])[:0:-1]
        return np.cumsum(np.append(final @ values[1:], undone))[::-1][rows]

    terms = np.sign(counts), counts, counts * logs, logs, logs**2, counts**_ORDER
    return [*map(running, terms), np.cumsum(crosses)[rows], *counts[levels[rows]].T]


def trajectory(base: Integers, merges: Integers) -> pd.DataFrame:
    """See ``Run.trajectory``."""
    types, tokens, weighted, logs, squares, powers, cross, top, middle = _sums(base, merges)
    last, flat = types - 1, top * types == tokens
    log_ranks = np.log(np.arange(1, types.max() + 1))
    ranks, rank_squares = np.cumsum(log_ranks)[last], np.cumsum(log_ranks**2)[last]
    covariance = cross - ranks * logs / types
    shannon = np.maximum(np.log(tokens) - weighted / tokens, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = np.where(types >= 3, covariance / (rank_squares - ranks**2 / types), np.nan)
        r_squared = np.where(flat, np.nan, slope * covariance / (squares - logs**2 / types))
        renyi = np.log(powers / tokens**_ORDER) / (1 - _ORDER) / np.log(types)
    share = np.maximum(1, types // 2) * middle / tokens
    return pd.DataFrame(
        {
            "depth": np.arange(len(types)),
            "types": types,
            "tokens": tokens,
            "entropy": shannon,
            "entropy_per_character": shannon * tokens / tokens[0],
            "exponent": -slope,
            "r_squared": r_squared,
            "zipf_prediction": entropy.zipf_formula(share, types),
            "renyi_efficiency": np.where(types > 1, renyi, np.nan),
        }
    )
