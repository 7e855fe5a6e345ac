"""The distance beside MAUVE (Pillutla and others 2021), on the same texts.

Usage: python benchmarks/distance.py [DOCUMENTS] [WORDS], with TOKENLAWS_DATA set and mauve-text
installed.

The reference is the first WORDS words of some human stories. Each text is made of stories for other
prompts, of which none, a quarter, a half or all are by one of four chat models. MAUVE gets its
features from GPT-2 small. Its authors advise GPT-2 large and thousands of documents.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from mauve.compute_mauve import compute_mauve, get_features_from_input

from tokenlaws import likeness

SHARES, SEEDS = (0.25, 0.5, 1), range(5)


def features(docs: list[str]) -> np.ndarray:
    return get_features_from_input(None, None, docs, "openai-community/gpt2", 1024, -1, "text", 1)


def main(documents: int = 120, words: int = 80) -> None:
    stories = pd.read_parquet(Path(os.environ["TOKENLAWS_DATA"], "stories", "train.parquet"))
    stories["text"] = stories.text.str.extract(rf"((?:\S+\s*){{1,{words}}})")[0].str.strip()
    by_author = stories.pivot(index="pair", columns="author", values="text")
    by_author = by_author.sample(2 * documents, random_state=0)
    reference, others = by_author.human[:documents].tolist(), by_author[documents:]

    start = time.process_time()
    reference_features = features(reference)
    vectors = {author: features(others[author].tolist()) for author in others}
    feature_seconds = (time.process_time() - start) / (len(vectors) + 1)

    likeness.distance({"to load its kernels": reference}, reference)
    models = others.columns.drop("human")
    rows = []
    for author, share in [("human", 1), *((model, share) for model in models for share in SHARES)]:
        cut = round(share * documents)
        docs = [*others[author][:cut], *others.human[cut:]]
        mixed = np.vstack([vectors[author][:cut], vectors["human"][cut:]])
        for seed in SEEDS:
            start = time.process_time()
            ours = likeness.distance({author: docs}, reference, seed=seed).iloc[0]
            middle = time.process_time()
            theirs = compute_mauve(p_features=reference_features, q_features=mixed, seed=seed)
            rows.append(
                {
                    "author": author,
                    "share": share,
                    "distance": ours.distance,
                    "margin": ours.distance_margin,
                    "mauve": theirs.mauve,
                    "distance_seconds": middle - start,
                    "mauve_seconds": time.process_time() - middle + 2 * feature_seconds,
                }
            )
    table = pd.DataFrame(rows)
    means = table.groupby(["author", "share"]).mean()
    spread = table.groupby(["author", "share"])[["distance", "mauve"]].std()
    print(means.join(spread.add_suffix("_between_seeds")).round(4).to_string())
    agreement = means.distance.corr(-means.mauve, method="spearman")
    print(f"Spearman's correlation of the distance with 1 - MAUVE: {agreement:.2f}")
    print("Standard deviation between seeds, as a share of the range of the means:")
    print((spread.mean() / (means.max() - means.min())[spread.columns]).round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
