"""The comparison with a reference on real models: stories by people and by four chat models.

Usage: python benchmarks/stories.py [SEEDS], with TOKENLAWS_DATA set.

It prints how the distance moves with the number of documents and with the share of a model's
stories in a mixture, how well a ban list marks new stories beside a plain rule, and how often the
ratio of distinct words, forecast from a tenth of the stories, holds the ratio in all of them.
"""

import os
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from tokenlaws import likeness, words


def plain_rule(docs: pd.Series, human: pd.Series) -> list[float]:
    """Ban the 30 words that lean most to the model in four fifths, and try them on the rest."""
    ours, theirs = ([set(words.split(doc, "words")) for doc in side] for side in (docs, human))
    shares = []
    for fold in range(5):
        own, other = (
            Counter(word for n, doc in enumerate(side) if n % 5 != fold for word in doc)
            for side in (ours, theirs)
        )
        ban = set(sorted(own, key=lambda word: (-own[word] / (other[word] + 1), word))[:30])
        shares.append([np.mean([bool(ban & d) for d in side[fold::5]]) for side in (ours, theirs)])
    return np.mean(shares, axis=0).tolist()


def main(seeds: int = 3) -> None:
    stories = pd.read_parquet(Path(os.environ["TOKENLAWS_DATA"], "stories", "train.parquet"))
    by_author = stories.pivot(index="pair", columns="author", values="text")
    human, models = by_author.human, by_author.drop(columns="human")

    rows = []
    for name, docs in models.items():
        plain = plain_rule(docs, human)
        for seed in range(seeds):
            tells = likeness.tells({name: docs}, human, seed=seed)[name]
            rows.append([name, tells.marked, tells.human_marked, *plain])
    columns = ["model", "marked", "human_marked", "plain_marked", "plain_human_marked"]
    print(
        pd.DataFrame(rows, columns=columns)
        .groupby("model")
        .agg(["mean", "std"])
        .round(3)
        .T.to_string()
    )

    for documents in (50, 150, 1000):
        table = likeness.distance(dict(models[:documents].items()), human[:documents])
        print(f"{documents} documents", table.round(4), sep="\n", flush=True)
    mixtures = {
        f"{name}, {share:.0%}": [*docs[500 : 500 + cut], *human[500 + cut :]]
        for name, docs in models.items()
        for share in (0, 0.1, 0.25, 0.5, 1)
        for cut in [round(500 * share)]
    }
    print(likeness.distance(mixtures, human[:500]).round(4), flush=True)

    whole = likeness.by_size(dict(models.items()), human, [450_000]).groupby("text").ratio.last()
    tenths = [
        likeness.by_size(dict(models[start::10].items()), human[start::10], [450_000])
        .groupby("text")
        .last()
        for start in range(10)
    ]
    errors = pd.concat([tenth.ratio / whole - 1 for tenth in tenths])
    covered = np.mean([whole.between(tenth.ratio_low, tenth.ratio_high) for tenth in tenths])
    print(f"Forecast ratio: mean error {errors.abs().mean():.1%}, covered {covered:.0%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*map(int, sys.argv[1:]))
