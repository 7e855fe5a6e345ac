"""Measure the stories that the front page sets beside a reader's text: python stories.py OUT.js

People and four models answered the same 1,000 writing prompts. The corpus is BiScope's (Guo et al.,
NeurIPS 2024; HanxiGuo/BiScope_Data on the Hub), as one table with the columns author and text, in
$TOKENLAWS_DATA/stories/train.parquet. The page reads the result from book/_static/stories.js.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tokenlaws import corpora, heaps, words, zipf

SIZES = [200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 200_000]
SAMPLES = 100
AUTHORS = {
    "human": "People",
    "gpt-4-turbo-preview": "GPT-4 Turbo",
    "gpt-3.5-turbo": "GPT-3.5 Turbo",
    "claude-3-opus": "Claude 3 Opus",
    "claude-3-sonnet": "Claude 3 Sonnet",
}


def growth(ids: NDArray[np.int32], ends: NDArray[np.int64]) -> pd.DataFrame:
    """The number of distinct words among the first ``end`` words, for each end."""
    first_places = np.sort(np.unique(ids, return_index=True)[1])
    return pd.DataFrame({"tokens": ends, "types": np.searchsorted(first_places, ends)})


def measures(ids: NDArray[np.int32]) -> dict[str, float]:
    """The three numbers in the page's table. The page computes the same for a reader's text."""
    counts = np.unique(ids, return_counts=True)[1]
    curve = growth(ids, np.arange(1, 101) * len(ids) // 100)
    return {
        "types": len(counts),
        "zipf": zipf.fit_ols(counts, ranks=(10, 1000)).exponent,
        "heaps": heaps.fit(curve).beta,
    }


def describe(docs: list[str]) -> dict[str, object]:
    """One author's two curves and table, from samples of whole stories in random order."""
    text = words.encode(docs, "words")
    samples = [text.sample(SIZES[-1], seed).ids for seed in range(SAMPLES)]
    ends = np.unique(np.geomspace(1, SIZES[-1], 50).round().astype(int))
    curve = pd.concat(growth(ids, ends) for ids in samples).groupby("tokens").types.mean()
    ranks = zipf.rank_table(np.bincount(samples[0]), points=120)
    table = {}
    for size in SIZES:
        drawn = pd.DataFrame(measures(ids[:size]) for ids in samples)
        spreads = (1.96 * drawn.std()).add_suffix("_spread")
        table[size] = pd.concat([drawn.mean(), spreads]).round(3).to_dict()
    return {
        "words": SIZES[-1],
        "ranks": ranks.astype(int).to_numpy().tolist(),
        "growth": curve.round(1).reset_index().to_numpy().tolist(),
        "table": table,
    }


if __name__ == "__main__":
    lines = ["// Written by book/examples/stories.py. Do not edit.", "const STORIES = {"]
    table = os.path.expandvars("$TOKENLAWS_DATA/stories/train.parquet")
    groups = {docs.name: docs for docs in corpora.groups(table, "author", column="text")}
    for author, name in AUTHORS.items():
        docs = groups[author]
        entry = {"source": docs.label, "fingerprint": docs.fingerprint, **describe(docs)}
        lines.append(f"{json.dumps(name)}: {json.dumps(entry, separators=(',', ':'))},")
    Path(sys.argv[1]).write_text("\n".join([*lines, "};\n"]), encoding="utf-8")
