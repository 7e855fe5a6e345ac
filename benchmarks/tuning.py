"""The Muon recipe's two rates: one grid at every depth, judged by loss on validation documents.

They are the last 500 of the train split, and no model here trains on them. The last line sets the
chosen rates against the worst, as a ratio of perplexities.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd

from tokenlaws import corpora
from tokenlaws.models import evaluation, training

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", nargs="?", default="imdb")
parser.add_argument("--depths", type=int, nargs="+", default=[100, 1000, 10_000])
parser.add_argument("--matrix-rates", type=float, nargs="+", default=[0.005, 0.01, 0.02])
parser.add_argument("--learning-rates", type=float, nargs="+", default=[0.002, 0.004, 0.008])
parser.add_argument("--steps", type=int, default=500)
parser.add_argument("--batch-size", type=int, default=64)
parser.add_argument("--validation", type=int, default=500)
parser.add_argument("--processes", type=int, default=1)
options = parser.parse_args()


def trial(point: tuple[float, float, int]) -> dict[str, float]:
    rates = {"matrix_rate": point[0], "learning_rate": point[1]}
    docs, _ = corpora.train_test(options.corpus)
    size = {"steps": options.steps, "batch_size": options.batch_size}
    recipe = training.Recipe(optimizer="muon", **size, **rates)
    run = training.train(docs[: -options.validation], point[2], recipe, boundary="classic")
    loss = evaluation.score(run, docs[-options.validation :]).means.per_token["loss"]
    print(f"{rates}, depth {point[2]}: {loss:.4f}", flush=True)
    return rates | {"depth": point[2], "loss": loss}


if __name__ == "__main__":
    grid = product(options.matrix_rates, options.learning_rates, options.depths)
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        found = pd.DataFrame(pool.map(trial, grid))
    table = found.pivot_table("loss", ["matrix_rate", "learning_rate"], "depth")
    print(table.round(3).to_string())
    means = table.mean(axis="columns")
    best = " and ".join(map(str, means.idxmin()))
    print(f"least mean loss at {best}; ratio={np.exp(means.max() - means.min()):.2f}")
