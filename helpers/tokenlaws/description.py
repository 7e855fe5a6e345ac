"""Any corpus's word statistics: Zipf's law, entropy, Heaps' law and the vocabulary to come."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tokenlaws import cautions, copies, corpora, entropy, heaps, uncertainty, words, zipf
from tokenlaws.support import seeds
from tokenlaws.support.counts import Counts, ranked
from tokenlaws.support.errors import InputError

LEAST_WORDS, LEAST_TYPES, LEAST_DOCUMENTS = 1000, 100, cautions.LEAST_DOCUMENTS
MIDDLE, FACTORS, ROUNDS, SPLITS = (10, 1000), (2, 10), 100, 12
LISTED = "as listed"
"""The word rule of a frequency list, which somebody else cut into words."""
ALL_RANKS, MIDDLE_RANKS = "exponent, all ranks", "exponent, ranks 10 to 1,000"
ENTROPY, CORRECTED = "entropy, nats per word", "entropy, bias-corrected"
BETA, TYPES = "Heaps exponent", "distinct words"
_SHARES = np.linspace(0.005, 1, 200)
_MISREAD = ("markup", "numbered")
STATISTICS = (ALL_RANKS, MIDDLE_RANKS, ENTROPY, CORRECTED)


@dataclass(frozen=True, eq=False)
class Text:
    """A corpus cut into words by a ``rule``. A frequency list has only its ``counts``.

    ``uncut`` has the real documents. So has ``encoded``, unless they are too few to give a margin:
    it then has passages of 100 words.
    """

    name: str
    rule: str
    counts: pd.Series
    docs: corpora.Corpus | None = None
    encoded: words.Encoded | None = None
    uncut: words.Encoded | None = None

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

    @property
    def in_passages(self) -> bool:
        """Whether ``encoded`` has passages in place of documents."""
        return self.uncut is not None and len(self.uncut.lengths) < LEAST_DOCUMENTS

    @cached_property
    def is_cut(self) -> bool:
        """Whether it is the top of a longer list of counts."""
        return self.encoded is None and heaps.looks_cut(self.counts)

    @cached_property
    def copies(self) -> pd.DataFrame | None:
        """What ``copies.find`` gives for its documents."""
        return None if self.uncut is None else copies.find(self.uncut)

    @cached_property
    def without_copies(self) -> "Text | None":
        """Itself, unless its copies matter. None if too little is left without them."""
        if not (self.docs and self.uncut and cautions.copies_matter(self.uncut, self.copies)):
            return self
        assert self.copies is not None
        gone = set(copies.worded(self.docs, self.uncut, self.rule)[self.copies.document])
        kept = (doc for place, doc in enumerate(self.docs) if place not in gone)
        docs = corpora.Corpus(kept, self.name, self.docs.label, self.docs.notes, self.docs.column)
        try:
            return _text(docs, self.rule, copies.without(self.uncut, self.copies))
        except InputError:
            return None


def _text(docs: corpora.Corpus, rule: str, uncut: words.Encoded) -> Text:
    text = uncut.passages(longer_than=100) if len(uncut.lengths) < LEAST_DOCUMENTS else uncut
    return Text(docs.name, rule, text.counts(), docs, text, uncut)


def read(docs: corpora.Corpus, rule: str) -> Text:
    """Cut documents into words. The rule ``auto`` suits their script."""
    rule = words.rule_for(cautions.spread(docs)) if rule == "auto" else rule
    uncut = words.encode(docs, rule, min_words=1)
    try:
        return _text(docs, rule, uncut)
    except InputError as error:  # a trial on a few lines should show how the rest will be misread
        found = [one for one in cautions.of_documents("", docs, uncut) if one.kind in _MISREAD]
        also = (f"Also, {one.finding}, so {cautions.FOLLOWS[one.kind]}." for one in found)
        raise InputError(" ".join([str(error), *also])) from None


def reaches_middle(text: Text) -> bool:
    """Whether every middle rank is clear of the words seen once or twice, which flatten a fit."""
    return text.counts.iloc[: MIDDLE[1]].min() > 2


def check(text: Text, measured: Text | None = None) -> list[cautions.Caution]:
    """What must be said before any figure of a text, or of what is ``measured`` in its place."""
    measured = measured or text
    if text.uncut and measured.docs and measured.uncut:
        found = cautions.of_copies(text.name, text.uncut, text.copies)
        return found + cautions.of_documents(text.name, measured.docs, measured.uncut)
    finding = f"the list stops at a count of {text.counts.min():,}, like the top of a longer one"
    return [cautions.Caution(text.name, "cut", finding)] * text.is_cut


def notes(text: Text) -> list[str]:
    """How the words were counted, where that calls for no caution."""
    if text.docs is None or text.uncut is None or text.copies is None:
        return ["It has no documents, so its intervals take each word to be independent."]
    found = []
    if words.lacks_spaces(cautions.spread(text.docs)):
        ways = {"characters": "each character counts as one word", "unicode": "ICU finds its words"}
        way = ways.get(text.rule, "this word rule does not find its words")
        found.append(f"It is written without spaces, so {way}.")
    if dropped := text.uncut.dropped:
        found.append(f"{dropped:,} document(s) with no word, counted only towards BPE.")
    if len(text.copies) and not cautions.copies_matter(text.uncut, text.copies):
        share = f"under {cautions.MATTERS:.0%} of the words"
        found.append(f"{len(text.copies):,} repeated document(s) kept, with {share}.")
    return found


def remarks(text: Text) -> list[str]:
    """What a reader should know of a text that is measured as given: cautions, and then notes."""
    found = cautions.sentences(check(text), copies="its vocabulary looks smaller than it is")
    return [f"In it, {parts[0][1]}, so {then}." for _, parts, then in found] + notes(text)


def _slope(logs: Any, first: int, last: int) -> float:
    """``zipf.fit_ols`` for the logarithms of ranked counts. Margins need it thousands of times."""
    logs = logs[first - 1 : last]
    if len(logs) < 3:
        return np.nan
    ranks = np.log(np.arange(first, first + len(logs)))
    ranks -= ranks.mean()
    return float(-(ranks @ logs) / (ranks @ ranks))


def statistics(counts: Counts) -> dict[str, float]:
    """Each of ``STATISTICS``. An exponent is NaN where there are too few ranks to fit."""
    logs = np.log(values := ranked(counts))
    plain = np.log(values.sum()) - values @ logs / values.sum()
    found = _slope(logs, 1, len(logs)), _slope(logs, *MIDDLE), float(plain)
    return dict(zip(STATISTICS, (*found, entropy.shannon(values, "chao")), strict=True))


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
    sizes = _SHARES * counts.sum()
    curve = {"tokens": sizes, "types": heaps.expected_types(counts, sizes)}
    return heaps.fit(pd.DataFrame(curve)).beta


def _thinned_beta(counts: Any) -> float:
    """Nearly the same, and quick enough for a margin: each word is kept with the share's chance."""
    values, types = np.unique(counts, return_counts=True)
    curve = (1 - (1 - _SHARES[:, None]) ** values) @ types
    return np.polyfit(np.log(_SHARES), np.log(curve), 1)[0]


