"""Chapter 3's figures and tables. Their captions are in text.md."""

import altair as alt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from tokenlaws import figures
from tokenlaws_book.chapters.bpe_emergence import analysis
from tokenlaws_book.chapters.bpe_emergence.experiment import SENTENCE
from tokenlaws_book.records import Record
from tokenlaws_book.shared import counting_plots, targets
from tokenlaws_book.shared.boundaries import CLASSIC

_LINE = 32  # characters on each line of the slider's sentence
_TOKEN_COLOURS = ["#A6D8F5", "#FFD38A", "#A5E3C8", "#F2BFDA"]


def reproduction(run: Record) -> Axes:
    draws = run["subset"].query("depth >= 10").assign(rule=CLASSIC)
    left, right = figures.panels(2, height=3.1)
    counting_plots.draws(draws, "depth", "exponent", "rule", False, left)
    counting_plots.target(left, 1, targets.NEAR_ONE)
    named = draws.rename(columns={"entropy": "measured", "eq17": "predicted by Eq. 17"})
    curves = named.melt("depth", ["measured", "predicted by Eq. 17"], value_name="entropy")
    return counting_plots.draws(curves, "depth", "entropy", "variable", ax=right)


def confirmation(run: Record) -> pd.DataFrame:
    table = targets.judge(targets.deepest(run["subset"]), analysis.TARGETS)
    table.insert(0, "quantity", ["Distinct characters", "Exponent", "Relative error of Eq. 17"])
    return table


def by_depth(run: Record) -> pd.DataFrame:
    return analysis.by_decade(run).filter(regex="^(exponent|r_squared|entropy|eq17)")


def sizes(run: Record) -> Axes:
    left, right = figures.panels(2, height=3.2)
    counting_plots.draws(run["sizes"], "documents", "exponent", "rule", ax=left)
    counting_plots.target(left, 1, targets.NEAR_ONE)
    counting_plots.draws(run["sizes"], "documents", "error", "rule", False, right)
    counting_plots.target(right, 0, targets.CLOSE).set_ylabel("Error of Eq. 17")
    right.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return left


def exponent(run: Record) -> Axes:
    rows = run["trajectory"].query("depth >= 10")
    left, right = figures.panels(2, height=3.2)
    figures.lines(rows, "depth", "exponent", "rule", "x", ax=left)
    counting_plots.target(left, 1, targets.NEAR_ONE)
    return figures.lines(rows, "depth", "r_squared", "rule", "x", False, right)


def schemes(run: Record) -> pd.DataFrame:
    return analysis.cases(run)


def _steps(run: Record) -> pd.DataFrame:
    """One row for each step of the slider. Its lists are spread into rows by the chart."""
    rows = []
    for step, fit in enumerate(run["fits"].itertuples()):
        points = run["ranks"][run["ranks"].depth == fit.depth]
        lengths = run["sentence"].token[run["sentence"].depth == fit.depth].str.len()
        title = f"{fit.depth:,} merges: exponent {fit.exponent:.2f}, R² {fit.r_squared:.2f}"
        ends = np.array([fit.first, fit.last], float)
        rows.append(
            {
                "step": step,
                "title": title,
                "character": list(SENTENCE),
                "place": list(range(len(SENTENCE))),
                "token": np.repeat(range(len(lengths)), lengths).tolist(),
                "rank": points["rank"].tolist(),
                "count": points["count"].tolist(),
                "ends": ends.tolist(),
                "fitted": (np.exp(fit.intercept) * ends**-fit.exponent).tolist(),
            }
        )
    return pd.DataFrame(rows)


def slider(run: Record) -> alt.VConcatChart:
    steps = _steps(run)
    last = len(steps) - 1
    control = alt.binding_range(min=0, max=last, step=1, name="More merges (step) ")
    step = alt.param(name="merge_step", value=last * 2 // 3, bind=control)
    chosen = alt.Chart(steps).transform_filter(alt.datum.step == step)

    title = chosen.mark_text(fontSize=13, fontWeight="bold").encode(text="title:N")
    cells = (
        chosen.transform_flatten(["character", "place", "token"])
        .transform_calculate(column=f"datum.place % {_LINE}", row=f"floor(datum.place / {_LINE})")
        .encode(alt.X("column:O", axis=None), alt.Y("row:O", axis=None))
    )
    colour = alt.Color("token:N", legend=None).scale(range=_TOKEN_COLOURS)
    letters = cells.mark_text(font="monospace", fontSize=15, color="black")
    sentence = cells.mark_rect().encode(colour) + letters.encode(text="character:N")

    # Fixed axes, so that the reader sees the curve move.
    largest = run["ranks"].max()
    x = alt.X("rank:Q", title="Rank").scale(type="log", domain=[1, largest["rank"]])
    y = (
        alt.Y("count:Q", title="Count")
        .scale(type="log", domain=[1, largest["count"]])
        .axis(format="~s")
    )
    dots = chosen.transform_flatten(["rank", "count"]).mark_circle(color="#0072B2", opacity=1)
    line = chosen.transform_flatten(["ends", "fitted"], as_=["rank", "count"])
    plot = dots + line.mark_line(color="#D55E00", strokeDash=[6, 4], clip=True)
    plot = plot.encode(x, y)
    return (
        alt.vconcat(
            title.properties(width=280, height=16),
            sentence.properties(width=280, height=52),
            plot.properties(width=280, height=250),
        )
        .add_params(step)
        .configure_axis(grid=False, tickCount=5)
        .configure_view(stroke=None)
    )
