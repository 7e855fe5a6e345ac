"""Plots of a model's vocabulary against its temperature."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from tokenlaws import figures


def crossings(arms: pd.DataFrame) -> Axes:
    """A row for each ``model``, and in it each ``subject``'s ``temperature``, ``low`` to ``high``.

    An arm that does not ``reach`` the humans is a triangle, which points on towards them.
    """
    models, colours = list(arms.model.unique()), figures.colours(arms.subject.unique(), "subject")
    ax = figures.panels(height=0.9 + 0.16 * len(models) * max(len(colours), 2))[0]
    ends = arms[["temperature", "low", "high"]].to_numpy()
    left, right = ends[np.isfinite(ends)].min() - 0.08, ends[np.isfinite(ends)].max() + 0.08
    for place, (subject, colour) in enumerate(colours.items()):
        shift = (place - (len(colours) - 1) / 2) * 0.7 / len(colours)
        for arm in arms[arms.subject == subject].itertuples():
            y, marker = models.index(arm.model) + shift, {"below": ">", "above": "<"}.get(arm.reach)
            ax.plot(np.clip([arm.low, arm.high], left, right), [y, y], color=colour)
            ax.plot(arm.temperature, y, marker or "o", color=colour, markersize=5)
        ax.plot([], [], "o-", color=colour, label=figures.plain(subject))
    ax.set_yticks(range(len(models)), list(map(figures.plain, models)))
    ax.set_yticks(np.arange(len(models)) + 0.5, minor=True)
    ax.tick_params(axis="y", which="minor", length=0)
    ax.grid(axis="y", which="minor", color="0.9")
    ax.set(xlim=(left, right), ylim=(len(models) - 0.5, -0.5), xlabel="Closest temperature")
    ax.figure.legend(loc="outside upper center", ncols=4)
    return ax


def curves(rows: pd.DataFrame) -> Axes:
    """A panel for each ``subject``, with each ``model``'s ``ratio`` against ``temperature``."""
    subjects, colours = rows.groupby("subject", sort=False), figures.colours(rows.model.unique())
    *axes, key = figures.panels(len(subjects) + 1, height=2.7, sharey=True, sharex=True)
    named = {}
    for (subject, own), ax in zip(subjects, axes, strict=True):
        for _, arm in own.sort_values("temperature").groupby("arm", sort=False):
            colour = colours[model := arm.model.iloc[0]]
            (named[figures.plain(model)],) = ax.plot(arm.temperature, arm.ratio, ".-", color=colour)
            band = arm.temperature, arm.ratio_low, arm.ratio_high
            ax.fill_between(*band, color=colour, alpha=0.15, linewidth=0)
        ax.axhline(1, color="0.4", linestyle=":")
        ax.set(title=figures.plain(subject), xlabel="Temperature", yscale="log")
        ax.tick_params(labelbottom=True)
        ax.yaxis.set_minor_locator(NullLocator())
    for ax in axes[::2]:
        ax.set_ylabel("Distinct words / the humans'")
    low, high = axes[0].get_ylim()
    ticks = [tick for tick in (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3) if low <= tick <= high]
    axes[0].set_yticks(ticks, list(map(str, ticks)))
    key.legend(named.values(), named, loc="center")
    key.set_axis_off()
    return axes[0]
