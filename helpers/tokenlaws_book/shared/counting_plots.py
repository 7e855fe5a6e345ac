"""Plots of repeated draws and of fitted exponents, beside the values that paper B reports."""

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


def exponents(fits: pd.DataFrame, by: str, tolerance: float) -> list[Axes]:
    """The exponent and R² against depth, from 10 merges on. Grey is within ``tolerance`` of 1."""
    axes, deep = figures.panels(2, height=3.7), fits[fits.depth >= 10]
    for column, ax in zip(("exponent", "r_squared"), axes, strict=True):
        if "draw" in fits:
            draws(deep, "depth", column, by, ax is axes[0], ax)
        else:
            figures.lines(deep, "depth", column, by, "x", ax is axes[0], ax)
    target(axes[0], 1, tolerance)
    return axes


def anchors(curves: pd.DataFrame, by: str, tolerance: float, stable: tuple[int, int]) -> list[Axes]:
    """Eq. 17's relative ``error``, ``gradient`` and implied ``mass`` against the anchor's rank.

    Grey marks errors within ``tolerance``, and the ``stable`` ranks.
    """
    axes = figures.panels(3, columns=1, height=2.1, sharex=True)
    labels = {"error": "Relative error of Eq. 17", "gradient": "d ln(Eq. 17) / d ln(rank)"}
    for ax, (column, label) in zip(axes, (labels | {"mass": "Implied mass"}).items(), strict=True):
        figures.lines(curves, "rank", column, by, "x", column == "error", ax, linewidth=1.3)
        target(ax, column == "mass", tolerance * (column == "error")).set(xlabel="", ylabel=label)
    axes[0].legend(ncols=5, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    axes[1].axvspan(*stable, color="0.9", zorder=0)
    axes[2].set_xlabel("Anchor (rank)")
    return axes
