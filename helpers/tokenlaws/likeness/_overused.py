"""The words and phrases that a text uses more or less often than its reference."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray
from scipy import sparse, special

from tokenlaws import words
from tokenlaws.doubts import noted
from tokenlaws.likeness import _sides
from tokenlaws.sampling import spectra
from tokenlaws.support.counts import Floats, Integers
from tokenlaws.support.errors import InputError, check_integer, check_number
from tokenlaws.words import runs

_Mask = NDArray[np.bool_]
_LONGER = 0.15
"""A phrase stands for its parts if its log p is within this share of theirs for each word."""
_COLUMNS = [
    *("phrase", "length", "ratio", "ratio_low", "ratio_high", "rate", "human_rate"),
    *("count", "human_count", "documents", "human_documents", "q"),
]


def _least_p(own: int, total: int) -> Floats:
    """By the number of documents that hold a phrase, the least p that Fisher's test could give."""
    smaller = min(own, total - own)
    held = np.minimum(np.arange(total + 1), smaller)
    return 2 * np.exp(scipy.stats.hypergeom.logpmf(held, total, smaller, held))


def _ends(side: _sides.Side, kept: _sides.Side) -> NDArray[np.int32]:
    """Each document cut to its ``kept`` length in the middle. Stock phrases gather at both ends."""
    lengths = kept.text.lengths
    stretches = np.column_stack([lengths - lengths // 2, side.text.lengths - lengths, lengths // 2])
    return side.text.ids[np.repeat(np.tile([True, False, True], len(lengths)), stretches.ravel())]


def _phrases(corpus: words.Encoded, length: int, fewest: int) -> list[sparse.csr_array]:
    """Two tables of the phrases in ``fewest`` documents or more: by document, and by first word."""
    made = runs.of(corpus, length)
    common = spectra.tallies(made)[0] >= fewest
    kept = common[made.ids]
    rows = (np.cumsum(common) - 1)[made.ids[kept]]
    docs = np.repeat(np.arange(len(made.lengths)), made.lengths)[kept]
    starts = np.flatnonzero(kept) + (corpus.edges - made.edges)[docs]
    return [
        sparse.csr_array((np.ones_like(rows), (rows, columns)), (common.sum(), width))
        for columns, width in ((docs, len(corpus.lengths)), (starts, len(corpus.ids)))
    ]


def _testable(least: Floats, level: float) -> _Mask:
    """Tarone's rule: the most phrases that could each pass ``level`` over their number."""
    rising = np.sort(least)
    limits = level / np.arange(1, len(least) + 1)
    fitting = np.searchsorted(rising, limits, side="right") <= np.arange(1, len(least) + 1)
    return least <= limits[np.argmax(fitting)] if len(least) else least > 0


def _tested(counts: sparse.csr_array, lengths: Integers, own: int) -> tuple[Floats, _Mask]:
    """Each phrase's p, and whether the text, which is the first ``own`` documents, has more of it.

    A rare phrase is tested by which documents hold it, and one in most documents by the ranks of
    its rates. Neither test gives a document more weight for going round in a loop.
    """
    total = len(lengths)
    held = np.diff(counts.indptr).astype(np.int64)
    # Many phrases have the same two numbers of documents, and each such case is tested once.
    places, cases = pd.factorize(held * (own + 1) + np.diff(counts[:, :own].indptr))
    in_both, in_text = np.divmod(cases, own + 1)
    upper = scipy.stats.hypergeom.sf(in_text - 1, total, own, in_both)[places]
    lower = scipy.stats.hypergeom.cdf(in_text, total, own, in_both)[places]
    p, more = np.minimum(2 * np.minimum(upper, lower), 1), upper < lower
    common = 2 * held > total
    if common.any():
        rates = np.hsplit(counts[common].toarray() / lengths, [own])
        test = scipy.stats.mannwhitneyu(*rates, axis=1, method="asymptotic")
        p[common] = np.nan_to_num(test.pvalue, nan=1)
        more[common] = 2 * test.statistic > own * (total - own)
    return p, more


def _rates(counts: sparse.csr_array, lengths: Integers, own: int) -> pd.DataFrame:
    """Rates and their ratio. A count is worth less by the factor that it bunches in documents."""
    table = pd.DataFrame()
    bunching, amounts = [], []
    for side, docs in (("", slice(own)), ("human_", slice(own, None))):
        part, sizes = counts[:, docs].astype(float), lengths[docs].astype(float)
        count = part.sum(axis=1)
        rate = count / sizes.sum()
        squares = part.power(2).sum(axis=1) - 2 * rate * (part @ sizes) + rate**2 * (sizes @ sizes)
        bunching.append(squares / np.maximum(count, 1))
        amounts.append([sizes.sum()])
        table[f"{side}rate"] = 1e4 * rate
        table[f"{side}count"] = count.astype(int)
        table[f"{side}documents"] = np.diff(part.indptr)
    times = table[["count", "human_count"]].to_numpy().T
    spread = np.maximum(np.where(times > 0, bunching, bunching[::-1]), 1)
    # The ratio of two Jeffreys posteriors for a Poisson rate has an F distribution.
    centre = np.divide(*(times + spread / 2) / amounts)
    low, high = centre * special.fdtri(*(2 * times / spread + 1), [[0.025], [0.975]])
    ratio = np.divide(*np.maximum(times, 0.5) / amounts)
    return table.assign(ratio=ratio, ratio_low=low, ratio_high=high)


def _fresh(phrases: pd.DataFrame, places: sparse.csr_array, own_words: int) -> list[int]:
    """The phrases that say something that no earlier one has.

    One is old if half of its excess lies where it overlaps earlier phrases that lean the same way,
    by at least half as much in the logarithm of their ratios.
    """
    fresh, total = [], places.shape[1]
    claimed = np.zeros((2, total), np.float32)  # by underused phrases, and by overused ones
    for row, length, lean in zip(phrases.index, phrases.length, np.log(phrases.ratio), strict=True):
        starts = places.indices[places.indptr[row] : places.indptr[row + 1]]
        spans = starts + np.arange(length)[:, None]
        same_way = claimed[int(lean > 0)]
        weights = np.where(starts < own_words, 1 / own_words, -1 / (total - own_words))
        overlapped = 2 * same_way[spans].max(axis=0) >= abs(lean)
        if weights @ overlapped / weights.sum() < 0.5:
            fresh.append(row)
            same_way[spans] = np.maximum(same_way[spans], abs(lean))
    return fresh


def _discoveries(phrases: pd.DataFrame, tested: int, level: float) -> pd.DataFrame:
    """Those that pass Benjamini and Hochberg's rule, where the rest of ``tested`` have p = 1."""
    every = np.append(phrases.p, np.ones(tested - len(phrases)))
    q = scipy.stats.false_discovery_control(every)[: len(phrases)]
    return phrases.assign(q=q)[q <= level]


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
    of false discoveries in that list. Where a document is cut to make the lengths equal, its middle
    is left out, so that a stock opening and a stock ending are both found.

    Args:
        docs: The text's documents: at least ten, with 100 words.
        reference: Human documents, likewise.
        prompts: The opening of its original that each document was written from, if it was.
        rule: The word rule. ``auto`` goes by the reference.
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
        Doubt: The reference holds copies. It is measured as given.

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
    sides, reference_side, doubts = _sides.read({"the text": docs}, reference, prompts, rule, seed)
    text, human = _sides.matched(sides["the text"], reference_side)
    if not text.enough:
        too_little = (
            f"The text has {text.size:,} words to compare, in {text.documents:,} document(s). "
            f"{_sides.TOO_LITTLE}"
        )
        raise InputError(doubts.get("script", too_little))

    # Both sides as one corpus, with the text's documents first.
    lengths = np.append(text.text.lengths, human.text.lengths)
    ids = np.append(_ends(sides["the text"], text), _ends(reference_side, human))
    corpus = replace(text.text, ids=ids, lengths=lengths)
    least = _least_p(text.documents, len(lengths))
    parts = [_phrases(corpus, n, np.sum(least > level)) for n in range(1, longest + 1)]
    counts, places = (sparse.vstack(tables, "csr") for tables in zip(*parts, strict=True))
    words_in = np.repeat(np.arange(1, longest + 1), [part[0].shape[0] for part in parts])

    tested = np.flatnonzero(_testable(least[np.diff(counts.indptr)], level))
    p, more = _tested(counts[tested], lengths, text.documents)
    rows, p, more = tested[p <= level], p[p <= level], more[p <= level]
    table = _rates(counts[rows], lengths, text.documents).set_axis(rows)
    table = table.assign(p=p, length=words_in[rows])
    excess = table.rate - table.human_rate
    effect = excess * np.log(table.ratio)  # ranks the phrases whose p is too small for a float
    agreed = np.where(more, excess > 0, excess < 0) & ((table.ratio > 1) == more)
    table = table[agreed].iloc[np.lexsort((-table.length[agreed], -effect[agreed], p[agreed]))]

    # The rule is applied again without the overlapping phrases, which swell the count.
    table = _discoveries(table, len(tested), level)
    claims = table.p ** (1 + _LONGER * (table.length - 1))
    fresh = _fresh(table.loc[claims.sort_values(kind="stable").index], places, text.size)
    table = _discoveries(table[table.index.isin(fresh)], len(tested), level)

    spans = zip(places.indices[places.indptr[table.index]], table.length, strict=True)
    phrases = [_spelt([corpus.vocabulary[i] for i in corpus.ids[a : a + n]]) for a, n in spans]
    table["phrase"] = pd.Series(phrases, table.index, str)
    return noted(
        table[_COLUMNS].reset_index(drop=True),
        doubts,
        rule=corpus.rule,
        tested=len(tested),
        words=text.size,
        human_words=human.size,
        documents=text.documents,
        human_documents=human.documents,
    )
