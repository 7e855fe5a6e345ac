"""Chapter 11's figures and tables. Their captions are in ``text.md``."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.like_a_person import analysis
from tokenlaws_book.records import Record

_DISTANCE = ["distance", "distance_margin"]
_MARKED = ["marked", "human_marked"]


def closest(run: Record) -> Axes:
    rows = run["curves"].sort_values(["arm", "temperature"])
    left, right = figures.panels(2)
    figures.lines(
        rows.eval("ratio_margin = ratio_high - ratio"),
        "temperature",
        "ratio",
        "arm",
        ax=left,
        marker="o",
    )
    figures.lines(rows, "temperature", "distance", "arm", labels=False, ax=right, marker="o")
    left.axhline(1, color="grey", linestyle=":")
    right.axhline(0, color="grey", linestyle=":")
    left.set(xlabel="Temperature", ylabel="Distinct words ÷ people's")
    right.set(xlabel="Temperature", ylabel="Distance from people (bits)")
    return left


def crossings(run: Record) -> pd.DataFrame:
    return run["crossings"][["arm", "words", "temperature", "low", "high"]]


def tells(run: Record) -> pd.DataFrame:
    rows = pd.concat([analysis.nearest(run), run["controls"].drop_duplicates("text")])
    return rows[["text", "temperature", "ratio", *_DISTANCE, *_MARKED, "tells"]]


def stories(run: Record) -> pd.DataFrame:
    return analysis.stories(run)[[*_DISTANCE, *_MARKED, "tells"]]


def story_growth(run: Record) -> pd.DataFrame:
    columns = ["faulty", "types", "types_margin", "beta", "beta_margin"]
    return analysis.stories(run)[[*columns, "beta_gap", "beta_gap_margin"]]


def families(run: Record) -> Axes:
    rows = run["families"].sort_values(["replies", "family", "billions"])
    panels = figures.panels(2, sharey=True)
    for ax, (replies, own) in zip(panels, rows.groupby("replies"), strict=True):
        figures.lines(own, "billions", "beta", "family", "x", ax=ax, marker="o")
        ax.set(title=replies.capitalize(), xlabel="Parameters (billions)")
    return panels[0]
