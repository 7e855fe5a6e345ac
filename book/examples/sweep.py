"""Run chapter 8 on several corpora, side by side, and collect one table.

From a folder that has notebooks/:  python book/examples/sweep.py sotu reviews.csv novels/
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tokenlaws_book import batch, records


def run(number: int, corpus: str) -> str:
    out = f"sweep/{number}.ipynb"
    parameters = {"corpus": corpus, "limit": 2000, "merges": 2000}
    batch.execute("notebooks/08_your_own_corpus.ipynb", out, parameters)
    return out


if __name__ == "__main__":
    Path("sweep").mkdir(exist_ok=True)
    corpora = sys.argv[1:] or ["sotu"]
    with ProcessPoolExecutor(max_workers=2) as pool:
        table = records.collect(pool.map(run, range(len(corpora)), corpora))
    records.export(table, "sweep/results.csv")
    print(table[["corpus", "tokens", "middle_exponent", "entropy", "beta", "beta_margin"]])