def growth(sample: Any, seed: int, size: int | None = None) -> pd.DataFrame:
    """``heaps.estimate`` up to each length, or at one ``size``. Counts give their own length."""
    if isinstance(sample, words.Encoded):
        return heaps.estimate(sample, size and [size], seed=seed)  # type: ignore[arg-type]
    counts = ranked(sample, whole=True)
    # For independent words, the variance of the types is the number that a doubling would add.
    added = heaps.predict(counts, 2 * counts.sum()).types.item() - len(counts)
    row = {"tokens": int(counts.sum()), "beta": _shuffled_beta(counts)}
    row |= {"beta_margin": _margin(counts, _thinned_beta, seed), "types": len(counts)}
    row |= {"types_margin": 1.96 * np.sqrt(max(added, 0)), "singletons": np.sum(counts == 1)}
    return pd.DataFrame([row])


def forecast(text: Text, seed: int) -> pd.DataFrame:
    """The ``types`` in each ``factor`` times the text, beside the same step tried on a part of it.

    ``backtest_error`` is how far off the text's own vocabulary is, when predicted from a part that
    is smaller by that factor. ``backtest_inside`` is whether that prediction's margin held it. If
    not, the error is added to the margin. ``attrs["doubts"]`` are those of ``heaps.predict``.
    """
    sample = text.uncut or text.counts
    ahead = heaps.predict(sample, [factor * text.size for factor in FACTORS])
    with warnings.catch_warnings(action="ignore", category=heaps.Doubt):  # the same ones again
        tried = heaps.backtest(sample, FACTORS, seed).set_index("factor")
    tried = tried[["sample", "predicted", "predicted_margin", "error", "inside"]]
    table = ahead.set_axis(pd.Index(FACTORS, name="factor")).join(tried.add_prefix("backtest_"))
    missed = table.backtest_error.abs().where(table.backtest_inside.eq(False), 0).astype(float)
    table = table.assign(types_margin=table.types_margin + missed * table.types).reset_index()
    table.attrs = ahead.attrs
    return table


def check_forecast(name: str, table: pd.DataFrame) -> list[cautions.Caution]:
    """What must be said of a :func:`forecast`."""
    uneven = cautions.Caution(name, "clustered", "a few documents bring many of the new words")
    return [uneven] * ("clustered" in table.attrs["doubts"]) + _failed(name, table)


def _failed(name: str, table: pd.DataFrame) -> list[cautions.Caution]:
    missed = table[table.backtest_inside.eq(False)]
    if "closed" in table.attrs["doubts"]:
        return [cautions.Caution(name, "backtest", "no word is rare")]
    if "backtest" in table.attrs["doubts"]:
        return [cautions.Caution(name, "backtest", "parts of the text fail to predict the whole")]
    if len(missed):
        row = missed.iloc[-1]
        finding = f"a backtest from 1/{row.factor} of the text missed by {row.backtest_error:+.0%}"
        return [cautions.Caution(name, "missed", finding)]
    return []
