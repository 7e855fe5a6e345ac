"""Chapter 10's figures and tables. Their captions are in ``text.md``."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from tokenlaws import figures
from tokenlaws_book.chapters.vocabulary_size import analysis
from tokenlaws_book.chapters.vocabulary_size.analysis import NGRAM, TRANSFORMER
from tokenlaws_book.records import Record

# Each marker has its own size, so that all three show when they pick one size.
_MARKERS = {
    "exponent nearest 1": ("s", 13),
    "highest R²": ("D", 6),
    "lowest 5-gram loss": ("o", 24),
}


def _excess(curves: pd.DataFrame, by: str | None) -> dict[str, Axes]:
    """The loss above the best size's, in a panel for each boundary rule."""
    rules = sorted(set(curves.rule), reverse=True)
    panels = dict(zip(rules, figures.panels(len(rules), sharey=True), strict=True))
    rows = curves.assign(excess=100 * curves.excess, excess_margin=100 * curves.excess_margin)
    sizes = sorted(set(rows["size"]))
    for rule, ax in panels.items():
        figures.lines(rows[rows.rule == rule], "size", "excess", by, "x", bool(by), ax, marker=".")
        ax.set(title=rule.capitalize(), xlabel="Vocabulary (entries)")
        ax.set_ylabel("Loss above the best size's (%)")
        ax.set_xticks(sizes, map(EngFormatter(sep="").format_data, sizes))
        ax.minorticks_off()
        ax.margins(0.09)
        ax.label_outer()
    return panels


def curves(run: Record) -> Axes:
    rows = analysis.curves(run["losses"])
    rows = rows[rows.corpus == run["losses"].corpus.mode()[0]]
    rows = rows[rows.text == rows.groupby("model").text.transform("max")]
    rows["case"] = rows.model + " on " + rows.text.map(EngFormatter("B", places=0).format_data)
    return next(iter(_excess(rows, "case").values()))


def picks(run: Record) -> Axes:
    chosen = analysis.choices(run["losses"]).query("model == @TRANSFORMER")
    rows = analysis.curves(run["losses"]).merge(chosen[analysis.CASE].drop_duplicates())
    panels = _excess(rows, None)
    colours = figures.colours(list(_MARKERS))
    for row in chosen[chosen.predictor.isin(_MARKERS)].itertuples():
        marker, size = _MARKERS[row.predictor]
        look = {"color": colours[row.predictor], "fillstyle": "none", "label": row.predictor}
        panels[row.rule].plot(row.pick, 100 * row.regret, marker, markersize=size, mew=2, **look)
    first = next(iter(panels.values()))
    first.legend(title="The size picked by the", markerscale=0.6, labelspacing=0.8)
    return first


def ranking(run: Record) -> pd.DataFrame | None:
    if NGRAM not in set(run["losses"].model):
        return None
    means = analysis.regrets(run["losses"])
    return means.assign(guide=analysis.guides(means).map({True: "yes", False: "no"}))


def fragility(run: Record) -> pd.DataFrame:
    losses = run["losses"]
    fewer = losses[losses["size"] < losses["size"].max()]
    table = analysis.regrets(losses)[[TRANSFORMER]]
    return table.assign(fewer=analysis.regrets(fewer)[TRANSFORMER])


def versus(run: Record) -> pd.DataFrame:
    return analysis.versus(run["losses"])[
        ["rule", "text", "size", "loss", "size_ngram", "loss_ngram"]
    ]


def best_size(run: Record) -> pd.DataFrame:
    losses = run["losses"].query("model == @NGRAM")
    cases = analysis.best(losses).merge(losses[[*analysis.TEXT, "share"]].drop_duplicates())
    return cases.pivot(index=["corpus", "rule"], columns="share", values="size")
