"""The measures that every text of chapter 11 gets, whether a model or a person wrote it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from tokenlaws import heaps, likeness, words


def against(
    texts: Mapping[Any, Iterable[str]], human: list[str], prompts: list[str] | None, seed: int
) -> pd.DataFrame:
    """One row for each ``text``: its vocabulary ``ratio``, ``distance`` and strongest ``tells``.

    ``marked`` and ``human_marked`` are the shares of held-out documents that its ban list marks.
    """
    table = likeness.distance(texts, human, prompts=prompts, seed=seed).set_index("text")
    for name, found in likeness.tells(texts, human, prompts=prompts, seed=seed).items():
        strongest = found.phrases.query("ratio > 1").phrase.head(4)
        table.loc[name, "tells"] = ", ".join(map("“{}”".format, strongest))
        table.loc[name, ["marked", "human_marked"]] = found.marked, found.human_marked
    ratios = likeness.by_size(texts, human, (), prompts=prompts, seed=seed).filter(like="ratio")
    return table.reset_index().join(ratios)


def growth(texts: Mapping[str, Sequence[str]], equal_lengths: bool, seed: int) -> pd.DataFrame:
    """Each ``text``'s row of ``heaps.estimate``, in as many words as the smallest text has."""
    if equal_lengths:
        encoded = heaps.match_lengths(list(texts.values()), seed)
    else:
        encoded = list(map(words.encode, texts.values()))
    size = min(len(text.ids) for text in encoded)
    rows = [heaps.estimate(text, [size], seed=seed) for text in encoded]
    return pd.concat(rows).assign(text=list(texts))
