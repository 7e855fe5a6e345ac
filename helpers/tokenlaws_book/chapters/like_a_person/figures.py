"""Chapter 11's figures, tables and computed passages."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import likeness
from tokenlaws_book.chapters.like_a_person import closest as study
from tokenlaws_book.chapters.like_a_person import plots
from tokenlaws_book.chapters.like_a_person.closest import CHANGES
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record

exhibits = Exhibits()
_SHOWN = 5  # phrases of each arm, in each direction
_ARM = {"arm": "model and subject"}


def _source(run: Record) -> str:
    prompts = run["curves"].documents.max()
    return f"{run.label}. Up to {prompts:,} documents were rewritten at each temperature"


def _span(low: float, high: float, form: str = ".2f") -> str:
    if np.isinf(low):
        return "unknown" if np.isinf(high) else f"up to {high:{form}}"
    return f"{low:{form}} or more" if np.isinf(high) else f"{low:{form}} to {high:{form}}"


@exhibits.figure(
    "The temperature at which each model has as many distinct words as the humans, with its 95% "
    "interval. A triangle marks one that never got there.",
    "A dot plot of temperatures, with a row for each model and a colour for each subject.",
    finding="All but one lie between 0.75 and 0.95. Base models need less heat than chat models, "
    "except on reviews.",
    on=_source,
)
def closest(run: Record) -> Axes:
    return plots.crossings(study.located(run))


@exhibits.text()
def closest_said(run: Record) -> str:
    arms = study.located(run)
    moves = study.pairs(arms).groupby("change").gap.agg(lambda gaps: gaps.abs().mean())
    hot = study.at(run["curves"], [1]).verdict.eq("not human").sum()
    return f"""
The closest temperature runs from **{arms.temperature.min():.2f}** to
**{arms.temperature.max():.2f}**. On average, a larger model moves it by {moves["size"]:.2f},
another subject by {moves["subject"]:.2f}, and training for chat by {moves["chat training"]:.2f}.
At a temperature of 1, the model's own distribution, the vocabulary is clearly over 10% off in {hot}
of the {len(arms)} cases.
"""


@exhibits.figure(
    "Each model's vocabulary as a multiple of the humans', at equal document lengths, with 95% "
    "bands. The dotted line is the humans.",
    "For each subject, a rising curve for each model, against temperature.",
    finding="The vocabulary grows with the temperature, and every arm passes through the humans.",
    on=_source,
)
def curves(run: Record) -> Axes:
    models = study.located(run).model.reset_index()
    return plots.curves(models.merge(run["curves"].dropna(subset="ratio")))


@exhibits.table(
    "Each arm's closest temperature, and its vocabulary at the nearest setting that was tried.",
    on=_source,
    digits=2,
    headings={"best": "nearest setting", "ratio": "vocabulary there", "words": "words compared"}
    | _ARM,
)
def settings(run: Record) -> pd.DataFrame:
    arms, best = study.located(run), study.at_best(run, "curves").set_index("arm")
    found = arms.temperature.where(arms.reach == "crosses").rename("closest temperature").to_frame()
    found["95% interval"] = list(map(_span, arms.low, arms.high))
    return found.join([arms.best, best[["ratio", "words"]]])


@exhibits.table(
    "Pairs of arms that differ in one thing, by what becomes of the closest temperature.",
    finding="The model's size hardly moves it. The subject and training for chat often do.",
    on=_source,
    digits=2,
    headings={"change": "what changes", "gap": "mean size of the move"},
)
def carrying(run: Record) -> pd.DataFrame | None:
    if (found := study.pairs(study.located(run))).empty:
        return None
    counts = pd.crosstab(found.change, found.verdict).reindex(
        [change for change in CHANGES if change in set(found.change)],
        columns=["carries over", "undecided", "moves"],
        fill_value=0,
    )
    return counts.join(found.gap.abs().groupby(found.change).mean())


@exhibits.text()
def carrying_said(run: Record) -> str:
    arms = study.located(run)
    return f"""
