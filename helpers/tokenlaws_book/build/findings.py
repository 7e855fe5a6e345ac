"""The findings on the front page and in the README, computed from the recorded runs."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tokenlaws_book import records
from tokenlaws_book.studies import (
    lineup,
    local_attention,
    matching,
    model_entropy,
    neighbours,
    prediction,
    reading,
    schemes,
    variations,
    vocabulary_size,
)
from tokenlaws_book.studies.boundaries import CLASSIC

# A headline, its evidence, and the chapter and anchor of the figure that shows it.
Item = tuple[str, str, str, str]


def _counting() -> Iterator[Item]:
    run = records.load(chapter := "03_bpe_emergence")
    fresh = reading.judge(reading.deepest(run["subset"]), reading.TOKENS).found
    whole = run["sizes"].groupby("rule").last().loc[CLASSIC]
    shuffled = schemes.summary(run["schemes"]).exponent["shuffled characters, BPE"]
    yield (
        "Paper B's counts can be reproduced, on about 1,000 film reviews.",
        f"With the classic form of BPE, 10,000 merges bring the Zipf exponent to "
        f"{fresh.exponent:.2f}, and the paper's formula for entropy is {fresh.error:.0%} too high. "
        "We found this reading by searching, and confirmed it on fresh reviews.",
        chapter,
        "confirmation",
    )
    yield (
        "Its numbers drift with more text, and a power law needs no language.",
        f"On all 50,000 reviews the exponent is {whole.exponent:.2f}, and the formula is "
        f"{whole.error:.0%} too high. On 1,000 reviews with their characters shuffled, BPE still "
        f"makes a power law, with exponent {shuffled:.2f}.",
        chapter,
        "sizes",
    )


def _transformers() -> Iterator[Item]:
    run = records.load(chapter := "04_transformer_entropies")
    ratio = lineup.arm(model_entropy.ratios(model_entropy.joined(run))).corpus_eq17_stable
    yield (
        "Our transformers' entropy does not meet the formula.",
        f"The formula is {ratio[100]:.1f} times a model's entropy at 100 merges, much as the paper "
        f"says. At 10,000, where the paper has agreement, it is still {ratio[10_000]:.1f} times. "
        "Something like agreement appears only in models that have learnt little. "
        "Our shallowest model just loses to an n-gram table, so the scorecard gives no verdict.",
        chapter,
        "figure-6",
    )
    run = records.load(chapter := "05_attention_iid")
    weight = local_attention.pooled(local_attention.trained(run))["mean"]
    pairs = neighbours.main(run, "information").query("lag == 1").corrected
    yield (
        "Deeper tokens are not more independent of their neighbours.",
        f"They share {pairs[100]:.1f} nats of information at 100 merges and {pairs[10_000]:.1f} at "
        f"10,000, although the mean weight of local attention falls from {weight[100]:.3f} to "
        f"{weight[10_000]:.3f}.",
        chapter,
        "information",
    )


def _heaps() -> Iterator[Item]:
    run = records.load(chapter := "07_what_moves_heaps")
    arms = variations.compare(run, variations.DECODINGS)
    far = matching.follow(run, ["top-k 50"]).iloc[0]
    yield (
        "Decoding decides whether a model's vocabulary outgrows a human's.",
        f"In {arms.tokens.max():,} words, GPT-Neo 125M uses from {arms.types.min():,.0f} to "
        f"{arms.types.max():,.0f} distinct ones, according to how its tokens are drawn. The human "
        f"abstracts use {arms.types['human']:,.0f}. Top-k 50 matches them there, but the match "
        f"does not last: in {far.tokens:,} words it has {far.ratio:.2f} times their vocabulary.",
        chapter,
        "six-decodings",
    )
    tests = records.load(chapter := "09_how_many_words")["backtests"].query("factor == 10")
    errors = prediction.errors(tests).loc["tokens", "held out"]
    yield (
        "Heaps' law is bad at predicting a vocabulary.",
        f"From a tenth of a text it is off by {errors['fitted law']:.0f}% on average, on texts "
        f"that we held out. `heaps.predict` lets the slope bend, and is off by "
        f"{errors[prediction.DEFAULT]:.0f}%.",
        chapter,
        "mean-errors",
    )


def _sizes() -> Iterator[Item]:
    losses = records.load(chapter := "10_vocabulary_size")["losses"]
    regret = vocabulary_size.ranking(losses).transformer
    yield (
        "Zipf's law is no guide to the size of a vocabulary.",
        f"Choosing the size whose tokens fit the law best costs a small transformer "
        f"{regret['highest R²']:.1%} of loss, and choosing at random "
        f"{regret[vocabulary_size.RANDOM]:.1%}. Choosing by an n-gram "
        f"model's loss costs {regret['lowest 5-gram loss']:.1%}.",
        chapter,
        "ranking",
    )


def _items() -> list[Item]:
    return [*_counting(), *_transformers(), *_heaps(), *_sizes()]


def markdown(link: str) -> str:
    """A numbered list. ``link`` is formatted with each item's chapter, number and anchor."""
    lines = []
    for place, (headline, evidence, chapter, anchor) in enumerate(_items(), 1):
        text = textwrap.fill(f"{place}. **{headline}** {evidence}", 100, subsequent_indent="   ")
        lines += [
            text,
            "   " + link.format(chapter=chapter, number=int(chapter[:2]), anchor=anchor),
        ]
    return "\n".join(lines)


def readme(path: Path) -> str:
    """The README's text, with today's findings as its numbered list."""
    found = markdown("[Chapter {number}](notebooks/{chapter}.ipynb)")
    return re.sub(
        r"(?ms)^1\. .*?(?=\n\n)", lambda _: found, path.read_text(encoding="utf-8"), count=1
    )
