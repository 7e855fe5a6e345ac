"""The growth curve averaged over all orders of the words or of the documents, in closed form."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tokenlaws import doubts, words
from tokenlaws.sampling import margins, spectra, units
from tokenlaws.sampling.spectra import Spectrum
from tokenlaws.support import progress, seeds
from tokenlaws.support.counts import Counts, Floats, Integers, grouped
from tokenlaws.support.errors import InputError, as_list, check_integer
from tokenlaws.words.counting import Countable, Text, counted, encoded, rule_of

_EVEN = 1.5
"""Documents over their effective number. Up to here, halvings show all of the spread."""


def spectrum(counts: Countable) -> pd.DataFrame:
    """The frequency spectrum.

    Args:
        counts: One count for each type, or documents.

    Returns:
        How many ``types`` have each ``count``.

    Example:
        >>> from tokenlaws import heaps
        >>> heaps.spectrum(["To be, or not to be."])
           count  types
        0      1      2
        1      2      2
    """
    counts = counted(counts)
    values, types = grouped(counts, whole=True)
    table = pd.DataFrame({"count": values, "types": types}).astype(np.int64)
    table.attrs["rule"] = rule_of(counts)
    return table


def looks_cut(counts: Counts) -> bool:
    """Whether a frequency list seems to have been cut at a rank or at a least count.

    In a whole list, the types thin out towards the least count, unless that count is 1. In a cut
    list they crowd against it. A cut among the words seen once does not show here.

    Args:
        counts: One count for each type, or a frequency spectrum.

    Returns:
        True if the least count m is over 1, the greatest is over 4m, and the counts from m to 2m
        have at least half as many types as those from 2m to 4m.

    Example:
        >>> from tokenlaws import heaps
        >>> counts = [1000 // rank for rank in range(1, 1001)]
        >>> heaps.looks_cut(counts), heaps.looks_cut(counts[:100])
        (False, True)
    """
    values, types = grouped(counts)
    least = values[0]
    first, second = np.histogram(values, least * np.array([1, 2, 4]), weights=types)[0]
    return bool(least > 1 and values[-1] > 4 * least and 2 * first >= second)


def expected_types(counts: Countable, tokens: ArrayLike) -> Floats:
    """The mean number of types in the first ``tokens`` of the text with its tokens shuffled.

    E V(n) = Σ_m V_m (1 - C(N - m, n) / C(N, n)), where V_m is the spectrum.

    Args:
        counts: Counts, a frequency spectrum, or documents.
        tokens: One size or several, from 0 to the whole text's N.

    Returns:
        The mean at each size.

    Example:
        >>> from tokenlaws import heaps
        >>> heaps.expected_types(["To be, or not to be."], [1, 3, 6]).round(1).tolist()
        [1.0, 2.6, 4.0]
    """
    seen = Spectrum.of_counts(counted(counts))
    drawn = np.asarray(tokens, float)
    if (drawn < 0).any() or (drawn > seen.units).any():
        raise InputError(f"tokens must lie between 0 and the corpus's {seen.units:,}.")
    return seen.met(drawn) @ seen.types


def _averaged(text: words.Encoded, docs: Integers, sizes: ArrayLike) -> Floats:
    """beta, types and singletons at each size, on the curve averaged over all orders of docs."""
    seen = Spectrum.of(spectra.tallies(text, docs), len(docs))
    drawn = np.clip(sizes / text.lengths[docs].mean(), 2, len(docs))
    return np.array([seen.growth(number) for number in drawn])


def estimate(
    corpus: Text,
    sizes: Sequence[int] | None = None,
    splits: int = 20,
    seed: int = 0,
    rule: str = "auto",
) -> pd.DataFrame:
    """``beta``, ``types`` and ``singletons`` at given numbers of ``tokens``, with 95% margins.

    The values belong to the growth curve averaged over all document orders, which has a closed
    form. The margins come from splitting the documents into disjoint halves. A bootstrap would
    repeat documents, and so lose types. Documents are taken to be independent. If their lengths are
    very uneven, the next sample may hold one unlike any in this, so the margins are widened.

    Args:
        corpus: At least ten documents or passages.
        sizes: Token counts. The default is 1,000, 2,000, 4,000 and so on, then the whole corpus.
            Corpora compare only at equal sizes.
        splits: The number of random halvings.
        seed: Seeds them.
        rule: The word rule.

    Returns:
        One row a size, with a ``_margin`` for each of the three. ``attrs`` has the ``rule``, the
        ``unit`` that was halved (documents or passages), and any ``doubts``.

    Warns:
        Doubt: There are fewer than ten documents, or a few hold most of the text.

    Example:
        >>> from tokenlaws import corpora, heaps
        >>> table = heaps.estimate(corpora.load("sotu", 300), [10_000])
        >>> table[["tokens", "beta", "beta_margin"]].round(2)
           tokens  beta  beta_margin
        0   10000  0.7...         0.0...
    """
    check_integer("splits", splits, 2)
    source = units.independent(encoded(corpus, rule))
    text = source.text.passages()
    total, pieces = len(text.ids), len(text.lengths)
    least = math.ceil(units.LEAST_DOCUMENTS * total / pieces)
    if sizes is None:
        sizes = [1000 << k for k in range(30) if least <= 1000 << k < total] + [total]
    sizes = as_list("sizes", sizes)
    for size in sizes:
        check_integer("each size", size, least, total)
    tokens = np.array(sizes)
    whole = _averaged(text, np.arange(pieces), tokens)

    # The curve has a point after each passage, but a half takes whole documents.
    owners = np.searchsorted(source.text.edges, text.edges[:-1], side="right") - 1
    documents = len(source.text.lengths)
    draws, pairs = seeds.stream(seed, "estimate"), []
    for _ in progress.bar("Halving", range(splits)):
        chosen = np.isin(owners, np.array_split(draws.permutation(documents), 2)[0])
        pairs.append(
            [_averaged(text, np.flatnonzero(half), tokens / 2) for half in (chosen, ~chosen)]
        )

    # From a half to the whole: a count's variance grows with the types, and a slope's falls.
    gain = whole[:, 1] / np.mean(pairs, axis=(0, 1))[:, 1]
    variance = margins.variance_of_halves(pairs) * np.column_stack([1 / gain, gain, gain])
    effective = units.effective(source.text.lengths)
    variance *= max(documents / effective / _EVEN, 1)
    margin = margins.reach(np.clip(effective / 2, 1, splits)) * np.sqrt(variance)
    table = pd.DataFrame({"tokens": tokens})
    for column, name in enumerate(("beta", "types", "singletons")):
        table[name] = whole[:, column]
        table[f"{name}_margin"] = margin[:, column]
    return doubts.noted(table, source.doubts, rule=text.rule, unit=source.name)
