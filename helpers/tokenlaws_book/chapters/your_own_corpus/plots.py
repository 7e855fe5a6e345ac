"""The path that BPE takes through a corpus, and other tokenisers beside it."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws.figures import lines, panels

MEASURES = {
    "characters_per_token": "Characters a token",
    "exponent": "Exponent",
    "renyi_efficiency": "Rényi efficiency",
}


def trajectory(path: pd.DataFrame) -> list[Axes]:
    """Each of ``MEASURES`` against the ``types`` in use."""
    axes = panels(3, columns=1, height=1.7, sharex=True)
    for (measure, label), ax in zip(MEASURES.items(), axes, strict=True):
        lines(path, "types", measure, log="x", ax=ax)
        ax.set(xlabel="Distinct tokens in use" if ax is axes[-1] else "", ylabel=label)
    axes[1].axhline(1, color="0.4", linestyle=":")
    return axes


def scores(table: pd.DataFrame, ours: str) -> list[Axes]:
    """A panel for each ``text``: the curve of the ``tokeniser`` called ``ours``, and the others."""
    axes = panels(table.text.nunique(), sharey=True)
    for (text, rows), ax in zip(table.groupby("text", sort=False), axes, strict=True):
        own, shared = rows.tokeniser == ours, ("size", "bytes_per_token", "tokeniser", "x")
        lines(rows[own], *shared, ax=ax, color="0.4")
        lines(rows[~own], *shared, ax=ax, marker="o", fillstyle="none", linestyle="")
        ax.set(title=f"{text.capitalize()} text", xlabel="Entries", ylabel="Bytes a token")
        ax.legend(loc="upper left")
    return axes
