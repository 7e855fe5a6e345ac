"""Plots of loss against the size of the vocabulary."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, NullLocator

from tokenlaws import figures

_ENTRIES = "Vocabulary (entries)"
_STATISTICS = {
    "exponent": "Least-squares exponent",
    "r_squared": "R² of the log-log line",
    "renyi_efficiency": "Rényi efficiency",
    "loss": "Held-out loss (nats a byte)",
}


def _mark_sizes(axis: Any, sizes: pd.Series) -> None:
    ticks = np.unique(sizes)
    axis.set_ticks(ticks, [f"{size / 1000:g}k" if size >= 1000 else str(size) for size in ticks])
    axis.set_minor_locator(NullLocator())


def excess(curves: pd.DataFrame) -> Axes:
    """The ``excess`` loss at each ``size``: a panel for each ``rule``, a line for each ``text``."""
    rows = curves.sort_values(["text", "size"])
    rows = rows.assign(amount=rows.text.map(EngFormatter("B", places=0).format_data))
    rows[["excess", "excess_margin"]] *= 100
    rules = sorted(set(rows.rule), reverse=True)
    for ax, rule in zip(axes := figures.panels(len(rules), sharey=True), rules, strict=True):
        figures.lines(rows[rows.rule == rule], "size", "excess", "amount", "x", ax=ax, marker="o")
        ax.set(title=rule.capitalize(), xlabel=_ENTRIES, ylabel="Loss above the best size's (%)")
        ax.legend(title="Training text", loc="upper center")
        ax.label_outer()
        _mark_sizes(ax.xaxis, rows["size"])
    return axes[0]


def best(cases: pd.DataFrame) -> Axes:
    """The best ``size`` by ``text``: a panel for each ``rule``, a line for each ``corpus``."""
    rules, rows = sorted(set(cases.rule), reverse=True), cases.sort_values(["corpus", "text"])
    axes = figures.panels(len(rules), height=3.6, sharey=True)
    for ax, rule in zip(axes, rules, strict=True):
        own, look = rows[rows.rule == rule], {"marker": "o", "alpha": 0.8}
        figures.lines(own, "text", "size", "corpus", "xy", ax is axes[-1], ax, **look)
        ax.set(
            title=rule.capitalize(), xlabel="Training text (bytes)", ylabel="Best size (entries)"
        )
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.label_outer()
        _mark_sizes(ax.yaxis, rows["size"])
    return axes[0]


def statistics(case: pd.DataFrame, picks: Mapping[str, int]) -> Axes:
    """Four columns of one case against ``size``, with a ring at the size that each ``picks``."""
    axes = figures.panels(len(_STATISTICS), height=2.3, sharex=True)
    for ax, (column, label) in zip(axes, _STATISTICS.items(), strict=True):
        figures.lines(case, "size", column, log="x", labels=False, ax=ax, marker=".")
        chosen = case[case["size"] == picks[column]]
        ax.plot(chosen["size"], chosen[column], "o", color="black", fillstyle="none", markersize=11)
        ax.set(xlabel=_ENTRIES if ax in axes[-2:] else "", ylabel=label)
        ax.margins(0.1)
        _mark_sizes(ax.xaxis, case["size"])
    axes[0].axhline(1, color="0.4", linestyle=":")
    return axes[0]


def picks(curves: pd.DataFrame, chosen: pd.DataFrame) -> Axes:
    """A panel for each ``rule``: the ``excess`` loss, marked at three predictors' ``pick``."""
    rules = sorted(set(curves.rule), reverse=True)
    for ax, rule in zip(axes := figures.panels(len(rules), sharey=True), rules, strict=True):
        rows = curves[curves.rule == rule].sort_values("size")
        rows = rows.assign(excess=100 * rows.excess, excess_margin=100 * rows.excess_margin)
        figures.lines(rows, "size", "excess", None, "x", False, ax, color="0.4", marker=".")
        own, loss = chosen[chosen.rule == rule].set_index("predictor").pick, rows.set_index("size")
        for (name, colour), marker in zip(figures.colours(own.index).items(), "sDo", strict=True):
            look = {"color": colour, "fillstyle": "none", "markeredgewidth": 2, "label": name}
            size = {"s": 13, "D": 6, "o": 24}[marker]  # each shows when all pick one size
            ax.plot(own[name], loss.excess[int(own[name])], marker, markersize=size, **look)
        ax.set(title=rule.capitalize(), xlabel=_ENTRIES, ylabel="Loss above the best size's (%)")
        ax.margins(0.09)
        ax.label_outer()
        _mark_sizes(ax.xaxis, rows["size"])
    axes[0].legend(title="The size picked by the", markerscale=0.6, labelspacing=0.8)
    return axes[0]


def widths(curves: pd.DataFrame, optima: pd.DataFrame) -> Axes:
    """Both scores' excess by ``size``, a line for each ``width``. Triangles are the ``law``'s."""
    axes = figures.panels(2, sharex=True)
    rows = curves.assign(model=curves.width.map("width {}".format), loss=100 * curves.loss_excess)
    panels = {
        "loss": ("Loss a byte", "Above the best size's (%)"),
        "normalised_excess": ("Loss a token, less a unigram's", "Above the best size's (nats)"),
    }
    law = optima.groupby("width").law.first()
    for ax, (column, (title, label)) in zip(axes, panels.items(), strict=True):
        figures.lines(rows, "size", column, "model", "x", ax is axes[0], ax, marker=".")
        for line, width in zip(list(ax.lines), rows.width.unique(), strict=True):
            ax.plot(law.get(width, np.nan), 0, "^", color=line.get_color())
        ax.set(title=title, xlabel=_ENTRIES, ylabel=label)
        _mark_sizes(ax.xaxis, rows["size"])
    return axes[0]
