"""The figures and tables of chapter 7."""

import altair as alt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.what_moves_heaps import analysis
from tokenlaws_book.chapters.what_moves_heaps.analysis import CONTROLS, DECODINGS
from tokenlaws_book.records import Record

_ESTIMATES = ["types", "types_margin", "beta", "beta_margin"]


def _compared(run: Record) -> list[str]:
    """The book's six decodings if the run has them, and otherwise all its arms."""
    names = list(run["arms"].arm)
    return DECODINGS if set(DECODINGS) <= set(names) else names


def six_decodings(run: Record) -> Axes:
    even = analysis.compare(run, _compared(run)).reset_index()
    curves = even[["arm"]].merge(analysis.curves(run, _compared(run)))  # in the order that they end
    left, right = figures.panels(2, height=3.6, width_ratios=[3, 2])
    figures.lines(curves[curves.tokens <= even.tokens.max()], "tokens", "types", "arm", ax=left)
    figures.forest(even, "beta", "arm", "arm", right).legend().remove()
    for ax in left, right:
        ax.locator_params(axis="x", nbins=3)
    return left


def decodings_table(run: Record) -> pd.DataFrame:
    return analysis.compare(run, _compared(run)).filter(["tokens", *_ESTIMATES, "repetition"])


def advice(run: Record) -> Axes:
    names = ["nucleus 0.95", "top-k 50", "temperature 0.8", "other abstracts"]
    rows = pd.concat(analysis.ratios(run, name) for name in names)
    ax = figures.lines(rows, "tokens", "ratio", "arm", "x", marker=".")
    ax.axhline(1, color="0.4", linestyle=":")
    ax.set_ylabel("Distinct words / the originals'")
    return ax


def human_sets(run: Record) -> pd.DataFrame:
    return analysis.human_sets(run)[["tokens", "beta", "beta_margin", "steady", "near", "spaced"]]


def controls(run: Record) -> pd.DataFrame:
    rows = analysis.growth(run, DECODINGS + CONTROLS).drop("human")
    return rows[["r", "extra_fall", "follows"]]


def faster(run: Record) -> pd.DataFrame:
    return analysis.growth(run, DECODINGS + CONTROLS)[[*_ESTIMATES, "steeper"]]


def causes(run: Record) -> pd.DataFrame:
    rows = analysis.causes(run, DECODINGS + analysis.MORE_DECODINGS + CONTROLS)
    return rows[["tokens", "ratio", "once", "share", "share_margin", "result"]]


def model_sizes(run: Record) -> pd.DataFrame:
    return analysis.model_sizes(run)[_ESTIMATES]


def other_choices(run: Record) -> pd.DataFrame:
    names = [
        "unrestricted",
        "unrestricted, int16",
        "cleaned prompt",
        "20-word prompt",
        "pythia-70m",
        "pythia-70m, float32",
        "SmolLM2",
        "SmolLM2-Instruct",
    ]
    return analysis.compare(run, names).loc[[*names, "human"], _ESTIMATES]


def entropy_line(run: Record) -> Axes:
    rows = analysis.by_entropy(run).dropna(subset="types")
    (ax,) = figures.panels(height=4.4)
    ax.plot(rows.entropy, rows.predicted, "--", color="0.5")
    kinds = np.select(
        [rows.index.isin(analysis.TEMPERATURES), rows.index.isin(analysis.OTHER_MODELS)],
        ["GPT-Neo, five temperatures", "other models"],
        "GPT-Neo, other rules",
    )
    for (kind, own), marker in zip(rows.groupby(kinds), "Dos", strict=False):
        ax.errorbar(own.entropy, own.types, own.types_margin, fmt=marker, label=kind)
    for name, row in rows.drop(analysis.TEMPERATURES[1:]).iterrows():
        side = "right" if name.startswith("nucleus") else "left"  # clear of the curve
        ax.text(row.entropy, row.types, f"   {name}   ", ha=side, va="center", size=8)
    ax.set(
        xlabel="Mean entropy of the next token (nats)",
        ylabel=f"Distinct words in {analysis.ENTROPY_SIZE:,}",
    )
    ax.legend()
    return ax


def predictions(run: Record) -> pd.DataFrame:
    rows = analysis.by_entropy(run).drop(analysis.TEMPERATURES)
    return rows[["entropy", "predicted", "baseline", "types", "types_margin", "error"]]


def decoding_controls(run: Record) -> alt.VConcatChart:
    line = analysis.vocabulary_line(analysis.by_entropy(run), "entropy")
    rows = run["grid"].drop(columns=["arm", "min_p"])
    rows["words"] = np.exp(line(rows.entropy)).round(-2)
    rows["sample"] = (
        rows["sample"].str.rstrip("\ufffd").str.split().str.join(" ").str.wrap(44).str.split("\n")
    )
    chart = alt.Chart(rows.round(4), width=230)
    for name, start in {"temperature": 1, "top_k": 0, "top_p": 1}.items():
        values = sorted(set(rows[name]))
        labels = [f"{value:g}" if value else "off" for value in values]
        buttons = alt.binding_radio(
            options=values, labels=labels, name=name.replace("_", "-") + " "
        )
        chosen = alt.param(f"chosen_{name}", value=start, bind=buttons)
        chart = chart.add_params(chosen).transform_filter(alt.datum[name] == chosen)
    tokens = chart.mark_bar().encode(
        alt.X("probability", title="Probability of the next token").scale(domain=[0, 1]),
        alt.Y("token", sort=None, title=None),
    )
    first = chart.transform_sample(1)
    sample = first.mark_text(align="left", baseline="top", x=-50, y=0).encode(text="sample:N")
    vocabulary = first.mark_bar(color="#D55E00").encode(
        alt.X("words", title="Predicted distinct words in 64,000")
        .scale(domainMax=rows.words.max())
        .axis(tickCount=3)
    )
    return alt.vconcat(tokens, sample.properties(height=70, title="A sample"), vocabulary)
