"""Any corpus's word statistics: Zipf's law, entropy, Heaps' law and the vocabulary to come."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws import corpora, entropy, heaps, uncertainty, words, zipf
from tokenlaws.support import seeds
from tokenlaws.support.counts import Counts, ranked
from tokenlaws.support.errors import InputError

LEAST_WORDS, LEAST_TYPES = 1000, 100
MIDDLE, FACTORS, ROUNDS, SPLITS = (10, 1000), (2, 10), 100, 12
LISTED = "as listed"
"""The word rule of a frequency list, which somebody else cut into words."""
ALL_RANKS, MIDDLE_RANKS = "exponent, all ranks", "exponent, ranks 10 to 1,000"
ENTROPY, CORRECTED = "entropy, nats per word", "entropy, bias-corrected"
BETA, TYPES = "Heaps exponent", "distinct words"


@dataclass(frozen=True, eq=False)
class Text:
    """A corpus cut into words by a ``rule``. A frequency list has only its ``counts``."""

    name: str
    rule: str
    counts: pd.Series
    docs: corpora.Corpus | None = None
    encoded: words.Encoded | None = None

    def __post_init__(self) -> None:
        if self.size < LEAST_WORDS or len(self.counts) < LEAST_TYPES:
            raise InputError(
                f"{self.name} is too small to fit: it has {self.size:,} words of "
                f"{len(self.counts):,} types. The report needs {LEAST_WORDS:,} words of "
                f"{LEAST_TYPES} types."
            )

    @property
    def size(self) -> int:
        """The number of words."""
        return int(self.counts.sum())

    @property
    def sample(self) -> words.Encoded | pd.Series:
        """What grows: whole documents where there are any, and otherwise single words."""
        return self.counts if self.encoded is None else self.encoded


def read(docs: corpora.Corpus, rule: str) -> Text:
    """Cut documents into words. The rule ``auto`` suits their script."""
    spread = docs[:: len(docs) // 500 + 1]  # a file may open in another language than it goes on in
    rule = words.rule_for(spread) if rule == "auto" else rule
    text = words.encode(docs, rule, min_words=1).passages(longer_than=100)
    if (longest := text.lengths.max()) > len(text.ids) / 5:  # it could not be dealt into halves
        place, pieces = text.lengths.argmax(), np.diff([*range(0, longest, 100), longest])
        text = replace(text, lengths=np.r_[text.lengths[:place], pieces, text.lengths[place + 1 :]])
    return Text(docs.name, rule, text.counts(), docs, text)


def _is_wrapped(lines: list[str]) -> bool:
    """Whether most lines are nearly as long as the longest, and stop inside a sentence."""
    margin = np.quantile([len(line) for line in lines], 0.95)
    full = [line for line in lines if 0.8 * margin <= len(line) and line.rstrip()[-1].isalpha()]
    return margin < 120 and len(full) > 0.4 * len(lines)


def reaches_middle(text: Text) -> bool:
    """Whether every middle rank is clear of the words seen once or twice, which flatten a fit."""
    return text.counts.iloc[: MIDDLE[1]].min() > 2


def remarks(text: Text) -> list[str]:
    """What a reader should know about how the words were counted."""
    if text.docs is None or text.encoded is None:
        return ["It has no documents, so its intervals take each word to be independent."]
    docs, some, found = text.docs, text.docs[:: len(text.docs) // 500 + 1], []
    if words.lacks_spaces(some):
        ways = {"characters": "each character counts as one word", "unicode": "ICU finds its words"}
        way = ways.get(text.rule, "this word rule does not find its words")
        found.append(f"It is written without spaces, so {way}.")
    if "one document per line" in docs.notes and _is_wrapped(some):
        found.append(
            "Its lines look wrapped, so its documents are scraps and its intervals too narrow. "
            "Try unit='paragraph'."
        )
    if 10 * sum(bool(re.search(r"</\w+>|<\w+ ?/>", doc[:5000])) for doc in some) > len(some):
        found.append("It holds HTML tags, and their names count as words.")
    if dropped := text.encoded.dropped:
        found.append(f"{dropped:,} document(s) with no word, counted only towards BPE.")
    if len(text.encoded.lengths) + dropped > len(docs):
        found.append(
            "Few documents hold much of it, so they are cut into passages of 100 words. Passages "
            "of one text resemble each other, so the intervals are too narrow to speak for others."
        )
    if repeats := len(docs) - len(set(docs)):
        found.append(f"{repeats:,} repeated document(s) kept.")
    return found


def statistics(counts: Counts) -> dict[str, float]:
    return {
        ALL_RANKS: zipf.fit_ols(counts).exponent,
        MIDDLE_RANKS: zipf.fit_ols(counts, MIDDLE).exponent,
        ENTROPY: entropy.shannon(counts),
        CORRECTED: entropy.shannon(counts, "chao"),
    }


def _margin(sample: Any, statistic: Callable[[Any], Any], seed: int) -> Any:
    """As ``uncertainty.margin``. Counts have no documents, so their words are halved instead."""
    if isinstance(sample, words.Encoded):
        return uncertainty.margin(sample, statistic, SPLITS, seed)
    counts = ranked(sample, whole=True).astype(np.int64)
    halves = (seeds.stream(seed, f"half {n}").binomial(counts, 0.5) for n in range(SPLITS))
    gaps = [np.subtract(statistic(half), statistic(counts - half)) for half in halves]
    return stats.t.ppf(0.975, SPLITS) * np.sqrt(np.mean(np.square(gaps), axis=0)) / 2


def with_margins(sample: Any, seed: int) -> pd.DataFrame:
    """Each ``statistic`` of encoded words or of counts, as a ``value`` with its 95% margin."""
    counts = sample.counts() if isinstance(sample, words.Encoded) else sample
    found = pd.Series(statistics(counts), name="value").rename_axis("statistic")
    margins = _margin(sample, lambda counts: [*statistics(counts).values()], seed)
    return found.reset_index().assign(value_margin=margins)


def power_law(counts: Counts, seed: int) -> dict[str, float]:
    """The fit of highest likelihood and its test; nothing if there are too few different counts."""
    try:
        fit, test = zipf.fit_power_law(counts), zipf.bootstrap_power_law(counts, ROUNDS, seed)
    except InputError:
        return {}
    limits = dict(zip(("alpha_low", "alpha_high"), test.interval, strict=True))
    tail = {"xmin": fit.xmin, "tail": fit.tail, "rank_exponent": fit.rank_exponent}
    return {"alpha": fit.alpha, **limits, **tail, "p": test.p_value}


def _shuffled_beta(counts: Any) -> float:
    sizes = np.linspace(0.005, 1, 200) * counts.sum()
    curve = {"tokens": sizes, "types": heaps.expected_types(counts, sizes)}
    return heaps.fit(pd.DataFrame(curve)).beta


def growth(sample: Any, seed: int, size: int | None = None) -> pd.DataFrame:
    """``heaps.estimate`` up to each length, or at one ``size``. Counts give their own length."""
    if isinstance(sample, words.Encoded):
        return heaps.estimate(sample, size and [size], seed=seed)  # type: ignore[arg-type]
    counts = ranked(sample, whole=True)
    # For independent words, the variance of the types is the number that a doubling would add.
    added = heaps.predict(counts, 2 * counts.sum()).types.item() - len(counts)
    row = {"tokens": int(counts.sum()), "beta": _shuffled_beta(counts)}
    row |= {"beta_margin": _margin(counts, _shuffled_beta, seed), "types": len(counts)}
    row |= {"types_margin": 1.96 * np.sqrt(max(added, 0)), "singletons": np.sum(counts == 1)}
    return pd.DataFrame([row])


def forecast(text: Text, seed: int) -> pd.DataFrame:
    """The ``types`` in each ``factor`` times the text, beside the same step tried on a part of it.

    ``backtest_error`` is how far off the text's own vocabulary is, when predicted from a part that
    is smaller by that factor. ``backtest_inside`` is whether that prediction's margin held it.
    """
    table = heaps.predict(text.sample, [factor * text.size for factor in FACTORS])
    tried = heaps.backtest(text.sample, FACTORS, seed).set_index("factor")
    tried = tried[["sample", "predicted", "predicted_margin", "error", "inside"]]
    table = table.set_axis(pd.Index(FACTORS, name="factor")).join(tried.add_prefix("backtest_"))
    return table.reset_index()
