"""Counting and numbering words, against Polars giving the same counts."""

import polars as pl
from _timing import corpus, timed

from tokenlaws import corpora, words

WORD = r"[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}\p{N}]+)*"
docs = corpora.load(corpus("imdb"))


def with_polars(engine: str) -> pl.DataFrame:
    text = pl.col("text").str.replace_all("[\u00ad\u200c\u200d\ufe00-\ufe0f\ufeff]", "")
    text = text.str.to_lowercase().str.replace_many(["’", "i\u0307"], ["'", "i"])
    found = pl.LazyFrame({"text": list(docs)}).select(word=text.str.extract_all(WORD))
    counts = found.explode("word").drop_nulls().group_by("word").len()
    return counts.sort("len", "word", descending=[True, False]).collect(engine=engine)


jobs = {
    "Polars, in memory": lambda: with_polars("in-memory"),
    "Polars, streaming": lambda: with_polars("streaming"),
    "words.count": lambda: words.count(docs),
    "words.encode": lambda: words.encode(docs, "words", 1),
}
results, best = {}, {}
for name, job in jobs.items():
    found, seconds, memory = zip(*(timed(job) for _ in range(3)), strict=True)
    results[name], best[name] = found[0], min(seconds)
    print(f"{name}: {min(seconds):.2f} s, {max(memory):.2f} GB")
counts = results["words.count"]
assert list(counts.items()) == results["Polars, streaming"].rows()
assert counts.to_dict() == results["words.encode"].counts().to_dict()
peer = min(best["Polars, in memory"], best["Polars, streaming"])
print(f"{docs.label}: {counts.sum():,} words of {len(counts):,} types")
print(f"Polars' time over that of words.encode: {peer / best['words.encode']:.2f}")
print(f"Polars' time over that of words.count: ratio={peer / best['words.count']:.2f}")
