"""Chapter 10: a model's held-out loss at each size of vocabulary, beside the counts' statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Any

import pandas as pd

from tokenlaws import bpe
from tokenlaws.tokenisers import advice, held_out
from tokenlaws_book import experiments
from tokenlaws_book.chapters.vocabulary_size import size_arms
from tokenlaws_book.chapters.vocabulary_size import vocabulary_size as study
from tokenlaws_book.experiments import Results


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """The notebook's cell of parameters says what each is."""

    sizes: list[int]
    shares: list[float]
    boundaries: list[str]
    arms: dict[str, dict[str, Any]]
    only: list[str]
    work: float
    layers: int
    width: int
    context: int
    dropout: float
    batch_size: int
    learning_rate: float
    matrix_rate: float

    def __post_init__(self) -> None:
        size_arms.settle(vars(self))


def run(settings: Settings) -> Results:
    """One case for each arm, boundary rule and share of the training text.

    Scaled transformers share a text and differ in shape, so they have a table of their own.
    """
    results, plan = Results(), size_arms.settle(vars(settings))
    texts = size_arms.read(plan, results.uses, [f.name for f in fields(experiments.Reading)])
    tables: dict[str, list[pd.DataFrame]] = {}
    for name, arm in plan.items():
        training, asked = held_out.split(texts[name], arm["seed"])
        table, case = ("widths", _scaled) if arm["model"] == size_arms.SCALED else ("losses", _case)
        for boundary, share in product(arm["boundaries"], arm["shares"]):
            part = held_out.head(training, share * sum(map(len, training)))
            fitted = held_out.Fitted(held_out.learn(part, boundary, max(arm["sizes"])), part, asked)
            about = {"corpus": texts[name].name, "rule": bpe.LABELS[boundary]}
            rows = case(arm, share, fitted).assign(**about, share=share, arm=name)
            tables.setdefault(table, []).append(rows)
    for table, cases in tables.items():
        results[table] = pd.concat(cases)
    if "losses" in tables:
        best = study.best(results["losses"]).sort_values("text")
        sizes = best.groupby(["model", "corpus", "rule"])["size"].last()
        results.numbers = {f"best size, {', '.join(case)}": size for case, size in sizes.items()}
    return results


def _case(arm: size_arms.Arm, share: float, fitted: held_out.Fitted) -> pd.DataFrame:
    return study.tabulate(list(_sweep(arm, share, fitted, fitted.held_out)), fitted.held_out)


def _scaled(arm: size_arms.Arm, share: float, fitted: held_out.Fitted) -> pd.DataFrame:
    """Only the documents that judge are scored: for a small model, scoring rivals training."""
    half = len(fitted.held_out) // 2
    choosing, judging = replace(fitted, held_out=fitted.held_out[:half]), fitted.held_out[half:]
    rows = study.tabulate(list(_sweep(arm, share, fitted, judging)), judging, validate=False)
    shape = {"layers": arm["layers"], "width": arm["width"]}
    return rows.drop(columns="model").assign(**shape, recommended=advice.recommend(choosing).size)


def _sweep(
    arm: size_arms.Arm, share: float, fitted: held_out.Fitted, asked: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Train a model at each size that the merges can fill."""
    text = study.in_bytes(fitted.training).sum()
    for size in held_out.reachable(fitted.run, arm["sizes"]):
        tokenizer = fitted.run.to_tokenizer(size=size)
        ids, _ = bpe.encode(tokenizer, fitted.training)
        found = size_arms.measure(arm, share, text, size, ids, *bpe.encode(tokenizer, asked))
        yield {"text": text, "size": size, **study.statistics(ids, text), **found}
