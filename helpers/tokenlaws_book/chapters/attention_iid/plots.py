"""The figures of chapter 5."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.shared.entropy_plots import DOTS, legend_above

AXES = {"weight": "Local weight (log₁₀)", "score": "Local score less the diagonal's"}


def pooled(histograms: pd.DataFrame, moments: pd.DataFrame) -> list[Axes]:
    """The paper's Fig. 7, for weights and for raw scores, with each mean in the legend."""
    axes = figures.panels(2, height=3.4)
    for (quantity, label), ax in zip(AXES.items(), axes, strict=True):
        means, rows = (table[table.quantity == quantity] for table in (moments, histograms))
        notes = {row.depth: f": mean {row.mean:.3f}" for row in means.itertuples()}
        figures.lines(rows, "value", "share", "depth", labels=notes, ax=ax, drawstyle="steps-mid")
        ax.set(xlabel=label, ylabel="Share of local entries", ylim=(0, 1.5 * rows.share.max()))
    return axes


def heads(histograms: pd.DataFrame, matched: pd.DataFrame) -> list[Axes]:
    """A histogram for each layer and place. ``matched`` gives the heads of one quantity."""
    bins = histograms.merge(matched[["depth", "layer", "head", "quantity", "place"]])
    grid = bins.groupby(["layer", "place"])
    axes = figures.panels(grid.ngroups, bins.place.max(), height=1.15, sharex=True)
    for ((layer, place), rows), ax in zip(grid, axes, strict=True):
        figures.lines(rows, "value", "share", "depth", ax=ax, linewidth=1.2)
        ax.set(xlabel="", ylabel=f"Layer {layer}" if place == 1 else "", ylim=0)
    label = f"{AXES[bins.quantity.iloc[0]]}; the height is the share of entries"
    axes[0].figure.supxlabel(label, fontsize=10)
    return legend_above(axes)


def by_depth(moments: pd.DataFrame, even: pd.Series) -> list[Axes]:
    """The pooled mean and variance against depth, with a line for each ``model``."""
    axes = figures.panels(2, height=3.2)
    for column, ax in zip(("mean", "variance"), axes, strict=True):
        ax.axhline(even[column], color="k", linestyle=":", zorder=3, label="even attention")
        figures.lines(moments, "depth", column, "model", "x", ax=ax, marker="o")
        ax.set(ylabel=f"{column.capitalize()} of the local weights", ylim=0)
    return legend_above(axes)


def through_training(progress: pd.DataFrame, even: pd.Series) -> list[Axes]:
    """The pooled mean and variance against the text seen, with a line for each depth."""
    axes = figures.panels(2, height=3.2)
    for column, ax in zip(("mean", "variance"), axes, strict=True):
        ax.axhline(even[column], color="k", linestyle=":", label="even attention")
        figures.lines(progress, "characters", column, "depth", "x", ax=ax, **DOTS)
        ax.set(ylabel=f"{column.capitalize()} of the local weights", ylim=0)
    return legend_above(axes)


def information(real: pd.DataFrame, created: pd.DataFrame) -> list[Axes]:
    """Information between neighbours against depth, and at each lag in the real text."""
    left, right = figures.panels(2, height=3.4)
    for name, rows in (("real text", real[real.lag == 1]), ("shuffled characters", created)):
        rows = rows.assign(text=name)
        figures.lines(rows, "depth", "held_out", "text", "x", False, left, linestyle="--")
        figures.lines(rows, "depth", "corrected", "text", "x", ax=left, marker="o")
    left.set(ylabel="Information between neighbours (nats)", ylim=0)
    figures.lines(real, "lag", "held_out", "depth", "xy", False, right, linestyle="--", linewidth=1)
    figures.lines(real, "lag", "corrected", "depth", "xy", ax=right, **DOTS)
    right.set(ylabel="Mutual information (nats)", ylim=(1e-3, 4))
    return [left, right]


def sources(table: pd.DataFrame) -> list[Axes]:
    """Exact dependence against depth, per token and per character, with a line for each order."""
    axes = figures.panels(2, height=3.4)
    rows = table.assign(source=[f"order {order}" for order in table.order])
    for column, ax in zip(("per_token", "per_character"), axes, strict=True):
        figures.lines(rows, "depth", column, "source", ax=ax, **DOTS)
        ax.set_xscale("symlog", linthresh=10, linscale=0.5)
        ax.set(ylabel=f"Dependence (nats {column.replace('_', ' ')})", ylim=0, xlim=0)
    return legend_above(axes, 6)


def two_tests(moments: pd.DataFrame, real: pd.DataFrame, created: pd.DataFrame) -> list[Axes]:
    """The pooled local weight and the information between neighbours, each with its control."""
    left, right = figures.panels(2, height=3.2)
    names = {"trained": "real text", "shuffled control": "shuffled tokens"}
    weights = moments.assign(text=moments.model.map(names)).sort_values(["text", "depth"])
    figures.lines(weights, "depth", "mean", "text", "x", ax=left, marker="o")
    left.set(ylabel="Mean local weight", ylim=0, title="The paper's test")
    pairs = pd.concat([real.assign(text="real text"), created.assign(text="shuffled characters")])
    figures.lines(pairs, "depth", "corrected", "text", "x", ax=right, marker="o")
    right.set(ylabel="Mutual information (nats)", ylim=0, title="The direct test")
    return [left, right]
