"""How well ``heaps.predict`` foresees chapter 6's longest run, at one and eight million words.

Usage: python benchmarks/forecast_padded.py, with TOKENLAWS_DATA set.

The run's record has its counts, but not its text. So this generates every fifth part again, unless
it is in the cache, and deals their documents into samples that do not overlap.
"""

import warnings

import numpy as np
import pandas as pd

from tokenlaws import heaps
from tokenlaws_book.chapters.heaps_gpt_neo import long_runs
from tokenlaws_book.shared.heaps_paper import RULE

NAME = "padded, top-k 50"


def some_parts(recorded: int) -> list[str]:
    """The documents of every fifth part of a run that has ``recorded`` parts, shuffled."""
    docs = []
    for part in range(0, recorded, 5):
        written, _ = long_runs.write_part(NAME, part)
        docs += written
    return list(np.random.default_rng(0).permutation(np.array(docs, object)))


def backtest(parts: pd.DataFrame) -> None:
    """Predict the vocabulary at the end of these parts of the run."""
    end, docs = parts.iloc[-1], some_parts(len(parts))
    print(f"The run has {end.types:,} distinct words in {end.tokens:,}.")
    for factor in (10, 30, 100):
        size = parts.documents.sum() // factor
        samples = [docs[start : start + size] for start in range(0, len(docs) - size + 1, size)]
        ahead = [heaps.predict(sample, end.tokens, RULE).iloc[0] for sample in samples]
        error = np.mean([row.types / end.types - 1 for row in ahead])
        covered = sum(abs(row.types - end.types) <= row.types_margin for row in ahead)
        print(f"{factor} times: {error:+.0%}, inside the margin in {covered} of {len(samples)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", heaps.Doubt)
    run = long_runs.recorded().query("arm == @NAME")
    for target in (1_000_000, 8_000_000):
        backtest(run[run.tokens - run.words < target])
