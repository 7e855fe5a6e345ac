"""The models that chapters 4 and 5 share: one for each arm and depth."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws.support.errors import InputError, as_list, check_choice, check_integer
from tokenlaws_book.arms import Arms, choose, settle
from tokenlaws_book.records import Record
from tokenlaws_book.shared.boundaries import ACROSS, LABELS, WITHIN

MAIN, REPEAT, SMALL, PUBLIC = "main", "second seed", "1,000 reviews", "GPT-2"
LONGER = "trained longer"  # at any depth whose main model loses to the 5-gram on unbroken text
ORDER = (MAIN, REPEAT, LONGER, ACROSS, WITHIN, SMALL, PUBLIC)
KEYS = ["arm", "rule", "depth"]
VALIDATION = 200  # documents that choose an early stop. They follow those that are evaluated.


@dataclass(frozen=True)
class Plan:
    """How to get one model. An arm may set the fields from ``boundary`` on, and the recipe's."""

    arm: str
    rule: str
    depth: int
    recipe: Any
    stop: float
    boundary: str
    held_out: int  # documents to evaluate on
    limit: int | None  # documents to sample
    shuffled: bool = False
    early_stop: bool = False  # report the snapshot with the least validation loss
    pretrained: str | None = None  # a public GPT-2, in place of training


