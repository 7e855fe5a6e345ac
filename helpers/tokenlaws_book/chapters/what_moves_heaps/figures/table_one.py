"""Which decoding made paper H's Table 1."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.what_moves_heaps import which_decoding as study
from tokenlaws_book.chapters.what_moves_heaps.figures._shared import exhibits, source
from tokenlaws_book.chapters.what_moves_heaps.growth_rows import Curve, Row, recovered
from tokenlaws_book.chapters.what_moves_heaps.variations import UNRESTRICTED
from tokenlaws_book.chapters.what_moves_heaps.which_decoding import HUMANS, MODEL
from tokenlaws_book.records import Record

_on = source(lambda run: list(study.candidates(run)))
_PAPER = "Table 1"
_COLUMNS = {"beta": "β", "alpha": "α", "r": "r", "share": "Singletons' share"}
_HEADINGS = _COLUMNS | {"arm": "Decoding", "tokens": "Words", "length": "Words a document"}
_HEADINGS |= {"types": "Distinct words"}


def _row(row: Row) -> dict[str, float]:
    return {name: getattr(row, name) for name in [*_COLUMNS, "length", "tokens"]}


def _drawn(run: Record) -> dict[str, Curve]:
    return {name: curve for name, curve in study.candidates(run).items() if name != "greedy"}


def _named(names: pd.Index | list[str]) -> str:
    *most, last = [*names] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


@exhibits.table(
    "Each decoding's own text, fitted as the paper fits it, on average over orders of the "
    "documents.",
    finding="No row looks like the paper's, but they are of far less text.",
    on=_on,
    live=False,
    headings=_HEADINGS,
)
def own_fits(run: Record) -> pd.DataFrame:
    rows = {name: _row(curve.row) for name, curve in study.candidates(run).items()}
    table = pd.DataFrame(rows | {_PAPER: _row(MODEL)}).T.rename_axis("arm")
    return table.assign(r=table.r.map("{:.4f}".format), alpha=table.alpha.map("{:.2f}".format))


@exhibits.figure(
    "The paper's four statistics as each text grows. The star is Table 1. Greedy decoding, which "
    "is far off, is left out here and in the next figure.",
    "Four plots against the number of words, with a line for each decoding and a star far right.",
    finding="Every statistic drifts with size, so fits to different amounts of text cannot be "
    "compared.",
    on=_on,
    live=False,
)
def drift(run: Record) -> list[Axes]:
    rows = pd.DataFrame(
        _row(curve.upto(size).row) | {"arm": name}
        for name, curve in _drawn(run).items()
        for size in curve.sizes[curve.sizes >= study.LEAST]
    )
    axes = figures.panels(len(_COLUMNS), height=2.4, sharex=True)
    for (column, label), ax in zip(_COLUMNS.items(), axes, strict=True):
        figures.lines(rows, "tokens", column, "arm", "x", ax is axes[0], ax)
        ax.plot(MODEL.tokens, getattr(MODEL, column), "k*", markersize=11)
        ax.set(ylabel=label, xlabel="Words" * (ax in axes[-2:]))
    axes[0].legend().remove()
    axes[0].figure.legend(loc="outside upper center", ncols=4)
    return axes


@exhibits.table(
    "The rule, tried on rows whose source we know. Each candidate gives at most a thirtieth as "
    "much text. The last two columns are the choices of simpler rules. Only unrestricted sampling "
    "has a second run, so each other true candidate is a part of its row's own text.",
    finding="The rule finds each known decoding, but it can also fit one to human text.",
    on=_on,
    live=False,
    headings={"target": "The row of", "nearest": "Nearest", "fit": "All that fit"}
    | {"as fitted": "Nearest β, as fitted", "carried up": "Nearest when carried up"},
)
def identified(run: Record) -> pd.DataFrame:
    found = study.check(run)
    found = found.rename(lambda name: f"people: {name}" if found.human[name] else name)
    return found.assign(fit=found.fit.map(_named))[["nearest", "fit", "as fitted", "carried up"]]


@exhibits.text()
def identified_said(run: Record) -> str:
    found = study.check(run)
    known, people = found[~found.human], found[found.human]
    right = {rule: (known[rule] == known.index).sum() for rule in ("nearest", "as fitted")}
    return f"""
