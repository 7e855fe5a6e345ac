"""Chapter 11's figures and tables. Their captions are in ``text.md``."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.like_a_person import analysis
from tokenlaws_book.records import Record

_DISTANCE = ["distance", "distance_margin"]
_MARKED = ["marked", "human_marked"]


def closest(run: Record) -> Axes:
    rows = run["curves"].sort_values("temperature").eval("ratio_margin = ratio_high - ratio")
    left, right = figures.panels(2)
    figures.lines(rows, "temperature", "ratio", "arm", ax=left, marker="o")
    figures.lines(rows, "temperature", "distance", "arm", labels=False, ax=right, marker="o")
    left.axhline(1, color="grey", linestyle=":")
    left.set(xlabel="Temperature", ylabel="Distinct words ÷ people's")
    right.set(xlabel="Temperature", ylabel="Distance from people (bits)", ylim=0)
    return left


def crossings(run: Record) -> pd.DataFrame:
    return run["crossings"][["arm", "words", "temperature", "low", "high"]]


def tells(run: Record) -> pd.DataFrame:
    rows = pd.concat([analysis.nearest(run), run["controls"].drop_duplicates("text")])
    return rows[["text", "temperature", "ratio", *_DISTANCE, *_MARKED, "tells"]]


def stories(run: Record) -> pd.DataFrame:
    return analysis.stories(run)[[*_DISTANCE, *_MARKED, "tells"]]


def story_growth(run: Record) -> pd.DataFrame:
    return analysis.stories(run).filter(regex="faulty|types|beta")


def families(run: Record) -> Axes:
    rows = run["alpaca_eval"].query("replies == @analysis.FAIR").sort_values("billions")
    for ax, measure in zip(figures.panels(2), ["types", "beta"], strict=True):
        figures.lines(rows, "billions", measure, "family", "x", measure == "types", ax, marker="o")
        ax.set_xlabel("Parameters (billions)")
    return ax
