"""Chapter 10: a model's held-out loss at each size of vocabulary, beside the counts' statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import product
from typing import Any

import pandas as pd

from tokenlaws import bpe
from tokenlaws.tokenisers import held_out
from tokenlaws_book import experiments
from tokenlaws_book.experiments import Results
from tokenlaws_book.studies import size_arms
from tokenlaws_book.studies import vocabulary_size as study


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
    """One case for each arm, boundary rule and share of the training text."""
    results, plan, cases = Results(), size_arms.settle(vars(settings)), []
    texts = size_arms.read(plan, results.uses, [f.name for f in fields(experiments.Reading)])
    for name, arm in plan.items():
        training, asked = held_out.split(texts[name], arm["seed"])
        for boundary, share in product(arm["boundaries"], arm["shares"]):
            rows = study.tabulate(list(_sweep(arm, share, boundary, training, asked)), asked)
            about = {"corpus": texts[name].name, "rule": bpe.LABELS[boundary]}
            cases.append(rows.assign(**about, share=share, arm=name))
    results["losses"] = pd.concat(cases)
    best = study.best(results["losses"]).sort_values("text")
    sizes = best.groupby(["model", "corpus", "rule"])["size"].last()
    results.numbers = {f"best size, {', '.join(case)}": size for case, size in sizes.items()}
    return results


def _sweep(
    arm: size_arms.Arm, share: float, boundary: str, training: Sequence[str], asked: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Learn the merges once, and train a model at each size that they can fill."""
    part = held_out.head(training, share * sum(map(len, training)))
    merged, text = held_out.learn(part, boundary, max(arm["sizes"])), study.in_bytes(part).sum()
    for size in held_out.reachable(merged, arm["sizes"]):
        tokenizer = merged.to_tokenizer(size=size)
        ids, _ = bpe.encode(tokenizer, part)
        found = size_arms.measure(arm, share, text, size, ids, *bpe.encode(tokenizer, asked))
        yield {"text": text, "size": size, **study.statistics(ids, text), **found}
