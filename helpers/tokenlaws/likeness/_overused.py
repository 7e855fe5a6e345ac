"""The words and phrases that a text uses more or less often than its reference."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from tokenlaws import cautions, words
from tokenlaws.diversity import runs
from tokenlaws.likeness import _sides
from tokenlaws.support.errors import InputError, check_integer, check_number

_LONGER = 0.15
"""A phrase stands for its parts if its log p is within this share of theirs for each word."""
_COLUMNS = [
    *("phrase", "length", "ratio", "ratio_low", "ratio_high", "rate", "human_rate"),
    *("count", "human_count", "documents", "human_documents", "q"),
]


class _Joined:
    """Both sides as one corpus, in which the first ``own`` documents are the text's."""

    def __init__(self, text: _sides.Side, human: _sides.Side) -> None:
        self.ids = np.append(text.ids, human.ids)
        self.lengths = np.append(text.lengths, human.lengths)
        self.own, self.total = len(text.lengths), len(self.lengths)
        self.amounts = len(text.ids), len(human.ids)

    def fisher(self, own: Any, held: Any) -> tuple[Any, Any]:
        """Fisher's p, doubled, if ``own`` of ``held`` documents are the text's; and its side."""
        places, cases = pd.factorize(held.astype(np.int64) * (self.own + 1) + own)
        held, own = np.divmod(cases, self.own + 1)
        tail = stats.hypergeom(self.total, self.own, held)
        more, fewer = tail.sf(own - 1), tail.cdf(own)
        return np.minimum(2 * np.minimum(more, fewer), 1)[places], (more < fewer)[places]

    def least_p(self) -> Any:
        """By the number of documents that hold a phrase, the least p that it could have."""
        smaller = min(self.own, self.total - self.own)
        held = np.arange(smaller)
        least = 2 * np.cumprod(np.append(1, (smaller - held) / (self.total - held)))
        return np.minimum(np.pad(least, (0, self.total - smaller), "edge"), 1)


def _phrases(corpus: _Joined, length: int, fewest: int) -> tuple[Any, Any]:
    """For each phrase in ``fewest`` documents or more: its counts, and where it starts."""
    found = runs.of(corpus.ids, corpus.lengths, length)
    kinds = pd.factorize(found.keys)[0]
    table = found.table(kinds)
    common = np.diff(table.indptr) >= fewest
    starts = runs.places(np.cumsum(corpus.lengths) - corpus.lengths, found.numbers)[common[kinds]]
    rows = (np.cumsum(common) - 1)[kinds[common[kinds]]]
    shape = common.sum(), len(corpus.ids)
    return table[common], sparse.csr_array((np.ones(len(rows), bool), (rows, starts)), shape)


def _testable(least: Any, level: float) -> Any:
    """Tarone's rule: the most phrases that could each pass ``level`` over their number."""
    rising = np.sort(least)
    limits = level / np.arange(1, len(least) + 1)
    fitting = np.searchsorted(rising, limits, side="right") <= np.arange(1, len(least) + 1)
    return least <= limits[np.argmax(fitting)] if len(least) else least > 0


def _tested(corpus: _Joined, counts: Any) -> tuple[Any, Any]:
    """Each phrase's p, and whether the text's documents have more of it.

    A rare phrase is tested by which documents hold it, and one in most documents by the ranks of
    its rates. Neither test gives a document more weight for going round in a loop.
    """
    held = np.diff(counts.indptr)
    p, more = corpus.fisher(np.diff(counts[:, : corpus.own].indptr), held)
    if (common := 2 * held > corpus.total).any():
        sides = np.hsplit(counts[common].toarray() / corpus.lengths, [corpus.own])
        test = stats.mannwhitneyu(*sides, axis=1, method="asymptotic")
        p[common] = np.nan_to_num(test.pvalue, nan=1)
        more[common] = 2 * test.statistic > corpus.own * (corpus.total - corpus.own)
    return p, more


def _rates(corpus: _Joined, counts: Any) -> pd.DataFrame:
    """Rates and their ratio. A count is worth less by the factor that it bunches in documents."""
    columns: dict[str, Any] = {}
    found, spreads = [], []
    for side, docs in (("", slice(corpus.own)), ("human_", slice(corpus.own, None))):
        part, lengths = counts[:, docs].astype(float), corpus.lengths[docs].astype(float)
        rate = (count := part.sum(axis=1)) / lengths.sum()
        squares = part.power(2).sum(axis=1) - 2 * rate * (part @ lengths)
        spreads.append((squares + rate**2 * (lengths @ lengths)) / np.maximum(count, 1))
        found.append(count)
        columns |= {f"{side}rate": 1e4 * rate, f"{side}count": count.astype(int)}
        columns[f"{side}documents"] = np.diff(part.indptr)
    times, amounts = np.array(found), np.array(corpus.amounts)[:, None]
    spread = np.maximum(np.where(times > 0, spreads, spreads[::-1]), 1)
    # The ratio of two Jeffreys posteriors for a Poisson rate has an F distribution.
    centre = np.divide(*(times + spread / 2) / amounts)
    low, high = centre * special.fdtri(*(2 * times / spread + 1), [[0.025], [0.975]])
    ratio = np.divide(*np.maximum(times, 0.5) / amounts)
    return pd.DataFrame(columns).assign(ratio=ratio, ratio_low=low, ratio_high=high)


