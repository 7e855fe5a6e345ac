"""Millions of words from GPT-Neo 125M, with and without padded prompts, a part at a time.

``python -m tokenlaws_book.chapters.heaps_gpt_neo`` records every run in ``long_runs/``. Each part's
text stays in the cache, so a recording that is stopped goes on from where it was.
"""

import functools
from pathlib import Path

import numpy as np
import pandas as pd

from tokenlaws import corpora, words
from tokenlaws.models import generation
from tokenlaws_book import provenance, records
from tokenlaws_book.shared.heaps_paper import RULE, cost

FOLDER = Path(__file__).with_name("long_runs")
CORPORA = ("ohsumed", "pubmed_cohen2006", "pubmed_bacteria_lowercase")
PART = 500  # prompts
PADDING = 4  # end-of-text tokens
RUNS = {
    "padded, top-k 50": (generation.Decoding(top_k=50), PADDING),
    "temperature 0.9, top-k 50": (generation.Decoding(0.9, top_k=50), 0),
    "padded, temperature 0.9, top-k 50": (generation.Decoding(0.9, top_k=50), PADDING),
    "padded, unrestricted": (generation.Decoding(), PADDING),
}
PADDED = [name for name, (_, padding) in RUNS.items() if padding]


def recorded() -> pd.DataFrame:
    """A row for each part of each run. ``tokens``, ``types`` and ``singletons`` are cumulative."""
    runs = (records.read(path)["parts"] for path in sorted(FOLDER.glob("*.json")))
    return pd.concat(runs, ignore_index=True)


def repeats_prompt(prompts: list[str], continuations: list[str]) -> float:
    """The share of continuations that use the longest word of their prompt."""
    longest = [max(words.split(prompt, RULE), key=len, default="") for prompt in prompts]
    pairs = zip(longest, continuations, strict=True)
    return float(np.mean([word in words.split(text, RULE) for word, text in pairs]))


def measure(
    written: pd.DataFrame, originals: list[str], tally: pd.Series
) -> tuple[dict[str, float], pd.Series]:
    """A part's row of the record, and the run's word counts, ``tally``, with the part's added."""
    prompts = list(written.prompt)
    continuations = [row.text.removeprefix(row.prompt) for row in written.itertuples()]
    counts = words.count(list(written.text), RULE)
    apart = words.count(prompts + continuations, RULE)
    new = counts.index.difference(tally.index)
    tally = tally.add(counts, fill_value=0).astype("int64")
    row = {
        "documents": len(written),
        "words": counts.sum(),
        "human_words": words.count(originals, RULE).sum(),
        # A new document opens without a space, so its first word sticks to the prompt's last.
        "new_joined_words": len(new.difference(apart.index)),
        "repeats_prompt": repeats_prompt(prompts, continuations),
        "repeats_other_prompt": repeats_prompt(prompts[1:], continuations[:-1]),
        "tokens": tally.sum(),
        "types": len(tally),
        "singletons": (tally == 1).sum(),
    }
    return row, tally


@functools.cache
def abstracts() -> list[corpora.Corpus]:
    # A limit above a corpus's size puts all of it in the order of chapter 7's samples.
    return [corpora.load(name, limit=1_000_000, seed=0) for name in CORPORA]


def write_part(name: str, part: int) -> tuple[generation.Emulation, list[str]]:
    """One part of a run, and the abstracts whose prompts it continues. It needs no other part."""
    decoding, padding = RUNS[name]
    originals = [doc for corpus in abstracts() for doc in corpus][part * PART :][:PART]
    return generation.emulate(originals, decoding=decoding, padding=padding, seed=part), originals


def record(name: str, target: int) -> None:
    """Write parts of a run until it has ``target`` words, and record their counts."""
    clock = provenance.start()
    rows: list[dict[str, object]] = []
    tally = pd.Series(dtype="int64")
    while tally.sum() < target:
        written, originals = write_part(name, len(rows))
        row, tally = measure(written.table(), originals, tally)
        rows.append({"arm": name, **row, **cost(written)})
        print(f"{name}: {row['tokens']:,} words, {row['types']:,} distinct")
    about = {
        "chapter": "06_heaps_gpt_neo",
        "parameters": {"profile": "recorded", **written.settings},
        "corpora": {corpus.label: corpus.fingerprint for corpus in abstracts()},
    }
    run = records.Record(about | provenance.since(clock), {}, {"parts": pd.DataFrame(rows)})
    records.write(run, FOLDER / records.file_name(name))
