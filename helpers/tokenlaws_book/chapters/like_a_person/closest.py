"""Does the temperature that makes a model's vocabulary human carry over to another setting?

``carries_over`` and ``human_like`` were fixed before any text was generated. Every interval is
of 95%.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import likeness
from tokenlaws.support import seeds
from tokenlaws_book.records import Record

STEP = 0.1  # temperatures this close are one setting: people choose them in tenths
TOLERANCE = 0.1  # a vocabulary within this share of the humans' counts as theirs
SAME, OTHER = "people, same subject", "people, another subject"
CHANGES = ("subject", "size", "chat training")
_TUNING = {"base", "chat"}  # kinds of arm. A chat model's name starts with its base model's


def long_enough(docs: Sequence[str], shortest: int) -> list[str]:
    """The documents with at least ``shortest`` words between spaces."""
    return [doc for doc in docs if len(doc.split()) >= shortest]


def carries_over(low: float, high: float) -> str:
    """Judge the interval of the difference between two closest temperatures."""
    if low >= -STEP and high <= STEP:
        return "carries over"
    return "moves" if low > 0 or high < 0 else "undecided"


def human_like(low: float, high: float) -> str:
    """Judge the interval of a model's vocabulary, as a multiple of the humans'."""
    if low >= 1 - TOLERANCE and high <= 1 + TOLERANCE:
        return "human"
    return "not human" if low > 1 + TOLERANCE or high < 1 - TOLERANCE else "undecided"


def stand_ins(
    text: Sequence[str], prompts: Sequence[str], pool: Sequence[str], seed: int, name: str
) -> tuple[list[str], set[str]]:
    """Each prompt, continued by a random one of ``pool`` to the length of ``text``; those used."""
    drawn = [pool[i] for i in seeds.stream(seed, name).permutation(len(pool))[: len(text)]]
    made = [
        " ".join([prompt, *doc.split()[len(prompt.split()) : len(written.split())]])
        for written, prompt, doc in zip(text, prompts, drawn, strict=True)
    ]
    return made, set(drawn)


def tells(text: list[str], human: list[str], prompts: list[str], seed: int) -> dict[str, Any]:
    """A text's vocabulary ``ratio``, and how many ``measures`` and ``phrases`` give it away."""
    row = likeness.closest({0: text}, human, prompts=prompts, seed=seed).curve.iloc[0]
    return {
        **row[["ratio", "ratio_low", "ratio_high"]],
        "measures": likeness.measures({"": text}, human, prompts=prompts, seed=seed).clear.sum(),
        "phrases": len(likeness.overused(text, human, prompts=prompts, seed=seed)),
    }


def located(run: Record) -> pd.DataFrame:
    """The arms by model and subject, with every interval's ends, which may be infinite.

    An arm that never reaches the humans stands at the last setting on its way to them.
    """
    rows = run["arms"].set_index("arm").astype(dict.fromkeys(["temperature", "low", "high"], float))
    rows = rows.sort_values(["model", "subject"])
    tried = run["curves"].dropna(subset="ratio").groupby("arm").temperature
    low = rows.low.mask(rows.reach == "below", tried.max())
    high = rows.high.mask(rows.reach == "above", tried.min())
    edge = low.where(rows.reach == "below", high.where(rows.reach == "above", rows.best))
    at = rows.temperature.fillna(edge)
    return rows.assign(temperature=at, low=low.fillna(-np.inf), high=high.fillna(np.inf))


def _change(a: Any, b: Any) -> str | None:
    """The one thing in which two arms differ, if they differ in one."""
    if a.subject != b.subject:
        return "subject" if (a.model, a.kind) == (b.model, b.kind) else None
    if a.kind == b.kind:
        return "size" if a.model != b.model else None
    tuned = a.model.startswith(b.model) or b.model.startswith(a.model)
    return "chat training" if tuned and {a.kind, b.kind} == _TUNING else None


def pairs(arms: pd.DataFrame) -> pd.DataFrame:
    """The ``second`` arm's closest temperature less the ``first``'s, where one thing changes.

    The two intervals' half-widths are added in squares, each on its own side.
    """
    rows = []
    for a, b in combinations(arms.itertuples(), 2):
        if change := _change(a, b):
            gap = b.temperature - a.temperature
            low = gap - np.hypot(b.temperature - b.low, a.high - a.temperature)
            high = gap + np.hypot(b.high - b.temperature, a.temperature - a.low)
            rows.append((change, a.Index, b.Index, gap, low, high, carries_over(low, high)))
    return pd.DataFrame(
        rows, columns=["change", "first", "second", "gap", "low", "high", "verdict"]
    )


def at(curves: pd.DataFrame, temperatures: Iterable[float]) -> pd.DataFrame:
    """Each arm's ``verdict`` at each temperature, by straight lines between the log ratios.

    Beyond an arm's settings, only this is assumed: heat does not shrink a vocabulary.
    """
    rows = []
    for temperature in temperatures:
        for arm, own in curves.dropna(subset="ratio").groupby("arm", sort=False):
            low = np.interp(temperature, own.temperature, np.log(own.ratio_low), left=-np.inf)
            high = np.interp(temperature, own.temperature, np.log(own.ratio_high), right=np.inf)
            rows.append((temperature, arm, human_like(np.exp(low), np.exp(high))))
    return pd.DataFrame(rows, columns=["temperature", "arm", "verdict"])


def fewest_missed(curves: pd.DataFrame) -> int:
    """The arms that are not human at the temperature which suits most. 0 means that one serves."""
    found = at(curves, np.arange(0, curves.temperature.max() + 0.02, 0.01).round(2))
    return int((found.verdict == "not human").groupby(found.temperature).sum().min())


def at_best(run: Record, table: str) -> pd.DataFrame:
    """A table's rows at each arm's closest setting, with the arm's ``model``."""
    best = located(run)[["best", "model"]].reset_index().rename(columns={"best": "temperature"})
    return best.merge(run[table], on=["arm", "temperature"])


def given_away(run: Record) -> pd.DataFrame:
    """Each arm at its closest setting, and each control, by ``kind``.

    So many ``measures`` and ``phrases`` differ from the reference. It is ``caught`` if any do.
    """
    arms = located(run).assign(
        measures=at_best(run, "measures").groupby("arm").clear.sum(),
        phrases=at_best(run, "curves").set_index("arm").phrases,
    )
    cases = pd.concat([arms.reset_index(), run["controls"].rename(columns={"control": "kind"})])
    cases = cases[["arm", "kind", "measures", "phrases"]].reset_index(drop=True)
    return cases.assign(caught=cases.measures + cases.phrases > 0)
