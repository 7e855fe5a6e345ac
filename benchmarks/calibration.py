"""Deal real corpora into random groups, and count the gaps that a comparison calls clear.

Usage: python benchmarks/calibration.py [SCALE], with TOKENLAWS_DATA set. SCALE multiplies the
number of deals. The corpora take turns, as far as they have enough documents for a deal.
"""

import os
import sys
import sysconfig
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws import InputError, comparison, copies, corpora, description, words
from tokenlaws.description import TYPES, Text

DEALS, DOCUMENTS, LOSSES = {2: 150, 6: 60, 24: 30}, (20, 100, 400), (0.1, 0.25)


def pools() -> dict[str, list[np.ndarray]]:
    """Each corpus's documents as ids, without copies, as the report's summary takes them."""
    novel = Path(os.environ["TOKENLAWS_DATA"], "books", "en_moby_dick.txt")
    files = sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py"))
    files = [f for f in files if not {"site-packages", "test", "tests"} & set(f.parts)]
    sources = {
        "abstracts": corpora.load("ohsumed", 12_000),
        "mail": corpora.load("20newsgroups", 12_000),
        "reviews": corpora.load("imdb", 12_000),
        "source files": [file.read_text("utf-8", "replace") for file in files],
        "a novel's paragraphs": corpora.load(novel, unit="paragraph"),
    }
    texts = {name: copies.drop(words.encode(docs)) for name, docs in sources.items()}
    return {name: np.split(t.ids, np.cumsum(t.lengths)[:-1]) for name, t in texts.items()}


def group(name: int, docs: list[np.ndarray]) -> Text:
    ids = pd.factorize(np.concatenate(docs))[0].astype(np.int32)
    text = words.Encoded(ids, np.array([*map(len, docs)]), [""] * (ids.max() + 1))
    return Text(str(name), "words", pd.Series(np.bincount(ids)), None, text)


def poorer(text: words.Encoded, loss: float, draws: np.random.Generator) -> words.Encoded:
    """A real gap: this share of the distinct words is replaced by others, wherever they stand."""
    size = len(text.vocabulary)
    kept = np.flatnonzero(draws.random(size) >= loss)
    new = draws.choice(kept, size).astype(np.int32)
    new[kept] = kept
    return replace(text, ids=new[text.ids])


def deal(pool: list[np.ndarray], groups: int, documents: int, seed: int) -> dict[str, float]:
    draws = np.random.default_rng([seed, groups, documents])
    hands = draws.permutation(len(pool))[: groups * documents].reshape(groups, -1)
    texts = [group(name, [pool[i] for i in hand]) for name, hand in enumerate(hands)]
    table = comparison.equal_words(texts, seed)
    gaps = comparison.differences(table)
    held, types = gaps.difference.abs() <= gaps.difference_margin, gaps.statistic == TYPES
    row = {"false": gaps.clear.any(), "uncorrected": not held[types].all()}
    row |= {"covers types": held[types].mean(), "covers others": held[~types].mean()}
    for loss in LOSSES:
        found = description.at_size(poorer(texts[0].sample, loss, draws), table.tokens[0], seed)
        changed, first = table.copy(), table.corpus == "0"
        changed.loc[first, list(found)] = found.loc[table.statistic[first]].to_numpy()
        gaps = comparison.differences(changed)
        row[f"found {loss}"] = (
            gaps.clear & types & (gaps.baseline == "0") & (gaps.difference > 0)
        ).any()
    if groups == 2:  # the margins that each corpus gets on its own
        a, b = (description.with_margins(text.sample, seed) for text in texts)
        row["own"] = np.mean(abs(a.value - b.value) <= np.hypot(a.value_margin, b.value_margin))
    return row


def rate(hits: pd.Series) -> str:
    low, high = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{hits.mean():.0%} ({100 * low:.0f} to {100 * high:.0f})"


def share(values: pd.Series) -> str:
    """Pairs within a deal are not independent, so the margin goes by deals."""
    return f"{100 * values.mean():.0f} ± {196 * values.sem():.0f}%"


def line(label: str, rows: pd.DataFrame) -> str:
    found = [f"{rows[f'found {loss}'].mean():.0%}" for loss in LOSSES]
    cells = [label, len(rows), rate(rows.false), f"{rows.uncorrected.mean():.0%}", *found]
    cells += [share(rows["covers types"]), share(rows["covers others"])]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    scale, every, rows = float(sys.argv[1]) if sys.argv[1:] else 1, pools(), []
    print({name: len(pool) for name, pool in every.items()})
    print("| Groups | Deals | False gap | Uncorrected | Found 10% | Found 25% | Types | Others |")
    for documents in DOCUMENTS:
        for groups, number in DEALS.items():
            names = [name for name, pool in every.items() if len(pool) >= groups * documents]
            cell, small = [], 0
            for seed, name in enumerate(islice(cycle(names), round(scale * number))):
                try:
                    cell.append(deal(every[name], groups, documents, seed) | {"corpus": name})
                except InputError:  # a group of under 1,000 words, which a report refuses
                    small += 1
            rows += cell
            print(
                line(f"{groups} of {documents}", pd.DataFrame(cell)),
                f"too small: {small}",
                flush=True,
            )
    table = pd.DataFrame(rows)
    for name, part in [*table.groupby("corpus", sort=False), ("all", table)]:
        print(line(name, part))
    print("Margins of one corpus alone cover", share(table.own.dropna()))
