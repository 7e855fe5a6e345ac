"""The sentences that open a report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from tokenlaws import comparison
from tokenlaws.description import ENTROPY, MIDDLE_RANKS, TYPES, Text, reaches_middle
from tokenlaws.report._measure import Results

NEAR_ONE = 0.1


def listed(names: Any, last: str = " and ") -> Markup:
    """Users' names or words, each kept in its own direction of writing."""
    parts = [Markup("<bdi>{}</bdi>").format(name) for name in names]
    return Markup(last).join(filter(None, [Markup(", ").join(parts[:-1]), *parts[-1:]]))


def _rounded(value: float, margin: float) -> str:
    """A count, to the second digit of its margin."""
    places = -max(int(np.log10(max(margin, 1))) - 1, 0)
    return f"{round(value, places):,.0f} ± {round(margin, places):,.0f}"


def _one(text: Text, tables: dict[str, pd.DataFrame]) -> Iterator[Markup]:
    found, grown = tables["statistics"].set_index("statistic"), tables["heaps"].iloc[-1]
    slope, nats = found.loc[MIDDLE_RANKS], found.value[ENTROPY]
    yield Markup("{} has <b>{:,} words, {:,} of them distinct</b>{}.").format(
        listed([text.name]),
        text.size,
        len(text.counts),
        f", in {len(text.docs):,} document{'s' * (len(text.docs) > 1)}" if text.docs else "",
    )
    verdict = "steeper than" if slope.value > 1 else "flatter than"
    verdict = "close to" if abs(slope.value - 1) <= NEAR_ONE else verdict
    judged = Markup("<b>{} the 1 of Zipf's law</b>").format(verdict)
    yield Markup(
        "Its commoner words fall off with an exponent of {:z.2f} ± {:.2f}, {}. Its entropy is "
        "{:.2f} nats a word, as if it chose among {:,.0f} equally common words."
    ).format(
        slope.value,
        max(slope.value_margin, 0.01),
        judged if reaches_middle(text) else "but it is too short to set against Zipf's 1",
        nats,
        np.exp(nats),
    )
    twice, tenfold = tables["prediction"].itertuples()
    yield Markup(
        "Its vocabulary grows with a Heaps exponent of {:z.3f} ± {:.3f}. <b>Twice as much such "
        "text should hold {} distinct words</b>, and ten times as much {}{}."
    ).format(
        grown.beta,
        grown.beta_margin,
        *(_rounded(row.types, row.types_margin) for row in (twice, tenfold)),
        "" if text.docs else ", or more if it grows by whole documents",
    )
    for row in tables.get("recommendation", pd.DataFrame()).itertuples():
        span = f" to {row.high:,}" * (row.high > row.low)
        yield Markup("For a tokeniser trained on it, try <b>{:,}{} entries</b>.").format(
            row.low, span
        )


def _gap(rows: pd.DataFrame, high: str, low: str) -> tuple[float, float]:
    gap = comparison.side_by_side(rows, low, high).loc[TYPES]
    return gap.difference, gap.difference_margin


def _ranked(names: list[str], tables: dict[str, pd.DataFrame]) -> Iterator[Markup]:
    rows = tables["comparison"][tables["comparison"].corpus.isin(names)]
    values = rows.pivot(index="corpus", columns="statistic", values="value").sort_values(TYPES)
    (low, high), among = values.index[[0, -1]], len(names) > 2
    gap, margin = _gap(rows, high, low)
    sentence = (
        "In {size:,} words, <b>{high} has the largest vocabulary and {low} the smallest</b>"
        if among
        else "In {size:,} words, <b>{high} has a larger vocabulary than {low}</b>"
    )
    if gap <= margin:
        sentence = (
            "In {size:,} words, <b>the vocabularies of {all} do not clearly differ in size</b>"
        )
    yield Markup(
        sentence + ": {most:,.0f} distinct words against {least:,.0f}, a gap of {gap}."
    ).format(
        size=rows.tokens.iloc[0],
        high=listed([high]),
        low=listed([low]),
        all=listed(names),
        most=values[TYPES][high],
        least=values[TYPES][low],
        gap=f"{gap:,.0f} ± {margin:,.0f}",
    )
    matched = tables.get("comparison_at_equal_lengths")
    if matched is not None and {high, low} <= set(matched.corpus):
        after, spread = _gap(matched, high, low)
        change = (
            "is not clear" if abs(after) <= spread else "is reversed" if after < 0 else "is clear"
        )
        yield Markup(
            "Their documents differ in length. Cut to equal lengths, in {:,} words each, that gap "
            "{}: {:+,.0f} ± {:,.0f}."
        ).format(matched.tokens.iloc[0], change, after, spread)
    yield Markup("Entropy runs from {:.2f} to {:.2f} nats a word.").format(
        values[ENTROPY].min(), values[ENTROPY].max()
    )


def _several(results: Results) -> Iterator[Markup]:
    tables = results.tables
    by_rule = tables["corpora"].groupby("rule", sort=False).corpus.agg(list)
    for names in (names for names in by_rule if len(names) > 1):
        only = [f"Of these corpora, {len(names)} share a word rule."] * (len(by_rule) > 1)
        yield Markup(" ").join([*only, *_ranked(names, tables)])
    if len(by_rule) > 1:
        sides = (Markup("{} ({})").format(listed(names), rule) for rule, names in by_rule.items())
        yield Markup(
            "<b>Corpora with different word rules are not comparable</b>, since a word is not the "
            "same thing in each: {}. No difference is given across rules."
        ).format(Markup("; ").join(sides))
    shared = tables["overlap"].shared if "overlap" in tables else pd.Series([1])
    if shared.min() < comparison.ONE_LANGUAGE:
        yield Markup(
            "{} corpora share few words, as different languages do. Their differences then reflect "
            "grammar and spelling as much as style or subject."
        ).format("The" if shared.max() < comparison.ONE_LANGUAGE else "Some of the")
    elif "distinctive" in tables and len(results.texts) <= 3:
        first = tables["distinctive"].groupby("corpus", sort=False).word.agg(lambda w: list(w[:4]))
        parts = (
            Markup("{}: <i>{}</i>").format(listed([n]), listed(w, ", ")) for n, w in first.items()
        )
        yield Markup("These words most set each apart. {}.").format(Markup(". ").join(parts))


def sentences(results: Results) -> list[Markup]:
    texts = results.texts
    found = list(_one(texts[0], results.tables) if len(texts) == 1 else _several(results))
    if results.left_out:
        found.append(Markup("Left out, with too few words: {}.").format(listed(results.left_out)))
    return found
