"""Plots of repeated draws, beside the value that they should come to."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures


def target(ax: Axes, value: float, tolerance: float) -> Axes:
    """A dotted line at ``value``, in a grey band of ± ``tolerance``."""
    ax.axhspan(value - tolerance, value + tolerance, color="0.9", zorder=0)
    ax.axhline(value, color="0.4", linestyle=":", linewidth=1.2, zorder=1)
    return ax


def draws(
    table: pd.DataFrame, x: str, y: str, by: str, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """A faint dot for each draw, under a line through their means. ``x`` is logarithmic."""
    faint = {"marker": ".", "markersize": 6, "linestyle": "", "alpha": 0.35}
    ax = figures.lines(table, x, y, by, "x", False, ax, **faint)
    means = table.groupby([by, x], sort=False, as_index=False)[y].mean()
    figures.lines(means, x, y, by, "x", legend, ax)
    if x == "documents":
        ax.set_xlabel("Size of the text (documents)")
    return ax
