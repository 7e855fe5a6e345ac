"""How often the comparison with a reference is wrong, on human text whose truth is known.

Usage: python benchmarks/reference.py [DEALS], with TOKENLAWS_DATA set.

A corpus is dealt into two texts and a reference, so any difference is false. Then a phrase is
planted in some of a text's documents. Last, a stand-in for a model is swept: at "temperature" t it
swaps each rare word for a common one with chance 1 - t, or each common word for a rare one with
chance (t - 1) / 4. At 1 it is human, and the two, three or four settings tried leave 1 out.
"""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import copies, corpora, likeness, words

DOCUMENTS, PHRASE, PLANTED = (30, 100, 400), "a rich tapestry", 0.2
SETTINGS = {2: (0.7, 1.2), 3: (0.7, 0.9, 1.2), 4: (0.7, 0.9, 1.2, 1.4)}


def pools() -> dict[str, list[str]]:
    novel = Path(os.environ["TOKENLAWS_DATA"], "books", "fr_madame_bovary.txt")
    sources = {
        "Abstracts": corpora.load("ohsumed", 4000),
        "Mail": corpora.load("20newsgroups", 4000),
        "Reviews": corpora.load("imdb", 4000, strip_html=True),
        "A novel's paragraphs": corpora.load(novel, unit="paragraph"),
    }
    return {name: list(copies.drop(docs)) for name, docs in sources.items()}


def heated(docs: list[str], t: float, common: list[str], rare: Any, draws: Any) -> list[str]:
    known, made = set(common), []
    for doc in docs:
        text = np.array(words.split(doc), object)
        movable = np.array([(word in known) == (t > 1) for word in text], bool)
        swapped = movable & (draws.random(len(text)) < abs(t - 1) / (4 if t > 1 else 1))
        text[swapped] = draws.choice(rare if t > 1 else np.array(common, object), swapped.sum())
        made.append(" ".join(text))
    return made


def deal(pool: list[str], counts: pd.Series, size: int, seed: int) -> dict[str, float]:
    draws = np.random.default_rng([seed, size])
    dealt = [pool[i] for i in draws.permutation(len(pool))[: 3 * size]]
    text, human, second = dealt[:size], dealt[size : 2 * size], dealt[2 * size :]
    planted = [f"{PHRASE} {doc}" if n < PLANTED * size else doc for n, doc in enumerate(text)]
    tells = likeness.tells({"plain": text, "planted": planted}, human, seed=seed)
    distances = likeness.distance({"first": text, "second": second}, human, seed=seed)
    distance, margin = distances.distance[0], distances.distance_margin[0]
    has_false_measure = likeness.measures({"": text}, human, seed=seed).clear.any()
    overuses = (tells["plain"].phrases.ratio > 1).any()
    common, rare = list(counts.index[:300]), counts.index[300:].to_numpy(object)
    swept = {t: heated(text, t, common, rare, draws) for t in SETTINGS[4]}
    curve = likeness.closest(swept, human, seed=seed).curve
    ratio = likeness.closest({1: text}, human, seed=seed).curve.iloc[0]
    row = {
        "Falsely told apart": distance > margin or overuses or has_false_measure,
        "Falsely ranked": np.ptp(distances.distance) > np.hypot(*distances.distance_margin),
        "Distance covered": abs(distance) <= margin,
        "Any false phrase": len(tells["plain"].phrases) > 0,
        "Any false measure": has_false_measure,
        "Planted phrase found": tells["planted"].phrases.phrase.str.contains("rich|tapestry").any(),
        "Ratio covered": ratio.ratio_low <= 1 <= ratio.ratio_high,
    }
    for number, tried in SETTINGS.items():
        found = likeness.locate(curve[curve.temperature.isin(tried)])
        inside = (found.low or 0) <= 1 <= (found.high or np.inf)
        row[f"Covered, {number} temperatures"] = found.reach in ("crosses", "touches") and inside
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    deals, rows = int(sys.argv[1]) if sys.argv[1:] else 25, []
    for name, pool in pools().items():
        counts = words.count(pool)
        for size in DOCUMENTS:
            about = {"corpus": name, "documents": f"{size} documents a side"}
            rows += [deal(pool, counts, size, seed) | about for seed in range(deals)]
    table = pd.DataFrame(rows).set_index(["documents", "corpus"])
    print("| | Deals |", " | ".join(table), "|")
    parts = [*table.groupby("documents", sort=False), *table.groupby("corpus", sort=False)]
    for name, part in [*parts, ("All", table)]:
        print(f"| {name} | {len(part)} |", " | ".join(f"{v:.0%}" for v in part.mean()), "|")
