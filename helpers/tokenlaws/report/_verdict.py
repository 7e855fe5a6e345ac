"""The sentences that say how like its reference a text is."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from tokenlaws.report._summary import listed, say
from tokenlaws.report._tables import Tables
from tokenlaws.report.arms import Arm

_VARIETY = ("less variety within a passage", "more variety within a passage")
_WORDING = ("fewer distinct phrases", "more distinct phrases")
_IN_WORDS = {  # What a lower and a higher value of each measure mean.
    "vocabulary": ("fewer distinct words", "more distinct words"),
    "mtld": _VARIETY,
    "mattr": _VARIETY,
    "hdd": ("heavier use of its commonest words", "lighter use of its commonest words"),
    "distinct_2": _WORDING,
    "distinct_3": _WORDING,
    "repetition_within": ("less repetition in a document", "more repetition in a document"),
    "repetition_between": ("less repetition across documents", "more repetition across documents"),
    "copying": ("less copied text", "more copied text"),
}
_REACH = {
    "crosses": " The two vocabularies would be equal at a temperature of about "
    "{row.temperature:.2f} (95% interval: {low} to {high}).",
    "touches": " No setting crosses the reference, but temperatures from {low} to {high} are "
    "within the margin of error.",
    "below": " The range tried does not reach the reference: every setting uses fewer distinct "
    "words. A higher temperature usually gives more.",
    "above": " The range tried does not reach the reference: every setting uses more distinct "
    "words. A lower temperature usually gives fewer.",
}
_SAMPLING = {
    "always": "The server's replies differ even at temperature 0, so it may ignore that setting.",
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
    """What gives one corpus away, or nothing."""
    said = Markup()
    habit = "“<b>{0.phrase}</b>” (in {0.share:.1%} of its documents, against {0.human_share:.1%})"
    if len(rows := phrases(tables, name, samples).query("ratio > 1")):
        said += say("It overuses {}. ", listed(say(habit, row) for row in rows[:3].itertuples()))
    if len(rows := tables["diversity"].query("corpus == @name and clear")):
        ways = {_IN_WORDS[row.measure][row.difference > 0]: None for row in rows.itertuples()}
        said += say("It differs in {} of the 9 measures, with {}.", len(rows), listed(ways))
    return said


def answer(tables: Tables, samples: bool) -> Iterator[Markup]:
    """Whether the text can be told from the reference, how close it comes, and what differs."""
    if "vocabulary" not in tables:
        yield say("<b>There is no closest setting:</b> none of the text could be compared.")
        return
    best, *rest = ranking(tables).itertuples()
    if "closest" in tables:
        opening = "<b>The closest setting is temperature {0.temperature:g}, and there the model "
    elif rest:
        opening = "<b><bdi>{0.corpus}</bdi> is closest in the size of its vocabulary, and it "
    else:
        opening = "<b><bdi>{0.corpus}</bdi> "
    if differences(tables, best.corpus, samples=True):
        opening += "can be told from the reference.</b> "
    else:
        opening += "shows no clear difference from the reference,</b> though more text might. "
    said = say(
        opening + "In {0.words:,} words of each, it uses {0.ratio:.2f} times as many distinct "
        "words (95% interval: {0.ratio_low:.2f} to {0.ratio_high:.2f}).",
        best,
    )
    if "closest" in tables:
        row, tried = tables["closest"].iloc[0], tables["vocabulary"].temperature
        low = f"{tried.min():g} or less" if pd.isna(row.low) else f"{row.low:.2f}"
        high = f"{tried.max():g} or more" if pd.isna(row.high) else f"{row.high:.2f}"
        said += _REACH[row.reach].format(row=row, low=low, high=high)
    yield said
    if what := differences(tables, best.corpus, samples):
        yield what
    if rest:
        ratios = (f"{row.ratio:.2f} for {row.corpus}" for row in rest)
        yield say("The ratio of distinct words is {}.", listed(ratios))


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
