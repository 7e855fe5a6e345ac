"""What decoding does to a vocabulary, and whether a match with the human one lasts."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.what_moves_heaps import fair_tests, matching, variations
from tokenlaws_book.chapters.what_moves_heaps.fair_tests import HEADINGS
from tokenlaws_book.chapters.what_moves_heaps.figures._shared import (
    draw_arms,
    either,
    every,
    exhibits,
    generated,
    in_numbers,
    source,
)
from tokenlaws_book.chapters.what_moves_heaps.variations import DECODINGS
from tokenlaws_book.records import Record

_shown = either(DECODINGS, lambda run: generated(run) or every(run))
_followed = either([*DECODINGS, "other abstracts"], _shown)


def _ratios(run: Record) -> pd.DataFrame:
    """Each decoding's vocabulary over the human one, by size."""
    return variations.ratios(run, DECODINGS).pivot(index="tokens", columns="arm", values="ratio")


def _ends(run: Record) -> pd.DataFrame:
    repeats = run["arms"].set_index("arm").filter(["repetition"])
    return matching.follow(run, _followed(run)).join(repeats).sort_values("ratio", ascending=False)


@exhibits.figure(
    "Vocabulary growth (left), and Heaps' exponent at equal length (right), with 95% margins.",
    "Growth curves for each arm and the human originals, and a dot plot of their exponents.",
    finding="One model, six decodings. The human curve lies among them, with the lowest exponent.",
    on=source(_shown),
)
def six_decodings(run: Record) -> Axes:
    return draw_arms(run, _shown(run))


@exhibits.table("The same, in numbers.", on=source(_shown), headings=HEADINGS)
def decodings_table(run: Record) -> pd.DataFrame:
    return in_numbers(run, _shown(run))


@exhibits.text()
def decodings_said(run: Record) -> str:
    even = variations.compare(run, DECODINGS)
    types, beta = even.types, even.beta
    return f"""
In {even.tokens.max():,} words, the humans use {types["human"]:,.0f} distinct ones. The same model
uses **{types["unrestricted"]:,.0f}** with unrestricted sampling, **{types["top-k 50"]:,.0f}** with
top-k 50, and **{types["greedy"]:,.0f}** with greedy decoding.

The exponent hides much of this. Greedy decoding has {types["greedy"] / types["human"]:.0%} of the
human vocabulary, and yet its β is the higher: {beta["greedy"]:.3f} against {beta["human"]:.3f}.
Each of its documents loops over a few words, so its curve starts very low, and a curve that starts
low can rise steeply.
"""


@exhibits.text()
def nearest_said(run: Record) -> str:
    ratios, beta = _ratios(run), variations.compare(run, DECODINGS).beta
    distance = np.log(ratios).abs().mean()
    nearest = (beta[DECODINGS] - beta["human"]).abs().idxmin()
    richer = ratios.columns[ratios.iloc[-1] > 1 + matching.CLOSE]
    return f"""
The setting that comes closest to the human curve is **{distance.idxmin()}**, whose vocabulary is
off by {np.expm1(distance.min()):.0%} on average over the sizes drawn. The closest exponent is that
of {nearest}: {beta[nearest]:.3f} against {beta["human"]:.3f}. Of the {len(DECODINGS)} decodings,
{len(richer)} end more than {matching.CLOSE:.0%} above the human vocabulary ({", ".join(richer)}).
"""


@exhibits.figure(
    "Each vocabulary as a share of the humans', as the text grows, with its 95% band. A match that "
    "lasts is a flat line at 1.",
    "One line for each decoding, of its vocabulary over the human one against text length.",
    finding="No decoding stays with the humans. The two nearest cross them, and keep rising.",
    on=source(_shown),
)
def advice(run: Record) -> Axes:
    curves = matching.curves(run, _ends(run).index)
    ax = figures.lines(curves, "tokens", "ratio", "arm", "x", marker=".")
    ax.axhline(1, color="0.4", linestyle=":")
    ax.set_ylabel("Vocabulary / the humans'")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


@exhibits.table(
    "Where each arm ends, and at what cost in repetition.", on=source(_shown), headings=HEADINGS
)
def matches(run: Record) -> pd.DataFrame:
    return _ends(run)


@exhibits.text()
def advice_said(run: Record) -> str:
    near, top = _ratios(run)["top-k 50"], _ends(run).loc["top-k 50"]
    return f"""
Up to {near.index.max():,} words, top-k 50 stays within {(near - 1).abs().max():.1%} of the human
vocabulary. By {top.tokens:,} words it has **{top.ratio:.2f} ± {top.ratio_margin:.2f}** times as
many distinct words as the humans, and the gap is still widening.
"""


@exhibits.text()
def matches_said(run: Record) -> str:
    both, arms = ["top-k 50", "temperature 0.8"], run["arms"].set_index("arm")
    top, cool = (_ends(run).loc[name] for name in both)
    slope, repeats = fair_tests.growth(run, both).slope, arms.repetition / arms.human_repetition
    return f"""
At {top.tokens:,} words, top-k 50 has {top.ratio:.2f} ± {top.ratio_margin:.2f} times the human
vocabulary (**{top.course}**), and temperature 0.8 has {cool.ratio:.2f} ± {cool.ratio_margin:.2f}
(**{cool.course}**). Their curves end on slopes of {slope[both[0]]:.2f} and {slope[both[1]]:.2f},
and the human one on {slope["human"]:.2f}. Top-k 50 repeats {repeats[both[0]]:.1f} times as much as
the humans do, and temperature 0.8 repeats {repeats[both[1]]:.1f} times as much.
"""
