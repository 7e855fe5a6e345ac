"""How well ``heaps.predict`` foresees a vocabulary at 2 to 100 times a sample.

Usage: python benchmarks/forecast.py {choosing,testing} [--generated FOLDER], with TOKENLAWS_DATA
set. FOLDER holds GPT-Neo's text, as one file for each run.

The plan was fixed before any method was tried. The method and every constant in it are chosen on
``CHOOSING`` alone, and on GPT-Neo's runs with unrestricted sampling. ``TESTING`` and GPT-Neo's
other runs, the longest among them, only test it.

Each text loses its copies and is cut to three sizes: all of it, a third and a ninth. Each is
predicted from random documents that hold 1/2, 1/10, 1/30 and 1/100 of it, if those are at least ten
documents and 1,000 words. English is cut both by the default rule and by the Heaps paper's. A
text's error is the mean of |predicted / true - 1|, and every text weighs the same.

A new method replaces the bending slope only if, on the testing texts, its error is lower at 30 and
at 100 times, and at most half a point higher at 10 times, both over all texts and over those in
other languages. The aim is 10% at 30 times and 20% at 100 times, for human and for generated text,
with margins that cover 95%.
"""

import argparse
import os
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tokenlaws import copies, corpora, heaps, words
from tokenlaws.heaps import trials

CHOOSING = {
    "human": ["20newsgroups", "en_moby_dick", "ohsumed", "pubmed_cohen2006", "sms_spam"],
    "other languages": ["zh_hongloumeng", "de_buddenbrooks"],
    "generated": [
        "human_vs_llm:1",
        "stories:claude-3-opus",
        "stories:gpt-3.5-turbo",
        "alpaca_eval:Qwen1.5-1.8B-Chat",
        "alpaca_eval:llama-2-70b-chat-hf",
    ],
}
TESTING = {
    "human": ["ag_news", "imdb", "pubmed_bacteria_lowercase", "sotu", "stories:human"],
    "other languages": ["fr_madame_bovary", "ru_ottsy_i_deti"],
    "generated": [
        "stories:claude-3-sonnet",
        "stories:gpt-4-turbo-preview",
        "alpaca_eval:Qwen1.5-72B-Chat",
        "alpaca_eval:Meta-Llama-3.1-8B-Instruct-Turbo",
        "alpaca_eval:Meta-Llama-3.1-405B-Instruct-Turbo",
    ],
}
FACTORS, SHARES = (2, 10, 30, 100), (1, 3, 9)
GROUPED_BY = {"human_vs_llm": "label", "stories": "author", "alpaca_eval": "model"}


def load(name: str) -> list[str]:
    data = Path(os.environ["TOKENLAWS_DATA"])
    if ":" in name:
        corpus, group = name.split(":")
        rows = pd.read_parquet(data / corpus / "train.parquet").astype(str)
        return rows.text[rows[GROUPED_BY[corpus]] == group].tolist()
    if (book := data / "books" / f"{name}.txt").exists():
        return corpora.load(book, unit="paragraph")
    return corpora.load(name)


def texts(half: str, generated: Path | None) -> Iterator[tuple[str, str, words.Encoded]]:
    """Each text's kind, its name, and its words under each rule."""
    lists = CHOOSING if half == "choosing" else TESTING
    named = [(kind, name, load) for kind, names in lists.items() for name in names]
    for file in sorted(generated.iterdir()) if generated else ():
        if ("unrestricted" in file.name) == (half == "choosing"):
            named.append(("GPT-Neo", file.name, lambda name: corpora.load(generated / name)))
    for kind, name, read in named:
        docs = read(name)
        for rule in ["auto"] if kind == "other languages" else ["auto", "delete_punctuation"]:
            yield kind, name, copies.drop(words.encode(docs, rule))


def samples(text: words.Encoded, rounds: int) -> Iterator[tuple[int, words.Encoded, int, int]]:
    """A factor, a sample, and the tokens and types of a text that many times as long around it."""
    for seed in range(rounds):
        shuffled = text.sample(len(text.ids), seed)
        for share in SHARES:
            tokens = len(text.ids) // share
            types = np.count_nonzero(np.bincount(shuffled.ids[:tokens]))
            for factor in FACTORS:
                sample = shuffled.sample(max(tokens // factor, 1), seed=None)
                if len(sample.ids) >= 1000 and len(sample.lengths) >= 10:
                    yield factor, sample, tokens, types


def main(half: str, generated: Path | None, rounds: int) -> None:
    rows = []
    for kind, name, text in texts(half, generated):
        for factor, sample, tokens, types in samples(text, rounds):
            _, guess, margin = heaps.predict(sample, tokens).iloc[0]
            error = guess / types - 1
            covered = abs(guess - types) <= margin
            known = heaps.predict(sample, len(sample.ids) / np.array([4, 2, 1])).types.to_numpy()
            bent = trials.extended(known, tokens / len(sample.ids), steady=0)
            measured = abs(bent / types - 1), abs(error), error, margin / guess, covered
            rows.append((kind, name, factor, *measured))
    columns = ["kind", "text", "factor", "bending slope", "error", "bias", "margin", "covered"]
    by_text = pd.DataFrame(rows, columns=columns).groupby(columns[:3]).mean()
    by_kind = by_text.groupby(["kind", "factor"]).mean()
    for table in (by_text, by_kind, by_text.groupby("factor").mean()):
        print((100 * table).unstack("factor").round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["choosing", "testing"])
    parser.add_argument("--generated", type=Path)
    parser.add_argument("--rounds", type=int, default=8)
    warnings.simplefilter("ignore", heaps.Doubt)
    main(**vars(parser.parse_args()))
