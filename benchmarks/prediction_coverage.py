"""How often the 95% margins of ``heaps`` hold the truth, on random documents of real corpora.

Prints two Markdown tables. The corpora are in the folder that ``TOKENLAWS_DATA`` names.
"""

import argparse
import os
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import corpora, heaps, words

DOCUMENTS, FACTORS = (20, 70, 400), (2, 10)
NOT_LIBRARY = {"site-packages", "test", "tests", "idle_test"}


def source_files() -> list[str]:
    """Python's standard library, without its tests."""
    root = Path(sysconfig.get_path("stdlib"))
    files = (p for p in root.rglob("*.py") if not NOT_LIBRARY & {*p.relative_to(root).parts})
    return [path.read_text(encoding="utf-8", errors="replace") for path in sorted(files)]


def texts() -> Iterator[tuple[str, list[str]]]:
    """A star marks those on which the margins' constants were chosen."""
    books = Path(os.environ["TOKENLAWS_DATA"]) / "books"
    yield "Abstracts on bacteria", corpora.load("pubmed_bacteria_lowercase", 12_000)
    yield "Film reviews", corpora.load("imdb", 12_000)
    yield "Source files", source_files()
    yield "*Madame Bovary*", corpora.load(books / "fr_madame_bovary.txt", unit="paragraph")
    yield "OHSUMED abstracts ★", corpora.load("ohsumed", 12_000)
    yield "Newsgroup mail ★", corpora.load("20newsgroups")
    yield "*Moby-Dick* ★", corpora.load(books / "en_moby_dick.txt", unit="paragraph")


def joined(docs: list[Any]) -> words.Encoded:
    """Documents of ids as a corpus, numbered afresh so that its tables are small."""
    ids, vocabulary = pd.factorize(np.concatenate(docs))
    lengths = np.array([len(doc) for doc in docs])
    return words.Encoded(ids.astype(np.int32), lengths, [""] * len(vocabulary))


def predictions(docs: list[Any], number: int, rounds: int, fault: str = "") -> Iterator[Any]:
    """From ``number`` random documents, predict those and the next, ``factor`` times as many."""
    for seed in range(rounds):
        order = np.random.default_rng([seed, number]).permutation(len(docs))
        drawn = [docs[place] for place in order[: number * max(FACTORS)]]
        sample = joined(drawn[:number] * (2 if fault == "twice" else 1))
        sample = sample.passages() if fault == "passages" else sample
        for factor in FACTORS:
            wanted = factor * number * (2 if fault == "twice" else 1)
            if wanted > len(docs):
                continue
            ids = np.concatenate([docs[place] for place in order[:wanted]])
            ahead, truth = heaps.predict(sample, len(ids)), np.count_nonzero(np.bincount(ids))
            _, types, margin = ahead.iloc[0]
            warned = bool(ahead.attrs["doubts"])
            yield (
                factor,
                abs(types / truth - 1),
                margin / types,
                abs(types - truth) <= margin,
                warned,
            )


def prediction_row(docs: list[Any], number: int, rounds: int, fault: str = "") -> list[str]:
    columns = ["factor", "error", "margin", "inside", "warned"]
    trials = pd.DataFrame(predictions(docs, number, rounds, fault), columns=columns)
    cells = []
    for factor in FACTORS:
        rows = trials[trials.factor == factor]
        shares = rows.error.mean(), rows.margin.median(), rows.inside.mean()
        cells += [f"{share:.0%}" if len(rows) else "–" for share in shares]
    silent = trials[~trials.inside & ~trials.warned]
    return [*cells, f"{trials.warned.mean():.0%}", f"{len(silent) / len(trials):.0%}"]


def estimate_row(docs: list[Any], number: int, rounds: int) -> list[str]:
    """How often a margin holds the mean of all rounds, in as many words as ``number`` documents."""
    whole, rows = joined(docs), []
    size = int(number * whole.lengths.mean())
    for seed in range(rounds):
        part = whole.sample(size, seed)
        sample = joined(np.split(part.ids, part.lengths.cumsum()[:-1]))
        law, row = heaps.fit(heaps.growth(sample)), heaps.estimate(sample, [size], seed=seed)
        fits = {"fit": law.beta, "fit_margin": law.beta_margin}
        rows.append(row.assign(**fits, paper=law.beta, paper_margin=law.beta_bound))
    table, cells = pd.concat(rows), []
    for name in ("beta", "types", "singletons", "fit", "paper"):
        given = table[table[f"{name}_margin"].notna()]
        inside = (given[name] - table[name].mean()).abs() <= given[f"{name}_margin"]
        cells.append(f"{inside.mean():.0%}" if 2 * len(given) > rounds else "–")
    return cells


def show(headings: list[str], rows: list[list[Any]]) -> None:
    for row in [headings, ["---", *["---:"] * (len(headings) - 1)], *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print()


def main(rounds: int, estimates: int) -> None:
    predicted, estimated, controls = [], [], []
    for name, text in texts():
        encoded = words.encode(text, "words", min_words=1)
        docs = np.split(encoded.ids, encoded.lengths.cumsum()[:-1])
        for number in (number for number in DOCUMENTS if 2 * number <= len(docs)):
            predicted.append([name, number, *prediction_row(docs, number, rounds)])
            if estimates and 10 * number <= len(docs):  # or the samples would overlap too much
                estimated.append([name, number, *estimate_row(docs, number, estimates)])
        if name == "Source files":
            row = prediction_row(docs, 70, rounds, "passages")
            controls.append(["Control: source files, passed as passages", 70, *row])
        if name == "Abstracts on bacteria":
            row = prediction_row(docs, 400, rounds, "twice")
            controls.append(["Control: abstracts, each twice", 400, *row])
    each = [f"{what}, {f}×" for f in FACTORS for what in ("Error", "Margin", "Covered")]
    show(["Corpus", "Documents", *each, "Warned", "Missed in silence"], predicted + controls)
    kinds = [
        "β",
        "Distinct words",
        "Singletons",
        "β of one order",
        "The same, by the usual formula",
    ]
    show(["Corpus", "Documents", *kinds], estimated)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="samples for each prediction")
    parser.add_argument("--estimates", type=int, default=100, help="samples for each estimate")
    warnings.simplefilter("ignore", heaps.Doubt)
    main(**vars(parser.parse_args()))
