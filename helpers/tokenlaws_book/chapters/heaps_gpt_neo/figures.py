"""The figures and tables of chapter 6."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.heaps_gpt_neo import analysis, long_runs, table_one
from tokenlaws_book.records import Record
from tokenlaws_book.shared import counting_plots
from tokenlaws_book.shared.heaps_paper import PUBLISHED

_FIT = ["text", "beta", "alpha", "r_squared", "tokens", "types", "singletons", "mean_length"]
_PANELS = {
    "GPT-Neo, not padded": [
        "unrestricted",
        "nucleus 0.95",
        "top-k 50",
        "temperature 0.9, top-k 50",
    ],
    "GPT-Neo, padded": long_runs.PADDED,
    "People": ["mixed subjects", "human abstracts"],
}


def growth(run: Record) -> Axes:
    left, right = figures.panels(2, height=3.3)
    figures.growth(run["curves"], run["table"], "text", log=False, ax=left)
    return figures.growth(run["curves"], run["table"], "text", log=True, ax=right)


def fits(run: Record) -> pd.DataFrame:
    return run["table"].assign(r_squared=run["table"].r ** 2)[_FIT]


def published(run: Record) -> pd.DataFrame:
    return PUBLISHED[_FIT]


def orders(run: Record) -> pd.DataFrame:
    return run["orders"][["text", "mean", "spread", "formula"]]


def drift(run: Record) -> Axes:
    return figures.lines(run["estimates"], "tokens", "beta", "text", "x", marker=".")


def bounds(run: Record) -> pd.DataFrame:
    if_r = PUBLISHED.assign(r_squared=PUBLISHED.r_squared**2)
    return PUBLISHED[["text", "alpha_bound"]].assign(
        if_r_squared=PUBLISHED.apply(table_one.alpha_bound, axis=1),
        if_r=if_r.apply(table_one.alpha_bound, axis=1),
    )


def implied(run: Record) -> pd.DataFrame:
    return table_one.implied(analysis.PAPERS_MODEL, analysis.SIZES).round(-2)


def padding(run: Record) -> Axes:
    rows = analysis.curves()
    rows["text"] = rows.arm.str.removeprefix("padded, ")  # a decoding keeps its colour
    panels = figures.panels(3, columns=3, height=4, sharey=True)
    for ax, (title, arms) in zip(panels, _PANELS.items(), strict=True):
        figures.lines(rows[rows.arm.isin(arms)], "tokens", "types_ratio", "text", "x", ax=ax)
        counting_plots.target(ax, 1, analysis.TYPES_MARGIN).set(
            title=title, ylabel="Distinct words / Table 1's"
        )
        ax.label_outer()
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=5)
    return ax


def long_texts(run: Record) -> pd.DataFrame:
    rows = analysis.curves()
    reached = {size: analysis.at_size(rows, size) for size in analysis.SIZES}
    return pd.concat(reached, names=["tokens", "arm"]).swaplevel()
