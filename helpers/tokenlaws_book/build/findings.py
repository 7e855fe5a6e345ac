"""The findings on the front page and in the README, computed from the recorded runs."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tokenlaws_book import records
from tokenlaws_book.studies import (
    lineup,
    model_entropy,
    neighbours,
    prediction,
    reading,
    schemes,
    variations,
    vocabulary_size,
)
from tokenlaws_book.studies.boundaries import CLASSIC

# A headline, a sentence of evidence, and the chapter that teaches it.
Item = tuple[str, str, str]


def _counting() -> Iterator[Item]:
    run = records.load(chapter := "03_bpe_emergence")
    fresh = reading.judge(reading.deepest(run["subset"]), reading.TOKENS).found
    whole = run["sizes"].groupby("rule").last().loc[CLASSIC]
    shuffled = schemes.summary(run["schemes"]).exponent["shuffled characters, BPE"]
    yield (
        "Paper B's counts can be reproduced, on about 1,000 film reviews.",
        f"Under a reading that we found by searching, 10,000 merges bring the Zipf exponent to "
        f"{fresh.exponent:.2f}.",
        chapter,
    )
    yield (
        "Its numbers drift with more text, and a power law needs no language.",
        f"Under that reading the exponent is {whole.exponent:.2f} on all 50,000 reviews, and "
        f"{shuffled:.2f} on 1,000 with their characters shuffled.",
        chapter,
    )


def _transformers() -> Iterator[Item]:
    run = records.load(chapter := "04_transformer_entropies")
    ratio = lineup.arm(model_entropy.ratios(model_entropy.joined(run))).corpus_eq17_stable
    yield (
        "Our transformers' entropy does not meet the paper's formula.",
        f"At 10,000 merges the formula is still {ratio[10_000]:.1f} times as large. Our "
        "shallowest model just misses the bar that we set for a verdict.",
        chapter,
    )
    run = records.load(chapter := "05_attention_iid")
    pairs = neighbours.main(run, "information").query("lag == 1").corrected
    yield (
        "Deeper tokens share more information with their neighbours.",
        f"Our estimate, a lower bound, rises from {pairs[100]:.1f} nats at 100 merges to "
        f"{pairs[10_000]:.1f} at 10,000.",
        chapter,
    )


def _heaps() -> Iterator[Item]:
    run = records.load(chapter := "07_what_moves_heaps")
    arms = variations.compare(run, variations.DECODINGS)
    yield (
        "Decoding decides whether a model's vocabulary outgrows a human's.",
        f"In {arms.tokens.max():,} words, GPT-Neo 125M uses from {arms.types.min():,.0f} to "
        f"{arms.types.max():,.0f} distinct ones, and people use {arms.types['human']:,.0f}.",
        chapter,
    )
    tests = records.load(chapter := "09_how_many_words")["backtests"].query("factor == 10")
    errors = prediction.errors(tests).loc["tokens", "held out"]
    yield (
        "Heaps' law is bad at predicting a vocabulary.",
        f"From a random tenth of a text's words it is off by {errors['fitted law']:.0f}% on "
        f"average, and `heaps.predict` by {errors[prediction.DEFAULT]:.0f}%.",
        chapter,
    )


def _sizes() -> Iterator[Item]:
    losses = records.load(chapter := "10_vocabulary_size")["losses"]
    (zipfian, chance), (without, chance_without) = (
        vocabulary_size.ranking(rows).transformer[["highest R²", vocabulary_size.RANDOM]]
        for rows in (losses, losses[losses["size"] < losses["size"].max()])
    )
    yield (
        "Our one small test does not show that Zipf's law picks a good size of vocabulary.",
        f"The most Zipfian size cost a transformer {zipfian:.1%} of loss, against {chance:.1%} at "
        f"random; with the largest size left out, {without:.1%} against {chance_without:.1%}.",
        chapter,
    )


def _items() -> list[Item]:
    return [*_counting(), *_transformers(), *_heaps(), *_sizes()]


def markdown(link: str) -> str:
    """A numbered list. ``link`` is formatted with each item's chapter and number."""
    lines = []
    for place, (headline, evidence, chapter) in enumerate(_items(), 1):
        text = textwrap.fill(f"{place}. **{headline}** {evidence}", 100, subsequent_indent="   ")
        lines += [
            text,
            "   " + link.format(chapter=chapter, number=int(chapter[:2])),
        ]
    return "\n".join(lines)


def readme(path: Path) -> str:
    """The README's text, with today's findings as its numbered list."""
    found = markdown("[Chapter {number}](notebooks/{chapter}.ipynb)")
    return re.sub(
        r"(?ms)^1\. .*?(?=\n\n)", lambda _: found, path.read_text(encoding="utf-8"), count=1
    )
