"""Record the long runs: each to a million words, and then the best to eight million."""

from tokenlaws_book.chapters.heaps_gpt_neo import analysis, long_runs

if __name__ == "__main__":
    for name in long_runs.RUNS:
        long_runs.record(name, analysis.SIZES[0])
    long_runs.record(analysis.best(analysis.curves()), analysis.SIZES[-1])