The nearest candidate is the true one for {right["nearest"]} of the {len(known)} decodings, where
the nearest β as fitted is right for {right["as fitted"]}. But **the second half of the check
fails**: a decoding fits {people.fit.map(bool).sum()} of the {len(people)} human rows. We left the
rule as it was. So it can exclude a decoding, but a fit is no proof.
"""


@exhibits.figure(
    "Each decoding's vocabulary over that of the curve behind Table 1. Grey is the worst error of "
    "recovering a curve that we know.",
    "A line for each decoding against the number of words, and a narrowing grey band round 1.",
    finding="Nucleus 0.95 levels off on the curve behind Table 1. Temperature 0.95 passes through "
    "it, and unrestricted sampling ends far above.",
    on=_on,
    live=False,
)
def behind_table_one(run: Record) -> Axes:
    curve, tests = recovered(MODEL), study.backtests(run)
    rows = pd.DataFrame(
        {"arm": name, "tokens": tokens, "ratio": types / np.exp(curve(np.log(tokens)))}
        for name, own in _drawn(run).items()
        for tokens, types, *_ in own.points[own.sizes >= study.LEAST]
    )
    ax = figures.lines(rows, "tokens", "ratio", "arm", "x", marker=".")
    sizes = np.geomspace(rows.tokens.min(), rows.tokens.max(), 60)
    margins = np.array([study.worst(tests, MODEL.tokens / size).vocabulary for size in sizes])
    ax.fill_between(sizes, np.exp(-margins), np.exp(margins), color="0.85", zorder=0)
    ax.set_ylabel("Vocabulary / Table 1's curve")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


@exhibits.table(
    "How far each decoding is from Table 1 where its own text ends, with the margins. The "
    "singletons' share is in points.",
    finding="Nucleus 0.95 alone fits Table 1, but three other mild restrictions are possible.",
    on=_on,
    live=False,
    headings=_HEADINGS | {"vocabulary": "Vocabulary", "verdict": "Verdict"},
)
def table_one(run: Record) -> pd.DataFrame:
    found = study.judge(run).sort_values("distance")
    cells = {
        name: [
            f"{100 * change(gap):+z.0f}{unit} ± {100 * margin:.0f}"
            for gap, margin in zip(found[name], found[f"{name}_margin"], strict=True)
        ]
        for name, change, unit in (
            ("vocabulary", np.expm1, "%"),
            ("share", float, ""),
            ("length", np.expm1, "%"),
        )
    }
    return found[["tokens"]].assign(**cells, verdict=found.verdict)


@exhibits.table(
    "Each decoding carried up to the paper's 64 million words at its last slope. The margins are "
    "the worst errors of as long a step on known texts, or of the longest that we could test. "
    "The sign ×÷ gives a margin as a factor.",
    finding="Carried up, unrestricted sampling comes nearest to Table 1, but the margins are wide.",
    on=_on,
    live=False,
    digits=2,
    headings=_HEADINGS | {"types": "Distinct words, millions"},
)
def carried_up(run: Record) -> pd.DataFrame:
    far = study.carried_up(run)
    far.loc[_PAPER] = {name: getattr(MODEL, name) for name in (*_COLUMNS, "types")}

    def times(values: pd.Series, margins: pd.Series) -> pd.Series:
        spread = np.exp(margins).map("\N{NBSP}×÷\N{NBSP}{:.1f}".format, "ignore").fillna("")
        return values.map("{:.2f}".format) + spread

    cells = {"alpha": times(far.alpha, far.alpha_margin)}
    cells["types"] = times(far.types / 1e6, far.types_margin)
    return far.assign(**cells)[["beta", "beta_margin", "alpha", "share", "share_margin", "types"]]


@exhibits.text()
def table_one_said(run: Record) -> str:
    found = study.judge(run).sort_values("distance")
    fit, possible = (found.index[found.verdict == v] for v in (study.FITS, study.POSSIBLE))
    off = np.expm1(found.vocabulary)
    return f"""
Inside all three margins: **{_named(fit)}**. Possible, with other prompts: {_named(possible)}.
Unrestricted sampling has {off[UNRESTRICTED]:.0%} too many words.

That makes a best guess, and does not name the decoding. Only the vocabulary tells the nearest
apart, and the paper's other abstracts could move it. Temperatures of 0.9 and 0.95 miss on either
side, by {off["temperature 0.9"]:+.0%} and {off["temperature 0.95"]:+.0%}, so one between them might
fit as well.

As a control, the same step carries our abstracts' share of singletons up to
{study.human_share(run):.1%}, where the paper's human row has {HUMANS.share:.1%}.
"""


@exhibits.text()
def carried_up_said(run: Record) -> str:
    far, found = study.carried_up(run), study.check(run)
    known = found[~found.human]
    return f"""
Read this way, the answer is different. The only decoding with the paper's row inside all its
margins is {_named(far.index[far.inside])}. We trust this less. Its margins are far wider, and in
the check it named the true decoding for {(known["carried up"] == known.index).sum()} of
{len(known)}. It also assumes that a slope stays as it is, though those of our longest runs are
still rising, so it probably falls short. Only a run of the paper's size can settle the matter.
"""