def _fresh(corpus: _Joined, found: pd.DataFrame, places: Any) -> Any:
    """Which phrases say something that no earlier one has.

    One is old if half of its excess lies where it overlaps earlier phrases that lean the same way,
    by at least half as much in the logarithm of their ratios.
    """
    fresh, claimed = np.zeros(len(found), bool), np.zeros((2, len(corpus.ids)), np.float32)
    own, human = corpus.amounts
    rows = zip(found.index, found.length, np.log(found.ratio), strict=True)
    for number, (row, length, lean) in enumerate(rows):
        starts = places.indices[places.indptr[row] : places.indptr[row + 1]]
        spans, way = starts + np.arange(length)[:, None], claimed[int(lean > 0)]
        weights = np.where(starts < own, 1 / own, -1 / human)
        before = way[spans]
        if weights @ (2 * before.max(axis=0) >= abs(lean)) / weights.sum() < 0.5:
            fresh[number], way[spans] = True, np.maximum(before, abs(lean))
    return fresh


def _adjusted(p: pd.Series, tested: int) -> Any:
    """Benjamini and Hochberg's q for rising p, which are some of ``tested``."""
    return np.minimum.accumulate((p.to_numpy() * tested / np.arange(1, len(p) + 1))[::-1])[::-1]


def _listed(
    corpus: _Joined, found: pd.DataFrame, places: Any, tested: int, level: float
) -> pd.DataFrame:
    """The discoveries. The rule is applied again without the overlaps, which swell the count."""
    size = (found.rate - found.human_rate) * np.log(found.ratio)  # where p is too small to hold
    found = found.iloc[np.lexsort((-found.length, -size, found.p))]
    found = found[_adjusted(found.p, tested) <= level]
    claims = found.p ** (1 + _LONGER * (found.length - 1))
    order = np.argsort(claims.to_numpy(), kind="stable")
    found = found.iloc[np.sort(order[_fresh(corpus, found.iloc[order], places)])]
    q = _adjusted(found.p, tested)
    return found.assign(q=q)[q <= level]


def _spelt(parts: list[str]) -> str:
    return ("" if all(words.lacks_spaces([part]) for part in parts) else " ").join(parts)


def overused(
    docs: Iterable[str],
    reference: Iterable[str],
    *,
    prompts: Iterable[str] | None = None,
    rule: str = "auto",
    longest: int = 3,
    level: float = 0.05,
    seed: int = 0,
) -> pd.DataFrame:
    """The words and phrases that a text overuses and underuses.

    A phrase is tested by how many documents hold it (Fisher's exact test), or, if most do, by the
    ranks of its rates in them (Mann and Whitney's). So one document that loops makes no discovery.
    Phrases too rare ever to pass are not tested. Of phrases that overlap and say the same, only the
    one with the strongest evidence is listed. Benjamini and Hochberg's rule then controls the share
    of false discoveries in that list.

    Args:
        docs: The text's documents: at least ten, with 100 words.
        reference: Human documents, likewise.
        prompts: The opening of its original that each document was written from, if it was.
        rule: One of ``words.RULES``.
        longest: The most words in a phrase, up to 8.
        level: The false discovery rate.
        seed: Settles which documents of one length are cut.

    Returns:
        One row a ``phrase``, strongest evidence first, with its ``length`` in words and its ``q``.
        Its ``count``, its ``rate`` in 10,000 words and the ``documents`` that hold it each have a
        ``human_`` column too. Their ``ratio`` is above 1 if it is overused, and a side with none
        counts as half an occurrence. ``ratio_low`` and ``ratio_high`` are a 95% interval over
        documents, for that phrase taken alone. ``attrs`` has the ``rule``, the number ``tested``,
        and both sides' ``words`` and ``documents``.

    Warns:
        UserWarning: The reference holds copies. It is measured as given.

    Example:
        >>> from tokenlaws import corpora, likeness
        >>> docs = corpora.load("sotu", limit=400)
        >>> text = [f"Let us delve. {doc}" for doc in docs[:40]] + docs[40:200]
        >>> print(likeness.overused(text, docs[200:])[["phrase", "count", "human_count"]])
                 phrase  count  human_count
        0  let us delve     40            0
    """
    check_integer("longest", longest, 1, 8)
    check_number("level", level, 1e-12, 0.5)
    sides = _sides.read({"the text": docs}, reference, prompts, rule, seed)
    text, human = _sides.matched(sides.texts["the text"], sides.human)
    if not text.enough:
        raise InputError(
            f"The text has {len(text.ids):,} words to compare, in {len(text.lengths):,} "
            f"document(s). {_sides.TOO_LITTLE}."
        )
    cautions.warn(**sides.warnings())
    corpus = _Joined(text, human)
    least = corpus.least_p()
    parts = [_phrases(corpus, n, np.sum(least > level)) for n in range(1, longest + 1)]
    counts, places = (sparse.vstack(each, "csr") for each in zip(*parts, strict=True))
    lengths = np.repeat(np.arange(1, longest + 1), [part[0].shape[0] for part in parts])
    rows = np.flatnonzero(_testable(least[np.diff(counts.indptr)], level))
    p, more = _tested(corpus, counts[rows])
    near = p <= level
    found = _rates(corpus, counts[rows[near]]).set_axis(rows[near])
    found = found.assign(p=p[near], length=lengths[rows[near]])
    agreed = np.where(more[near], found.rate > found.human_rate, found.rate < found.human_rate)
    found = found[agreed & ((found.ratio > 1) == more[near])]
    found = _listed(corpus, found, places, len(rows), level)
    spans = zip(places.indices[places.indptr[found.index]], found.length, strict=True)
    phrases = [_spelt([sides.vocabulary[i] for i in corpus.ids[a : a + n]]) for a, n in spans]
    found = found.assign(phrase=pd.Series(phrases, found.index, str))[_COLUMNS].reset_index(
        drop=True
    )
    found.attrs = {"rule": rule, "tested": len(rows), "words": len(text.ids)}
    found.attrs |= {"human_words": len(human.ids), "documents": len(text.lengths)}
    found.attrs["human_documents"] = len(human.lengths)
    return found
