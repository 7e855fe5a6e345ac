"""The figures of chapter 4. Each takes the rows of one arm, with a model for each depth."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures

DOTS: dict[str, Any] = {"marker": "o", "markersize": 3}


def legend_above(axes: list[Axes], columns: int = 4) -> list[Axes]:
    """Replace the panels' own legends by one for them all."""
    entries: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= {k: v for k, v in zip(labels, handles, strict=True) if k not in entries}
        if legend := ax.get_legend():
            legend.remove()
    axes[0].figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)
    return axes


def _each(models: pd.DataFrame, table: pd.DataFrame, axes: list[Axes]) -> Iterator[Any]:
    for model, ax in zip(models.itertuples(), axes, strict=False):
        ax.set_title(figures.plain(model.depth), fontsize=10)
        yield model, table[table.depth == model.depth], ax


def learning(progress: pd.DataFrame) -> list[Axes]:
    """Held-out loss against the step, with the n-gram models' lines. It takes several arms."""
    firsts = progress.drop_duplicates("depth")
    axes = figures.panels(len(firsts), 3, height=3)
    for first, rows, ax in _each(firsts, progress[progress.step > 0], axes):
        for number, (arm, own) in enumerate(rows.groupby("arm", sort=False)):
            look = {"color": f"C{number}", "linestyle": ":" if number else "-", "label": arm}
            figures.lines(
                own, "step", "per_token", log="x", ax=ax, **look, **({} if number else DOTS)
            )
        ax.axhline(first.bigram, color="0.5", linestyle="-.", linewidth=1.2, label="bigram")
        ax.axhline(first.kneser_ney, color="k", linestyle="--", linewidth=1.2, label="5-gram")
        ax.set(xlabel="Steps", ylabel="Held-out loss (nats per token)" * (ax is axes[0]))
    return legend_above(axes, 5)


def figure_6(
    models: pd.DataFrame, histograms: pd.DataFrame, readings: Mapping[str, str]
) -> list[Axes]:
    """The spread of the predictive entropy at each depth, and last a panel of all the means."""
    axes = figures.panels(len(models) + 1, height=2.7)
    looks = {
        column: (label, f"C{n + 1}", "-") for n, (column, label) in enumerate(readings.items())
    }
    looks["predictive"] = "predictive entropy, held-out text", "C0", "--"
    looks["generated"] = "predictive entropy, generated text", "k", ":"
    reach = histograms.nats[histograms[["predictive", "eq16"]].max(axis=1) > 0.001].max()
    reach = 1.05 * max(reach, models[list(looks)].max(axis=None))
    for model, bins, ax in _each(models, histograms, axes):
        for column, mean in (("predictive", "predictive"), ("eq16", "softmax_eq16")):
            ax.fill_between(bins.nats, bins[column], step="post", alpha=0.3, color=looks[mean][1])
        for column, (_, colour, dashes) in looks.items():
            ax.axvline(getattr(model, column), color=colour, linestyle=dashes)
        ax.set(xlabel="Nats per token", ylabel="Share of positions", xlim=(0, reach), ylim=0)
    for column, (label, colour, dashes) in looks.items():
        look = {"color": colour, "linestyle": dashes, "label": label, **DOTS}
        figures.lines(models, "depth", column, log="x", ax=axes[-1], **look)
    axes[-1].set(ylabel="Nats per token", ylim=0)
    axes[-1].set_title("Combined: the means", fontsize=10)
    return legend_above(axes, 3)


def readings(progress: pd.DataFrame, x: str, titles: Mapping[str, str]) -> list[Axes]:
    """Each reading's ratio as training goes on, and the loss above the 5-gram's."""
    axes = figures.panels(len(titles) + 1, height=2.5, sharex=True)
    for (column, title), ax in zip({**titles, "above": "The loss"}.items(), axes, strict=True):
        figures.lines(progress, x, column, "depth", "x", ax=ax, **DOTS)
        ax.axhline(column != "above", color="0.4", linestyle=":")
        ax.set_title(title[0].upper() + title[1:], fontsize=10)
        ax.set_ylabel("Nats above the 5-gram" if column == "above" else "Prediction / entropy")
        ax.set_xlabel({"step": "Steps", "passes": "Passes over the text"}[x])
    return legend_above(axes)


def lengths(models: pd.DataFrame, table: pd.DataFrame) -> list[Axes]:
    """Sampled entropy against the length of the sample."""
    axes = figures.panels(len(models), 3, height=3)
    for model, rows, ax in _each(models, table, axes):
        curves = rows.melt("length", ["sampled", "sampled, corrected", "real text"])
        ax.axhline(model.unigram_entropy, color="0.4", linestyle=":", label="unigram entropy")
        ax.axhline(model.corpus_eq17_stable, color="k", linestyle="--", label="Eq. 17")
        figures.lines(curves, "length", "value", "variable", "x", ax=ax)
        ax.set(xlabel="Sample length (tokens)", ylabel="Nats per token" * (ax is axes[0]))
    return legend_above(axes, 5)


def three_entropies(models: pd.DataFrame) -> Axes:
    """Eq. 17, the unigram entropy and the predictive entropy against depth."""
    (ax,) = figures.panels(height=3.2)
    for column, label, colour, dashes in (
        ("corpus_eq17_stable", "the formula (Eq. 17)", "C1", "--"),
        ("unigram_entropy", "token counts", "k", ":"),
        ("predictive", "transformer", "C0", "-"),
    ):
        look: dict[str, Any] = {"color": colour, "linestyle": dashes, "label": label}
        figures.lines(models, "depth", column, log="x", ax=ax, marker="o", **look)
    ax.set(ylabel="Entropy (nats per token)", ylim=0)
    return ax
