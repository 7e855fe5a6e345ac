"""False and missed copies: planted ones, and real ones beside an index of every run of words."""

from collections import defaultdict

import numpy as np
from _timing import corpus

from tokenlaws import copies, corpora, words

draws = np.random.default_rng(0)


def cut(doc: list[str], share: float) -> list[str]:
    length = round(share * len(doc))
    start = draws.integers(len(doc) - length + 1)
    return doc[start : start + length]


def edited(doc: list[str], share: float) -> list[str]:
    return [word if draws.random() > share else f"x{draws.integers(10**6)}" for word in doc]


def flagged(docs: list[list[str]]) -> set[int]:
    return set(copies.find(map(" ".join, docs)).document)


def by_every_run(docs: list[list[str]]) -> set[int]:
    """The same definition, with every run of every kept document in a dictionary."""
    holders, seen, found = defaultdict(set), set(), set()
    for place in sorted(range(len(docs)), key=lambda place: -len(docs[place])):
        doc, covered = tuple(docs[place]), defaultdict(set)
        runs = [doc[at : at + copies.RUN] for at in range(len(doc) - copies.RUN + 1)]
        for at, run in enumerate(runs):
            for other in holders.get(run, ()):
                covered[other].update(range(at, at + copies.RUN))
        if doc in seen or any(2 * len(shared) >= len(doc) for shared in covered.values()):
            found.add(place)
        else:
            for run in runs:
                holders[run].add(place)
        seen.add(doc)
    return found


name = corpus("ohsumed")
docs = [found for doc in corpora.load(name, 1500) if len(found := words.split(doc)) >= 100][:500]
plans = {f"cut to {s:.0%}": [cut(doc, s) for doc in docs] for s in (0.1, 0.5)}
plans |= {f"{s:.0%} of words changed": [edited(doc, s) for doc in docs] for s in (0.05, 0.1, 0.2)}
plans["only the first 25 words shared"] = [doc[:25] + edited(doc[25:], 1) for doc in docs]
print(f"{name}: {len(flagged(docs))} of {len(docs)} distinct documents are called copies")
for plan, planted in plans.items():
    print(f"{plan}: {len(flagged(docs + planted)) / len(docs):.1%} called copies")
for real in ("20newsgroups", "human_vs_llm") if name == "ohsumed" else (name,):
    docs = [found for doc in corpora.load(real, 2000, None) if (found := words.split(doc))]
    ours, truth = flagged(docs), by_every_run(docs)
    print(f"{real}: {len(truth)} copies; {len(ours - truth)} false, {len(truth - ours)} missed")
