"""The findings on the front page and in the README, computed from the recorded runs."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tokenlaws_book import records
from tokenlaws_book.chapters.attention_iid import neighbours
from tokenlaws_book.chapters.bpe_emergence import schemes
from tokenlaws_book.chapters.how_many_words import prediction
from tokenlaws_book.chapters.like_a_person import closest
from tokenlaws_book.chapters.vocabulary_size import model_size, vocabulary_size
from tokenlaws_book.chapters.what_moves_heaps import variations
from tokenlaws_book.shared import lineup, model_entropy, reading
from tokenlaws_book.shared.boundaries import ACROSS, CLASSIC

# A headline, a sentence of evidence, and the chapter that teaches it.
Item = tuple[str, str, str]


def _counting() -> Iterator[Item]:
    run = records.load(chapter := "03_bpe_emergence")
    fresh = reading.judge(reading.deepest(run["subset"]), reading.TOKENS).found
    whole = run["sizes"].groupby("rule").last()
    shuffled = schemes.summary(run["schemes"]).exponent["shuffled characters, BPE"]
    yield (
        "BPE does bring the Zipf exponent to 1, under two readings of paper B.",
        f"It is {whole.exponent[ACROSS]:.2f} on all 50,000 film reviews, with merges across "
        f"spaces. On 1,000 split at spaces, a reading that we found by searching, it is "
        f"{fresh.exponent:.2f}, and the paper's other counts follow too.",
        chapter,
    )
    yield (
        "Its numbers drift with more text, and a power law needs no language.",
        f"Under the second the exponent is {whole.exponent[CLASSIC]:.2f} on all the reviews, and "
        f"{shuffled:.2f} on 1,000 with their characters shuffled.",
        chapter,
    )


def _transformers() -> Iterator[Item]:
    entropies = records.load(chapter := "04_transformer_entropies")
    ratio = lineup.arm(model_entropy.ratios(model_entropy.joined(entropies))).corpus_eq17_stable
    yield (
        "Our transformers' entropy does not meet the paper's formula.",
        f"At 10,000 merges the formula is still {ratio[10_000]:.1f} times as large, down "
        f"from {ratio[100]:.1f} at 100.",
        chapter,
    )
    run = records.load(chapter := "05_attention_iid")
    pairs = neighbours.main(run, "information").query("lag == 1").corrected
    share = lineup.arm(neighbours.measures(run, entropies)).gap_share
    yield (
        "Deep tokens are still far from independent.",
        f"From 100 merges to 10,000, the context's share of a token's entropy falls from "
        f"{share[100]:.0%} to {share[10_000]:.0%}, but neighbours go from sharing {pairs[100]:.1f} "
        f"nats to at least {pairs[10_000]:.1f}.",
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
    run = records.load(chapter := "10_vocabulary_size")
    losses, names = run["losses"], ["highest R²", vocabulary_size.RANDOM, vocabulary_size.MIDDLE]
    (zipfian, chance, constant), (without, _, _) = (
        vocabulary_size.ranking(rows).transformer[names]
        for rows in (losses, losses[losses["size"] < losses["size"].max()])
    )
    picks = model_size.choices(model_size.with_unigram(run["widths"], losses))
    level = picks.regret[picks.predictor == model_size.LEVELS_OFF].max()
    yield (
        "The most Zipfian vocabulary was not the best, but one where the fit levels off did well.",
        f"The first cost a small transformer {zipfian:.1%} of loss ({without:.1%} without our "
        f"largest size), against {chance:.1%} at random and {constant:.1%} for a fixed size. The "
        f"second cost three smaller ones {level:.1%} at most.",
        chapter,
    )


def _people() -> Iterator[Item]:
    run = records.load(chapter := "11_like_a_person")
    found, cases = closest.located(run).temperature, closest.given_away(run)
    people = cases.kind.isin([closest.SAME, closest.OTHER])
    yield (
        "The right temperature gives a model as many words as people use, but not the same ones.",
        f"Over five small models and three subjects it runs from {found.min():.2f} to "
        f"{found.max():.2f}. Something else still differs in {cases.caught[~people].sum()} of "
        f"those {len(found)} cases, and in {cases.caught[cases.kind == closest.SAME].mean():.0%} "
        "when people take the model's place.",
        chapter,
    )


def _items() -> list[Item]:
    return [*_counting(), *_transformers(), *_heaps(), *_sizes(), *_people()]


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
