"""Heaps fits over 100 document orders, against Python sets; word statistics; a prediction."""

import os
from itertools import chain, cycle, islice

import numpy as np
from _timing import timed

from tokenlaws import corpora, entropy, heaps, words, zipf

PUBMED = ("ohsumed", "pubmed_cohen2006", "pubmed_bacteria_lowercase")
has_data = bool(os.environ.get("TOKENLAWS_DATA"))
heaps.estimate(corpora.load("sotu", 50), rule="words")  # compile


def report(docs: list[str], number: int, rule: str) -> str:
    """Stream the documents over and over, and take every word statistic."""
    text = words.encode(islice(cycle(docs), number), rule)
    counts = text.counts()
    zipf.fit_ols(counts), zipf.fit_power_law(counts), entropy.shannon(counts)
    heaps.summary(text), heaps.estimate(text)
    return f"{number:,} documents, {len(text.ids):,} words"


reviews = corpora.load("imdb" if has_data else "sotu")
for times in (1, 10):
    size, seconds, memory = timed(lambda n=times: report(reviews, n * len(reviews), "words"))
    print(f"{reviews.name} x {times}: {size}, {seconds:.1f} s, {memory:.2f} GB")

million = words.encode(reviews, "words", min_words=1).sample(1_000_000)
for name, sample in (("tokens", million.counts()), ("documents", million)):
    _, seconds, _ = timed(lambda sample=sample: heaps.predict(sample, 10_000_000))
    print(f"Predicting from a million words, by {name}: {seconds:.3f} s")

docs = list(chain(*map(corpora.stream, PUBMED if has_data else ["sotu"])))
text = heaps.paper_cleaning(docs)
_, seconds, _ = timed(lambda: heaps.orderings(text, 100))
lists = [part.tolist() for part in np.split(text.ids, text.lengths.cumsum()[:-1])]


def with_sets() -> list[int]:
    seen: set[int] = set()
    order = np.random.default_rng(0).permutation(len(lists))
    return [seen.update(lists[i]) or len(seen) for i in order]


types, once, _ = timed(with_sets)
assert types[-1] == len(text.vocabulary)
print(f"{len(lists):,} documents, 100 orders: ours {seconds:.1f} s")
print(f"Python sets, one order: {once:.2f} s; ratio={100 * once / seconds:.1f}")
