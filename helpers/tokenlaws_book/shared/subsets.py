"""Corpus size as an axis: repeated random draws of documents, and the spread between them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws import corpora
from tokenlaws.support.errors import InputError, check_integer

HELD_OUT = "held-out "


def draw(docs: Sequence[str], size: int, draws: int, seed: int) -> list[list[str]]:
    """``draws`` random sets of ``size`` documents, disjoint for as long as the corpus lasts.

    A size that takes in the whole corpus gives one set, since a second would be the same.
    """
    check_integer("a subset's size", size, 1)
    check_integer("draws", draws, 1)
    if size >= len(docs):
        return [list(docs)]
    chance, each = np.random.default_rng([seed, size]), len(docs) // size
    rounds = [chance.permutation(len(docs))[: each * size] for _ in range(-(-draws // each))]
    return [[docs[i] for i in row] for row in np.reshape(rounds, (-1, size))[:draws]]


def ladder(
    docs: Sequence[str], sizes: Sequence[int], draws: int, seed: int
) -> Iterator[tuple[dict[str, int], list[str]]]:
    """Each draw at each size, then the whole corpus, with its ``documents`` and ``draw``."""
    for size in sizes:
        check_integer("a subset's size", size, 1)
    for size in sorted({min(size, len(docs)) for size in [*sizes, len(docs)]}):
        for number, subset in enumerate(draw(docs, size, draws, seed)):
            yield {"documents": size, "draw": number}, subset


def held_out(source: str, limit: int | None, seed: int, **reading: Any) -> corpora.Corpus | None:
    """The source's test split, named apart from the whole corpus, or None if it has none.

    ``reading`` goes to ``corpora.load``. Where it asks for one split, no other is opened.
    """
    if reading.pop("split", None) is not None:
        return None
    try:
        docs = corpora.load(source, limit, seed, split="test", **reading)
    except InputError:
        return None
    docs.name, docs.label = HELD_OUT + docs.name, HELD_OUT + docs.label
    return docs


def margin(values: pd.Series) -> float:
    """Half the width of Student's 95% interval for the mean of draws. One draw gives NaN."""
    return float(stats.t.ppf(0.975, values.count() - 1) * values.sem())


def average(table: pd.DataFrame, by: str | list[str], columns: list[str]) -> pd.DataFrame:
    """The mean over draws of each column, with its 95% ``_margin``, indexed by ``by``."""
    groups = table.groupby(by, sort=False)[columns]
    return groups.mean().join(groups.agg(margin).add_suffix("_margin"))
