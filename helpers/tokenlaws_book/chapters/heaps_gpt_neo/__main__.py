"""Carry on the long runs: each to a million words, and then the best to eight million."""

from tokenlaws import corpora
from tokenlaws_book.chapters.heaps_gpt_neo import analysis, long_runs

if __name__ == "__main__":
    # A limit above a corpus's size puts all of it in the order of chapter 7's samples.
    abstracts = [corpora.load(name, limit=1_000_000, seed=0) for name in long_runs.CORPORA]
    for name in long_runs.RUNS:
        long_runs.carry_on(name, abstracts, analysis.SIZES[0])
    if best := analysis.best(analysis.curves()):
        long_runs.carry_on(best, abstracts, analysis.SIZES[-1])
