"""The growth curve averaged over all orders of the words or of the documents, in closed form."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from tokenlaws import words
from tokenlaws.heaps import _doubts
from tokenlaws.heaps._doubts import LEAST_DOCUMENTS
from tokenlaws.heaps._text import Integers, Text, encoded, offsets, rule_of
from tokenlaws.support import progress, seeds
from tokenlaws.support.compiled import kernel
from tokenlaws.support.counts import grouped
from tokenlaws.support.errors import InputError, as_list, check_integer
from tokenlaws.words.counting import Countable, counted

_EVEN = 1.5
"""Documents over their effective number. Up to here, halvings show all of the spread."""


def spectrum(counts: Countable) -> pd.DataFrame:
    """The frequency spectrum.

    Args:
        counts: One count for each type, or documents, which are cut by the rule ``words``.

    Returns:
        How many ``types`` have each ``count``.
    """
    counts = counted(counts)
    values, types = grouped(counts, whole=True)
    table = pd.DataFrame({"count": values, "types": types}).astype(np.int64)
    table.attrs["rule"] = rule_of(counts)
    return table


def missed(marked: Any, drawn: Any, total: float) -> Any:
    """The chance that ``drawn`` of ``total`` things, without replacement, miss all ``marked``."""
    spare = total - marked - drawn + 1
    some = np.maximum(marked, 1)
    logs = special.betaln(total - some + 1, some) - special.betaln(np.maximum(spare, 1e-9), some)
    return np.where(marked == 0, 1, np.where(spare > 0, np.exp(np.minimum(logs, 0)), 0))


def expected_types(counts: Countable, tokens: ArrayLike) -> NDArray[np.float64]:
    """The mean number of types in the first ``tokens`` of the text with its tokens shuffled.

    E V(n) = Σ_m V_m (1 - C(N - m, n) / C(N, n)), where V_m is the spectrum.

    Args:
        counts: Counts, a frequency spectrum, or documents, which are cut by the rule ``words``.
        tokens: One size or several, from 0 to the whole text's N.

    Returns:
        The mean at each size.
    """
    values, types = spectrum(counts).to_numpy().T
    drawn, total = np.asarray(tokens, float), values @ types
    if (drawn < 0).any() or (drawn > total).any():
        raise InputError(f"tokens must lie between 0 and the corpus's {total:,}.")
    return (1 - missed(values, drawn[..., None], total)) @ types


@kernel
def presence(ids: NDArray[np.int32], edges: Integers, docs: Integers, size: int) -> Any:
    """For each word, the number of documents that hold it, and that hold it exactly once."""
    state = np.zeros((size, 3), np.int32)  # the two answers, and 2 * (last document) + repeated
    for doc in docs:
        mark = 2 * (doc + 1)
        for word in ids[edges[doc] : edges[doc + 1]]:
            row = np.uint32(word)
            first, second = state[row, 2] >> 1 != doc + 1, state[row, 2] == mark
            state[row, 0] += first
            state[row, 1] += np.int32(first) - np.int32(second)
            state[row, 2] = mark + 1 - first
    return state[:, 0], state[:, 1]


def _averaged(text: words.Encoded, edges: Integers, docs: Integers, sizes: Any) -> Any:
    """beta, types and singletons at each size, on the curve averaged over all orders of docs."""
    holders, once = presence(text.ids, edges, docs, len(text.vocabulary))
    types, lone = np.bincount(holders), np.bincount(holders, once)
    marked = np.flatnonzero(types[1:]) + 1
    total, rows = len(docs), []
    for drawn in np.clip(sizes / np.diff(edges)[docs].mean(), 2, total):
        grid = np.append(np.unique(np.geomspace(1, drawn, 40)[:-1].astype(int)), drawn)
        weights = np.diff(np.r_[0.5, (grid[1:] + grid[:-1]) / 2, drawn + 0.5])  # as one a document
        curve = (1 - missed(marked, grid[:, None], total)) @ types[marked]
        beta = np.polyfit(np.log(grid), np.log(curve), 1, w=np.sqrt(weights))[0]
        singletons = drawn / total * missed(marked - 1, drawn - 1, total - 1) @ lone[marked]
        rows.append((beta, curve[-1], singletons))
    return np.array(rows)


def _variance(
    source: _doubts.Draws, edges: Integers, tokens: Any, whole: Any, splits: int, seed: int
) -> Any:
    """The variance of :func:`_averaged`, from halves that keep each document whole."""
    owners = np.searchsorted(offsets(source.text), edges[:-1], side="right") - 1
    draws, halves = seeds.stream(seed, "estimate"), []
    for _ in progress.bar("Halving", range(splits)):
        chosen = np.isin(owners, np.array_split(draws.permutation(owners[-1] + 1), 2)[0])
        pair = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        halves.append([_averaged(source.text, edges, half, tokens / 2) for half in pair])
    first, second = np.array(halves).swapaxes(0, 1)
    # From a half to the whole: a count's variance grows with the types, and a slope's falls.
    gain = whole[:, 1] / (first + second)[..., 1].mean(0) * 2
    return np.mean((first - second) ** 2, axis=0) / 2 * np.column_stack([1 / gain, gain, gain])


def estimate(
    corpus: Text,
    sizes: Sequence[int] | None = None,
    splits: int = 20,
    seed: int = 0,
    rule: str | None = None,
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
        >>> table = heaps.estimate(corpora.load("sotu", 300), [10_000], rule="words")
        >>> table[["tokens", "beta", "beta_margin"]].round(2)
           tokens  beta  beta_margin
        0   10000  0.7...         0.0...
    """
    check_integer("splits", splits, 2)
    source = _doubts.draws(encoded(corpus, rule))
    edges = offsets(source.text.passages())
    total, docs = int(edges[-1]), np.arange(len(edges) - 1)
    least = -(-LEAST_DOCUMENTS * total // len(docs))
    if sizes is None:
        sizes = [1000 << k for k in range(30) if least <= 1000 << k < total] + [total]
    sizes = as_list("sizes", sizes)
    for size in sizes:
        check_integer("each size", size, least, total)
    tokens = np.array(sizes)
    whole = _averaged(source.text, edges, docs, tokens)
    variance = _variance(source, edges, tokens, whole, splits, seed)
    variance *= max(len(source.text.lengths) / source.effective / _EVEN, 1)
    margins = stats.t.ppf(0.975, np.clip(source.effective / 2, 1, splits)) * np.sqrt(variance)
    table = pd.DataFrame({"tokens": tokens})
    for column, name in enumerate(("beta", "types", "singletons")):
        table[name], table[f"{name}_margin"] = whole[:, column], margins[:, column]
    return _doubts.noted(table, source.text.rule, source.unit, source.doubts)
