"""Figures of several panels that compare vocabularies."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures


def one_scale(groups: Mapping[str, pd.DataFrame]) -> list[Axes]:
    """A row of panels for each group: ``beta`` and, where there is one, the ``ratio`` of types."""
    heights = [len(rows) + 0.8 for rows in groups.values()]
    shape = {"height_ratios": heights, "width_ratios": [2, 1], "sharex": "col", "sharey": "row"}
    axes = figures.panels(2 * len(groups), 2, 1.25, **shape)
    for (title, rows), left, right in zip(groups.items(), axes[::2], axes[1::2], strict=True):
        rows = rows.assign(name=rows.index, ratio=rows.get("ratio", float("nan")))
        figures.forest(rows, "beta", "name", ax=left).set_title(title, loc="left", fontsize=10)
        figures.forest(rows, "ratio", "name", ax=right).axvline(1, color="0.4", linestyle=":")
        left.set_xlabel("Heaps exponent β" * (left is axes[-2]))
        right.set_xlabel("Vocabulary ratio" * (right is axes[-1]))
    return axes


def errors(tests: pd.DataFrame) -> list[Axes]:
    """The mean ``error`` of each ``method`` on each ``text``, with a panel for each ``unit``."""
    means = tests.groupby(["unit", "half", "text", "method"], sort=False).error.mean() * 100
    means = means.reset_index().sort_values(["half", "text"], kind="stable")
    means["name"] = means.text + means.half.map({"choosing": "", "held out": " (held out)"})
    places = {name: place for place, name in enumerate(means.name.unique())}
    axes = figures.panels(2, height=1.5 + 0.24 * len(places), sharex=True, sharey=True)
    palette = figures.colours(means.method)
    for unit, ax in zip(("tokens", "documents"), axes, strict=True):
        for (method, colour), marker in zip(palette.items(), "s^vo", strict=False):
            rows = means[(means.unit == unit) & (means.method == method)]
            ax.plot(rows.error, rows.name.map(places), marker, color=colour, ms=5, label=method)
        ax.axvline(0, color="0.4", linestyle=":")
        ax.grid(axis="y", color="0.92")
        ax.set(title=f"By {unit}", xlabel="Error (%)", ylim=(len(places) - 0.4, -0.6))
    axes[0].set_yticks(range(len(places)), map(figures.plain, places))
    axes[0].figure.legend(handles=axes[0].lines[:-1], loc="outside upper center", ncols=4)
    return axes
