"""Chapter 11: the temperature at which a model's vocabulary is human, and what differs there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import PurePath
from typing import Any

import pandas as pd

from tokenlaws import corpora, likeness
from tokenlaws.support.errors import InputError, as_list, check_integer, check_number
from tokenlaws_book import arms, experiments
from tokenlaws_book.chapters.like_a_person import closest
from tokenlaws_book.chapters.vocabulary_size import size_arms
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import emulated

Arm = Mapping[str, Any]
_OWN = {"subject": None, "kind": None, "top_k": 0, "top_p": 1}
_LISTED = 10  # the overused phrases that are kept of each arm, and the underused ones


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """The notebook's cell of parameters says what each is."""

    model: str
    instruction: str | None
    temperatures: list[float]
    arms: dict[str, dict[str, Any]]
    only: list[str]
    human_limit: int | None
    shortest: int
    max_tokens: int
    controls: int
    other: str | None
    batch_size: int
    scheduler: str | None

    def __post_init__(self) -> None:
        self.plan()

    def plan(self) -> dict[str, Arm]:
        """Each arm that is to run, with the shared settings wherever it has none of its own."""
        shared = {k: v for k, v in vars(self).items() if k not in ("profile", "arms", "only")}
        plan = arms.settle(self.arms, _OWN | shared)
        for arm in plan.values():
            check_integer("limit", arm["limit"], 10)
            check_integer("shortest", arm["shortest"])
            check_integer("controls", arm["controls"])
            for temperature in as_list("temperatures", arm["temperatures"]):
                check_number("a temperature", temperature, 0, 100)
        return {name: plan[name] for name in arms.choose(plan, self.only)}


def generate(originals: list[str], arm: Arm) -> tuple[list[str], dict[float, Any]]:
    """The prompts, and what the model wrote from them at each temperature."""
    from tokenlaws.models import generation

    how = {k: arm[k] for k in ("instruction", "max_tokens", "batch_size", "scheduler", "seed")}
    written = {}
    for temperature in sorted(map(float, arm["temperatures"])):
        decoding = generation.Decoding(temperature, arm["top_k"], arm["top_p"])
        written[temperature] = generation.emulate(originals, arm["model"], decoding, **how)
    return list(map(generation.prompt, originals)), written


def _long(docs: corpora.Corpus, arm: Arm, needed: int) -> list[str]:
    kept = closest.long_enough(docs, arm["shortest"])
    if len(kept) < needed:
        raise InputError(
            f"{docs.label} has {len(kept):,} documents of {arm['shortest']} words or more, and "
            f"{needed:,} are needed. Lower limit or shortest, or raise human_limit."
        )
    return kept


def _controls(
    name: str, arm: Arm, text: list[str], prompts: list[str], human: list[str], others: list[str]
) -> Iterator[dict[str, Any]]:
    """People in the model's place, with its prompts and its lengths."""
    spare, seed = human[len(text) :], arm["seed"]
    pools = [(closest.SAME, spare)] * arm["controls"] + [(closest.OTHER, others)] * bool(others)
    for draw, (control, pool) in enumerate(pools):
        made, used = closest.stand_ins(text, prompts, pool, seed, f"{name} {draw}")
        reference = human[: len(text)] + [doc for doc in spare if doc not in used]
        yield {"control": control} | closest.tells(made, reference, prompts, seed)


def _measure(
    name: str, arm: Arm, human: list[str], others: list[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """One arm's part of each table."""
    prompts, written = generate(human[: arm["limit"]], arm)
    texts, how = {t: list(w) for t, w in written.items()}, {"prompts": prompts, "seed": arm["seed"]}
    found = likeness.closest(texts, human, **how)
    lists = {t: likeness.overused(texts[t], human, **how) for t in found.curve.dropna().temperature}
    costs = [
        emulated.cost(w) | {"ended": (w.table(text=False).stop == "end_of_text").mean()}
        for w in written.values()
    ]
    phrases = found.curve.temperature.map({t: len(rows) for t, rows in lists.items()})
    yield "curves", found.curve.assign(phrases=phrases).join(pd.DataFrame(costs))
    facts = {key: getattr(found, key) for key in ("temperature", "low", "high", "best", "reach")}
    facts |= {"model": PurePath(arm["model"]).name, "human_documents": len(human)}
    facts["kind"] = arm["kind"] or facts["model"]
    yield "arms", pd.DataFrame([facts]).astype(dict.fromkeys(["temperature", "low", "high"], float))
    yield "measures", likeness.measures(texts, human, **how).rename(columns={"text": "temperature"})
    yield "phrases", lists[found.best].groupby(lists[found.best].ratio > 1).head(_LISTED)
    yield "controls", pd.DataFrame(_controls(name, arm, texts[found.best], prompts, human, others))


def _read(plan: Mapping[str, Arm], results: Results) -> dict[str, tuple[str, list[str], list[str]]]:
    """Each arm's subject, its human documents, and those of its control on another subject."""
    reading: Sequence[str] = [field.name for field in fields(experiments.Reading)]
    asked = {n: {**a, "name": a["subject"], "limit": a["human_limit"]} for n, a in plan.items()}
    found, others = {}, {}
    for name, docs in size_arms.read(asked, results.uses, reading).items():
        arm = plan[name]
        if (other := arm["other"]) and other not in others:
            others[other] = results.uses(corpora.load(other, arm["human_limit"], arm["seed"]))
        human = _long(docs, arm, arm["limit"] * (2 if arm["controls"] else 1))
        found[name] = docs.name, human, _long(others[other], arm, arm["limit"]) if other else []
    return found


def run(settings: Settings) -> Results:
    """The headline numbers are each arm's closest temperature, if it crosses the humans."""
    results, plan = Results(), settings.plan()
    parts: dict[str, list[pd.DataFrame]] = {}
    for name, (subject, human, others) in _read(plan, results).items():
        for table, rows in _measure(name, plan[name], human, others):
            parts.setdefault(table, []).append(rows.assign(subject=subject, arm=name))
    for table, frames in parts.items():
        results[table] = pd.concat([rows for rows in frames if len(rows)] or frames)
    found = results["arms"].set_index("arm").temperature
    results.numbers = found.add_prefix("closest temperature, ").to_dict()
    return results
