"""The sentences that say how like its reference a text is."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from tokenlaws import likeness
from tokenlaws.report._summary import listed, say
from tokenlaws.report._tables import Tables
from tokenlaws.report.arms import Arm

LABELS = {measure: label.lower() for measure, label in likeness.MEASURES.items()} | {
    "mtld": "variety along the text (MTLD)",
    "mattr": "variety within 50 words (MATTR)",
    "hdd": "variety among random words (HD-D)",
}
_REACH = {
    "crosses": "The two vocabularies would be equal at a temperature of about {row.temperature:.2f} "
    "(95% interval: {low} to {high}).",
    "touches": "No setting crosses the reference, but temperatures from {low} to {high} are within "
    "the margin of error.",
    "below": "The range tried does not reach the reference: every setting uses fewer distinct "
    "words. A higher temperature usually gives more.",
    "above": "The range tried does not reach the reference: every setting uses more distinct "
    "words. A lower temperature usually gives fewer.",
}
_SAMPLING = {
    "always": "The server's replies differ even at temperature 0, so it may ignore the temperature.",
    "unknown": "The server wrote nothing when it was checked, so it may ignore the temperature.",
}
_FATES = {
    "refused": "refused",
    "failed": "failed at the server",
    "empty": "empty",
    "reasoning": "nothing but reasoning",
    "loops": "stuck in a loop",
}


def ranking(tables: Tables) -> pd.DataFrame:
    """The rows of ``vocabulary`` with the closest first. A sweep gives only its closest setting."""
    rows = tables["vocabulary"].set_index("corpus", drop=False)
    if "closest" in tables:
        best = tables["closest"].corpus.item()
        return pd.concat([rows.loc[[best]], rows[rows.temperature.isna()]])
    return rows.sort_values("ratio", key=lambda ratio: ratio.clip(1 / ratio))


def phrases(tables: Tables, name: str, samples: bool) -> pd.DataFrame:
    """A corpus's rows of ``overused``, with the largest sure effect first.

    Without ``samples`` only single overused words are given, since a phrase may be a person's.
    """
    rows = tables["overused"].query("corpus == @name")
    if not samples:
        rows = rows.query("length == 1 and ratio > 1")
    return rows.loc[rows.ratio_low.clip(1 / rows.ratio_high).sort_values(ascending=False).index]


def differences(tables: Tables, name: str, samples: bool) -> Markup:
    """What gives one corpus away."""
    said, clear = [], tables["diversity"].query("corpus == @name and clear")
    for is_higher, rows in clear.groupby(clear.difference > 0):
        way, labels = "higher" if is_higher else "lower", listed(rows.measure.map(LABELS))
        said.append(say("It is clearly <b>{}</b> than the reference in {}.", way, labels))
    habits = phrases(tables, name, samples).query("ratio > 1")[:3]
    for row in habits.itertuples():
        habit = (
            "It writes “<bdi>{0.phrase}</bdi>” in {0.share:.1%} of its documents, and the "
            "reference does in {0.human_share:.1%}."
        )
        said.append(say(habit, row))
    return Markup(" ").join(said)


def _is_told_apart(tables: Tables, name: str) -> bool:
    clear = tables["diversity"].query("clear").corpus
    return name in clear.values or name in tables["overused"].corpus.values


def answer(tables: Tables, samples: bool) -> Iterator[Markup]:
    """Whether the text can be told from the reference, how close it comes, and what differs."""
    if "vocabulary" not in tables:
        yield say("<b>There is no closest setting:</b> none of the text could be compared.")
        return
    rows, reference = ranking(tables), listed([tables.study.texts[0].name])
    best = next(rows.itertuples())
    if "closest" in tables:
        opening = "<b>The closest setting is temperature {best.temperature:g}, and there the model "
    elif len(rows) > 1:
        opening = "<b><bdi>{best.corpus}</bdi> is closest in the size of its vocabulary, and "
    else:
        opening = "<b><bdi>{best.corpus}</bdi> "
    if _is_told_apart(tables, best.corpus):
        opening += "can be told from {reference}.</b> "
    else:
        opening += "shows no clear difference from {reference},</b> though more text might. "
    opening += (
        "In {best.words:,} words of each, it uses {best.ratio:.2f} times as many distinct words "
        "(95% interval: {best.ratio_low:.2f} to {best.ratio_high:.2f})."
    )
    said = say(opening, best=best, reference=reference)
    if "closest" in tables:
        row, tried = next(tables["closest"].itertuples()), tables["vocabulary"].temperature
        low = f"{tried.min():g} or less" if pd.isna(row.low) else f"{row.low:.2f}"
        high = f"{tried.max():g} or more" if pd.isna(row.high) else f"{row.high:.2f}"
        said += " " + say(_REACH[row.reach], row=row, low=low, high=high)
    yield said
    if what := differences(tables, best.corpus, samples):
        yield what
    for row in rows[1:].itertuples():
        yield say("<bdi>{0.corpus}</bdi> uses {0.ratio:.2f} times as many distinct words.", row)


def doubts(tables: Tables, arms: list[Arm]) -> Iterator[str]:
    """What went wrong, or may have, while the text was generated."""
    for settings in (arm.settings for arm in arms):
        yield from settings.get("warnings", ())
        yield _SAMPLING.get(settings.get("sampling", ""), "")
        if settings.get("chat_template") and not settings.get("instruction"):
            yield (
                "This is a chat model, but it was given bare opening words to continue, which is "
                "not how it is used. Give it an instruction, with --instruction."
            )
    if arms:
        total = tables["replies"].sum()
        if fates := [f"{total[kind]:,} {fate}" for kind, fate in _FATES.items() if total[kind]]:
            yield say("Of {:,} replies, we found {}.", total.replies, listed(fates))
