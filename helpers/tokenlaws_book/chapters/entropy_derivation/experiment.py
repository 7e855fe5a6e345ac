"""Chapter 2: Eq. 17 against the measured entropy, by anchor, size, word rule and cleaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tokenlaws import corpora, entropy, words
from tokenlaws_book import experiments
from tokenlaws_book.chapters.entropy_derivation import derivation, zipf_entropy
from tokenlaws_book.shared import subsets, word_counts

SIMULATED_TYPES = 50_000


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    compare: list[str]
    rule: str
    anchor: int
    subset: int
    subset_rule: str
    sizes: list[int]
    draws: int


def assess(counts: pd.Series, anchor: int) -> dict[str, float]:
    """The entropy, beside Eq. 17 at the anchor and in the middle of the stable range."""
    rank = min(anchor, len(counts))
    first, last, centre = entropy.stable_range(counts)
    return {
        "measured": entropy.shannon(counts),
        "eq17": entropy.zipf_prediction(counts, rank),
        "mass": entropy.implied_mass(counts, rank),
        "normalised": entropy.exact_zipf(len(counts)),
        "first": first,
        "last": last,
        "eq17_stable": entropy.zipf_prediction(counts, centre),
    }


def reproduction(docs: Sequence[str], settings: Settings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The paper's Fig. 2 on random subsets: a row for each, and its error at each anchor."""
    fresh = subsets.draw(docs, settings.subset, settings.draws, settings.seed)
    drawn = [words.count(subset, settings.subset_rule) for subset in fresh]
    rows = (
        assess(counts, settings.anchor) | zipf_entropy.middle_errors(counts) for counts in drawn
    )
    return pd.DataFrame(rows), pd.concat(
        zipf_entropy.error_curve(counts, 120).assign(draw=f"draw {number}")
        for number, counts in enumerate(drawn, start=1)
    )


def by_size(docs: Sequence[str], settings: Settings) -> pd.DataFrame:
    """Each random subset, under each word rule."""
    rows = []
    for place, subset in subsets.ladder(docs, settings.sizes, settings.draws, settings.seed):
        for rule in word_counts.RULES:
            counts = words.count(subset, rule)
            found = assess(counts, settings.anchor) | zipf_entropy.middle_errors(counts)
            rows.append({"rule": rule, **place, **found})
    return pd.DataFrame(rows)


def whole(encoded: Mapping[str, words.Encoded], anchor: int, seed: int) -> pd.DataFrame:
    """Each corpus whole, with margins."""
    return pd.DataFrame(
        {"corpus": name} | assess(text.counts(), anchor) | zipf_entropy.margins(text, anchor, seed)
        for name, text in encoded.items()
    )


def by_cleaning(docs: corpora.Corpus, anchor: int) -> pd.DataFrame:
    """Each version of the text, under each word rule."""
    return pd.DataFrame(
        {"text": version, "rule": rule, **assess(words.count(text, rule), anchor)}
        for version, text in zipf_entropy.versions(docs.name, docs).items()
        for rule in word_counts.RULES
    )


def trimmed(counts: pd.Series, anchor: int) -> pd.DataFrame:
    """Eq. 17 without the words that are seen fewer than ``least_count`` times."""
    rows = []
    for least in (1, 2, 5, 10, 20, 50, 100):
        if len(kept := counts[counts >= least]) > 1:
            rank = min(anchor, len(kept))
            measured, eq17 = entropy.shannon(kept), entropy.zipf_prediction(kept, rank)
            mass = entropy.implied_mass(kept, rank)
            rows.append((least, len(kept), measured, eq17, eq17 / measured - 1, mass))
    return pd.DataFrame(rows, columns=["least_count", "types", "measured", "eq17", "error", "mass"])


def bias(seed: int) -> pd.DataFrame:
    """Both estimates of an exact Zipf distribution's entropy, from ten samples of each size."""
    chance, law = np.random.default_rng(seed), 1 / np.arange(1, SIMULATED_TYPES + 1)
    return pd.DataFrame(
        {"tokens": size, "estimator": how, "entropy": entropy.shannon(sample, how)}
        for size in np.geomspace(1e3, 1e7, 9).astype(int)
        for sample in chance.multinomial(size, law / law.sum(), size=10)
        for how in ("plugin", "chao")
    )


def run(settings: Settings) -> experiments.Results:
    """Check the algebra, reproduce the paper's test of it, and find that test's limits."""
    results, limit, seed = experiments.Results(), settings.limit, settings.seed
    first = results.uses(corpora.load(settings.corpus, limit, seed, **settings.reading))
    texts = [first, *(results.uses(corpora.load(name, limit, seed)) for name in settings.compare)]
    held_out = subsets.held_out(settings.corpus, limit, seed, **settings.reading)
    fresh = results.uses(held_out) if held_out else first
    results["subset"], results["subset_anchors"] = reproduction(fresh, settings)
    results["sizes"] = by_size(first, settings)

    encoded = {docs.name: words.encode(docs, settings.rule, min_words=1) for docs in texts}
    results["summary"] = whole(encoded, settings.anchor, seed)
    results["anchors"] = pd.concat(
        zipf_entropy.error_curve(text.counts()).assign(corpus=name)
        for name, text in encoded.items()
    )
    results["rules"] = by_cleaning(first, settings.anchor)
    results["trimmed"] = trimmed(encoded[first.name].counts(), settings.anchor)
    results["bias"] = bias(seed)
    results.numbers = {
        "equations_checked": int((derivation.steps().difference == "0").sum()),
        "identity_error": derivation.identity_error(),
        **results["summary"].drop(columns="corpus").iloc[0],
    }
    return results
