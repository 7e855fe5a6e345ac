"""Zipf's law and Eq. 17 along a run of BPE: paper B's Figs. 3 to 5."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws import bpe, entropy, zipf
from tokenlaws.support.errors import InputError

HEADINGS = {
    **{"rule": "boundary rule", "types": "tokens in use", "r_squared": "R²"},
    **{"head": "exponent of the head", "body": "of the body", "cliff": "of the cliff"},
    **{"near": "near 1?", "depth": "merges"},
}


def grid(deepest: int) -> list[int]:
    """Depth 0, five depths in each decade from 10 on, and the deepest."""
    rounded = (m * 10**k for k in range(1, 7) for m in (1, 2, 3, 5, 7))
    return [0, *(depth for depth in rounded if depth < deepest), deepest]


def measure(docs: Sequence[str], boundary: str, depths: Sequence[int]) -> pd.DataFrame:
    """Train BPE, and take paper B's measurements at each ``depth``, or where the pairs ran out.

    The columns are the size of the ``alphabet``, the ``types`` in use, those of ``zipf.LineFit``,
    the ``entropy``, and ``eq17`` from the stable range with its relative ``error`` and its implied
    ``mass``. ``middle_error`` is the error from the middle rank.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The pairs ran out")  # the column depth says so
        run = bpe.train(docs, max(depths), boundary)
    rows = []
    for depth in sorted({min(depth, run.depth) for depth in depths}):
        counts = run.counts(depth).to_numpy()
        measured, anchor = entropy.shannon(counts), entropy.stable_range(counts)[2]
        eq17 = entropy.zipf_prediction(counts, anchor)
        rows.append(
            {"depth": depth, "alphabet": len(run.vocabulary) - run.depth, "types": len(counts)}
            | vars(zipf.fit_ols(counts))
            | {"entropy": measured, "eq17": eq17, "error": eq17 / measured - 1}
            | {"mass": entropy.implied_mass(counts, anchor)}
            | {"middle_error": entropy.zipf_prediction(counts) / measured - 1}
        )
    return pd.DataFrame(rows)


def margins(docs: Sequence[str], merges: int, boundary: str) -> pd.DataFrame:
    """95% margins by depth, from the spread of runs on five disjoint fifths of the documents."""
    if len(docs) < 5:
        raise InputError("This needs at least five documents. Raise limit, or cut the text.")
    fifths = pd.concat(bpe.train(docs[i::5], merges, boundary).trajectory() for i in range(5))
    errors = fifths.groupby("depth")[["exponent", "entropy", "zipf_prediction"]].sem()
    return (round(stats.t.ppf(0.975, 4), 2) * errors).add_suffix("_margin")


def landmarks(path: pd.DataFrame, depths: Sequence[int]) -> dict[str, float]:
    """Where a trajectory's exponent first reaches 1, and how often its entropy is out of shape."""
    steps, coarse = path.entropy.diff().dropna(), path.loc[depths]
    slopes = (coarse.entropy.diff() / coarse.depth.diff()).dropna()
    return {
        "crossing": path.depth[path.exponent <= 1].min(),
        "falls": np.sum(steps < 0),
        "largest_fall": max(0, -steps.min()),
        "merges": len(steps),
        "grid_steps": len(slopes),
        "grid_falls": np.sum(slopes < 0),
        "grid_convex": np.sum(slopes.diff() > 0),
        "rises_per_character": np.sum(path.entropy_per_character.diff() > 0),
    }


def newest(run: bpe.Run, depths: Sequence[int]) -> pd.DataFrame:
    """The eight latest tokens at each depth, and the commonest characters at depth 0."""
    rows = [(0, token) for token in run.counts(0).index[:8]]
    rows += [(d, "".join(pair)) for d in depths for pair in run.merges[max(0, d - 8) : d]]
    return pd.DataFrame(rows, columns=["depth", "token"])


def parts(counts: pd.Series) -> Iterator[dict[str, Any]]:
    """Lines through the commonest tenth of the types, the rarest tenth, and the body between."""
    types, tenth = len(counts), max(3, len(counts) // 10)
    edges = {"head": (1, tenth), "body": (tenth, types - tenth), "cliff": (types - tenth, types)}
    for part, ranks in edges.items() if types >= 10 else ():
        yield {"part": part, **vars(zipf.fit_ols(counts, ranks))}
