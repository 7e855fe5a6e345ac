"""The tables that set each corpus against the reference, at equal document lengths."""

import re
import warnings
from collections import defaultdict
from typing import Any

import pandas as pd

from tokenlaws import corpora, doubts, likeness, overlap, words
from tokenlaws.report._study import Study
from tokenlaws.report.arms import Arm
from tokenlaws.support import progress
from tokenlaws.support.errors import InputError

NAMES = ("closest", "vocabulary", "diversity", "overused", "replies")
LOOP = 0.5
"""A reply loops if more than this share of its runs of four words repeat an earlier run."""
_NAMED = re.compile(r"(?i)temperature[ _=-]?(\d{1,3}(?:\.\d+)?)(?:\.[a-z]\w*)*").fullmatch


def _temperatures(study: Study) -> dict[str, float]:
    """The temperature of each corpus in a sweep, whose texts must differ in nothing else."""
    known, makers = {}, set()
    for name, docs in study.others.items():
        if isinstance(docs, Arm):
            known[name] = docs.temperature
            makers.add((docs.maker, study.prompts.get(name)))
        elif match := _NAMED(name):
            known[name] = float(match[1])
            makers.add(("", None))
    return known if len(makers) == 1 and len(set(known.values())) == len(known) else {}


def _replies(arm: Arm, rule: str) -> pd.DataFrame:
    """What became of an arm's prompts."""
    rows = arm.rows
    unfinished = rows.stop == "reasoning"
    nothing = rows.text.str.strip() == ""
    if not arm.settings.get("instruction"):  # the text then starts with its prompt
        nothing |= rows.text.str.strip() == rows.prompt.str.strip()
    marks = {
        "replies": True,
        "refused": rows.refused,
        "failed": rows.stop == "failed",
        "empty": nothing & ~rows.refused & ~rows.stop.isin(["reasoning", "failed"]),
        "reasoned": rows.get("reasoned", unfinished),
        "reasoning": unfinished,
        "cut_off": rows.stop.isin(["budget", "truncated"]) & ~nothing,
        "loops": [overlap.repetition(words.split(doc, rule)) > LOOP for doc in rows.text],
    }
    return pd.DataFrame(marks).sum().to_frame().T


def _against(study: Study, name: str, docs: corpora.Corpus) -> dict[str, pd.DataFrame]:
    """One corpus's rows of each table. One that cannot be compared gets a doubt that says why."""
    human = study.texts[0]
    written, tables = list(docs), {}
    if isinstance(docs, Arm):
        written = docs.rows.text.tolist()  # with the empty ones, so that rows match their prompts
        tables["replies"] = _replies(docs, human.rule)
    originals = human.docs or ()
    how: dict[str, Any] = {
        "prompts": study.prompts.get(name),
        "rule": human.rule,
        "seed": study.settings.seed,
    }
    try:
        tables["vocabulary"] = likeness.closest({0: written}, originals, **how).curve
        tables["diversity"] = likeness.measures({0: written}, originals, **how).drop(columns="text")
        phrases = likeness.overused(written, originals, **how)
        tables["overused"] = phrases.assign(
            share=phrases.documents / phrases.attrs["documents"],
            human_share=phrases.human_documents / phrases.attrs["human_documents"],
        )
    except InputError as error:
        why = str(error).replace(" at every temperature", "")
        study.doubts.setdefault(name, []).append(f"It is not compared with the reference. {why}")
    return tables


def compare(study: Study) -> dict[str, pd.DataFrame]:
    """Every table in ``NAMES`` that applies."""
    parts = defaultdict(list)
    with warnings.catch_warnings(action="ignore", category=doubts.Doubt):  # the study has them
        for name, docs in progress.bar("Comparing", study.others.items()):
            for kind, rows in _against(study, name, docs).items():
                parts[kind].append(rows.assign(corpus=name)[["corpus", *rows]])
    if not parts:
        raise InputError(f"{name}: {study.doubts[name][-1]}")
    tables = {kind: pd.concat(rows, ignore_index=True) for kind, rows in parts.items()}
    if "vocabulary" not in tables:  # the page can still say what became of the replies
        return tables
    curve = tables["vocabulary"]
    curve["temperature"] = curve.corpus.map(_temperatures(study))
    if len(swept := curve.dropna(subset="temperature").sort_values("temperature")):
        closest = likeness.locate(swept)
        row = swept.loc[swept.temperature == closest.best, ["corpus"]].reset_index(drop=True)
        facts = {key: getattr(closest, key) for key in ("temperature", "low", "high", "best")}
        tables["closest"] = row.join(pd.DataFrame([facts], dtype=float)).assign(reach=closest.reach)
    return tables