So the temperature depends on the setting, but within narrow limits. At the single temperature that
suits most, only {study.fewest_missed(run["curves"])} of the {len(arms)} arms is clearly not human.
Many of the rest are undecided, since the samples are small.
"""


@exhibits.table(
    "The second arm's closest temperature less the first's.",
    on=_source,
    live=False,
    digits=2,
    headings={"gap": "move"},
)
def every_pair(run: Record) -> pd.DataFrame:
    found = study.pairs(study.located(run)).sort_values(
        "change", key=lambda c: c.map(CHANGES.index)
    )
    spans = [_span(row.low, row.high, "z.2f") for row in found.itertuples()]
    return found[["first", "second", "gap"]].assign(
        **{"95% interval": spans}, verdict=found.verdict
    )


@exhibits.table(
    "If every arm took the same temperature: in how many is the vocabulary within "
    f"{study.TOLERANCE:.0%} of the humans'?",
    finding="At 0.8 or 0.9 few arms are clearly wrong, but no temperature suits them all.",
    on=_source,
    live=False,
    digits=1,
)
def one_for_all(run: Record) -> pd.DataFrame:
    found = study.at(run["curves"], np.arange(6, 13) / 10)
    kinds = ["human", "undecided", "not human"]
    return pd.crosstab(found.temperature, found.verdict).reindex(columns=kinds, fill_value=0)


@exhibits.table(
    f"What differs from the reference at the closest setting: the mean number of the "
    f"{len(likeness.MEASURES)} measures, and of words and phrases.",
    finding="Every model is given away, where other people on the same subject seldom are.",
    on=_source,
    digits=1,
    headings={"kind": "writer", "any": "given away"},
)
def tells(run: Record) -> pd.DataFrame:
    cases = study.given_away(run).groupby("kind", sort=False)
    table = cases[["measures", "phrases"]].mean()
    return table.assign(any=[f"{rows.caught.sum()} of {len(rows)}" for _, rows in cases])


@exhibits.text()
def tells_said(run: Record) -> str:
    stretch = study.at_best(run, "measures").query("measure == 'mtld'")
    cases = study.given_away(run).query("kind not in [@study.SAME, @study.OTHER]")
    return f"""
Much of the fault is local. By MTLD, a model's text stays varied for only
**{(stretch.value / stretch.human).median():.0%}** as long as a person's, in the median case. Its
choice of words gives it away too: the larger chat model's reviews are full of *journey* and
*weaves together*. But in {(cases.measures + cases.phrases == 1).sum()} cases the whole evidence is
one measure or one word, which chance could supply.
"""


@exhibits.table(
    "The arms in which each measure is clearly below or above the human one, at the closest "
    "setting. The last column is the median of its ratio to the human value.",
    finding="With as many words in all, the models still vary them less from one sentence to the "
    "next.",
    on=_source,
    digits=2,
)
def by_measure(run: Record) -> pd.DataFrame:
    rows = study.at_best(run, "measures").dropna(subset="value")
    sides = {"below": rows.difference < 0, "above": rows.difference > 0}
    table = pd.DataFrame(sides).mul(rows.clear, axis=0).groupby(rows.measure, sort=False).sum()
    ratios = (rows.value / rows.human.where(rows.human > 0)).groupby(rows.measure).median()
    return table.assign(ratio=ratios).rename(likeness.MEASURES)


@exhibits.table(
    f"Up to {_SHOWN} words and phrases that each arm overuses and underuses at its closest "
    "setting, the strongest evidence first.",
    on=_source,
    headings=_ARM,
)
def phrases(run: Record) -> pd.DataFrame | None:
    if "phrases" not in run.tables or (rows := run["phrases"]).empty:
        return None
    sides = {"overused": rows[rows.ratio > 1], "underused": rows[rows.ratio < 1]}
    lists = {
        side: own.groupby("arm").phrase.agg(lambda found: "; ".join(map(str, found[:_SHOWN])))
        for side, own in sides.items()
    }
    return pd.DataFrame(lists).reindex(study.located(run).index)


@exhibits.table(
    "People in the model's place: how often their vocabulary, any measure or any phrase is called "
    "different.",
    finding="Each test wrongly marks people on the same subject about as often as its 5% allows, "
    "or less. Another subject is always caught.",
    on=_source,
    headings={"ratio": "mean vocabulary ratio"},
    digits=2,
)
def controls(run: Record) -> pd.DataFrame:
    rows = run["controls"]
    called = {
        "vocabulary": (rows.ratio_low > 1) | (rows.ratio_high < 1),
        "a measure": rows.measures > 0,
        "a phrase": rows.phrases > 0,
    }
    groups = pd.DataFrame(called).assign(ratio=rows.ratio).groupby(rows.control, sort=False)
    shares = groups[list(called)].mean().map("{:.0%}".format)
    return pd.concat([groups.size().rename("draws"), groups.ratio.mean(), shares], axis=1)