@dataclass(frozen=True, eq=False)
class Model:
    """A ``run``, the documents that it learnt from, and the ``step`` that the chapters report."""

    plan: Plan
    run: Any
    step: int | None
    docs: Sequence[str] = field(repr=False)
    held_out: Sequence[str] = field(repr=False)

    def some(self, parts: int) -> Sequence[str]:
        """The first of so many parts of the held-out documents."""
        return self.held_out[: max(2, len(self.held_out) // parts)]

    @cached_property
    def counts(self) -> Any:
        return np.bincount(self.run.training_ids())

    def seen(self, step: int) -> dict[str, float]:
        """How much it had been trained on by a step."""
        tokens = step * self.plan.recipe.batch_size * self.plan.recipe.context
        passes = tokens / self.counts.sum()
        return {"step": step, "passes": passes, "characters": passes * sum(map(len, self.docs))}


def plan(
    arms: Arms,
    recipe: Any,
    *,
    boundary: str,
    depths: Sequence[int],
    word_depths: Sequence[int],
    longer_epochs: int,
    control_stop: float,
    held_out: int,
    limit: int | None,
) -> list[Plan]:
    """A plan for each arm and depth. ``word_depths`` and ``longer_epochs`` each add an arm."""
    check_integer("longer_epochs", longer_epochs)
    shared: dict[str, Any] = {"boundary": boundary, "depths": depths}
    shared |= {"held_out": held_out, "limit": limit}
    of_recipe = [f.name for f in fields(recipe)]
    settled = settle(arms, shared, [*of_recipe, *(f.name for f in fields(Plan)[5:])])
    if MAIN not in settled:
        raise InputError(f"arms must include {MAIN!r}, which the others are compared with.")
    longer, plans = f"{longer_epochs} epochs", []
    if word_depths:
        settled[WITHIN] = shared | {"boundary": "word", "depths": word_depths}
    if longer_epochs:
        deepest = [max(as_list("depths", depths))]
        settled[longer] = shared | {"epochs": longer_epochs, "steps": None, "depths": deepest}
    for arm, own in settled.items():
        check_choice("boundary", own["boundary"], LABELS)
        check_integer("held_out", own["held_out"], 2)
        changed = replace(recipe, **{name: own.pop(name) for name in of_recipe if name in own})
        rule = arm if arm == longer or own.get("pretrained") else LABELS[own["boundary"]]
        stop = control_stop if own.get("shuffled") else 1
        each = sorted(set(as_list("depths", own.pop("depths"))))
        plans += [Plan(arm, rule, depth, changed, stop, **own) for depth in each]
    return plans


def chosen(plans: list[Plan], only: Sequence[str], parts: Sequence[str] = ()) -> list[Plan]:
    """The plans of ``only`` some arms, or of all if it is empty. ``parts`` need no model."""
    wanted = choose((each.arm for each in plans), only, parts)
    return [each for each in plans if each.arm in wanted]


def fit(plan: Plan, docs: Sequence[str], test: Sequence[str]) -> Model:
    """Train a model, or pick it up from the cache."""
    from tokenlaws.models import evaluation, training

    held_out = test[: plan.held_out]
    if plan.pretrained:
        public = evaluation.Pretrained(plan.pretrained, docs, plan.recipe.context)
        return Model(plan, public, None, docs, held_out)
    how: dict[str, Any] = {"boundary": plan.boundary, "shuffled": plan.shuffled, "stop": plan.stop}
    run = training.train(docs, plan.depth, plan.recipe, **how)
    step, others = run.steps[-1], test[plan.held_out :][:VALIDATION]
    if plan.early_stop:
        if len(others) < 2:
            raise InputError("early_stop needs documents that are not evaluated. Lower held_out.")
        step = min(run.steps[1:], key=lambda s: evaluation.score(run, others, s).means.iloc[0, 0])
    return Model(plan, run, step, docs, held_out)


def gather(models: Iterable[Model], rows: Callable[[Model], Any]) -> pd.DataFrame:
    """The ``rows`` of each model as one table, marked with the model's arm, rule and depth."""
    marked = [
        pd.DataFrame(rows(model)).assign(**{key: getattr(model.plan, key) for key in KEYS})
        for model in models
    ]
    return pd.concat(marked, ignore_index=True) if marked else pd.DataFrame(columns=KEYS)


def arm(table: pd.DataFrame, name: str = MAIN) -> pd.DataFrame:
    """One arm's rows, indexed by depth as well."""
    rows = table[table.arm == name]
    return rows.set_index(rows.depth.astype(int).to_numpy())


def completed(table: pd.DataFrame) -> pd.DataFrame:
    """A table in which the main arm's rows stand in at the depths that were not trained longer."""
    longer = table.depth[table.arm == LONGER]
    if longer.empty:
        return table
    rest = table[(table.arm == MAIN) & ~table.depth.isin(longer)].assign(arm=LONGER)
    return pd.concat([table, rest], ignore_index=True)


def has(run: Record, table: str) -> bool:
    """Whether a table has rows of the main arm, which a control or a public model may not leave."""
    return bool((run[table].arm == MAIN).any())


def ordered(table: pd.DataFrame) -> pd.DataFrame:
    """A table with the book's arms first, in the order in which the chapters discuss them."""
    places = {name: place for place, name in enumerate(ORDER)}
    return table.sort_values("arm", key=lambda a: a.map(places), kind="stable", ignore_index=True)


def label(run: Record, part: str) -> str:
    """The run's label, with only the corpora that one part used if it was recorded apart."""
    about = run.about.get("arms", {}).get(re.sub(r"\W", "_", part), run.about)
    return run.label_for(*about["corpora"])


def source(run: Record, name: str = MAIN) -> str:
    """The source line of one arm's results."""
    given = run.about["parameters"] | (run.about["parameters"]["arms"][name] or {})
    return f"{label(run, name)}; evaluated on up to {given['held_out']:,} documents"


def all_arms(run: Record) -> str:
    """The source line of a table with a row for every arm."""
    return f"{source(run)}, except where an arm sets its own"


def numbers(table: pd.DataFrame, columns: Sequence[str]) -> dict[str, float]:
    """A chapter's headline numbers: each column at each depth."""
    return {
        f"{column}_{row.depth}{'_word' * (row.arm == WITHIN)}": getattr(row, column)
        for row in table[table.arm.isin([MAIN, WITHIN])].itertuples()
        for column in columns
    }
