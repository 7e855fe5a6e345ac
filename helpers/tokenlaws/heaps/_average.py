"""The growth curve averaged over all orders of the words or of the documents, in closed form."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from tokenlaws import words
from tokenlaws.heaps._text import Integers, Text, units
from tokenlaws.support import progress, seeds
from tokenlaws.support.compiled import kernel
from tokenlaws.support.counts import Counts, grouped
from tokenlaws.support.errors import InputError, as_list, check_integer

LEAST_DOCUMENTS = 10


def spectrum(counts: Counts) -> pd.DataFrame:
    """The frequency spectrum: how many ``types`` have each ``count``."""
    values, types = grouped(counts, whole=True)
    return pd.DataFrame({"count": values, "types": types}).astype(np.int64)


def missed(marked: Any, drawn: Any, total: float) -> Any:
    """The chance that ``drawn`` of ``total`` things, without replacement, miss all ``marked``."""
    spare = total - marked - drawn + 1
    some = np.maximum(marked, 1)
    logs = special.betaln(total - some + 1, some) - special.betaln(np.maximum(spare, 1e-9), some)
    return np.where(marked == 0, 1, np.where(spare > 0, np.exp(np.minimum(logs, 0)), 0))


def expected_types(counts: Counts, tokens: ArrayLike) -> NDArray[np.float64]:
    """The mean number of types in the first ``tokens`` of the text with its tokens shuffled.

    E V(n) = Σ_m V_m (1 - C(N - m, n) / C(N, n)), where V_m is the spectrum.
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


def _averaged(encoded: words.Encoded, edges: Integers, docs: Integers, sizes: Any) -> Any:
    """beta, types and singletons at each size, on the curve averaged over all orders of docs."""
    holders, once = presence(encoded.ids, edges, docs, len(encoded.vocabulary))
    types, lone = np.bincount(holders), np.bincount(holders, once)
    marked = np.flatnonzero(types[1:]) + 1
    total, rows = len(docs), []
    for drawn in np.minimum(sizes / np.diff(edges)[docs].mean(), total):
        grid = np.append(np.unique(np.geomspace(1, drawn, 40)[:-1].astype(int)), drawn)
        weights = np.diff(np.r_[0.5, (grid[1:] + grid[:-1]) / 2, drawn + 0.5])  # as one a document
        curve = (1 - missed(marked, grid[:, None], total)) @ types[marked]
        beta = np.polyfit(np.log(grid), np.log(curve), 1, w=np.sqrt(weights))[0]
        singletons = drawn / total * missed(marked - 1, drawn - 1, total - 1) @ lone[marked]
        rows.append((beta, curve[-1], singletons))
    return np.array(rows)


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
    repeat documents, and so lose types. Documents are taken to be independent.

    Args:
        corpus: At least ten documents or passages.
        sizes: Token counts. The default is 1,000, 2,000, 4,000 and so on, then the whole corpus.
            Corpora compare only at equal sizes.
        splits: The number of random halvings.
        seed: Seeds them.
        rule: The word rule. The default is the paper's cleaning.
    """
    check_integer("splits", splits, 2)
    encoded, edges = units(corpus, rule)
    total, docs = int(edges[-1]), np.arange(len(edges) - 1)
    least = -(-LEAST_DOCUMENTS * total // len(docs))
    if least > total:
        raise InputError(f"The corpus is too small: intervals need {LEAST_DOCUMENTS} documents.")
    if sizes is None:
        sizes = [1000 << k for k in range(30) if least <= 1000 << k < total] + [total]
    sizes = as_list("sizes", sizes)
    for size in sizes:
        check_integer("each size", size, least, total)
    tokens = np.array(sizes)
    whole = _averaged(encoded, edges, docs, tokens)
    draws, halves = seeds.stream(seed, "estimate"), []
    for _ in progress.bar("Halving", range(splits)):
        pair = np.array_split(draws.permutation(docs), 2)
        halves.append([_averaged(encoded, edges, np.sort(half), tokens / 2) for half in pair])
    first, second = np.array(halves).swapaxes(0, 1)
    variance = np.mean((first - second) ** 2, axis=0) / 2
    # From a half to the whole: a count's variance grows with the types, and a slope's falls.
    gain = whole[:, 1] / (first + second)[..., 1].mean(0) * 2
    variance *= np.column_stack([1 / gain, gain, gain])
    margins = stats.t.ppf(0.975, min(splits, len(docs) // 2)) * np.sqrt(variance)
    table = pd.DataFrame({"tokens": tokens})
    for column, name in enumerate(("beta", "types", "singletons")):
        table[name], table[f"{name}_margin"] = whole[:, column], margins[:, column]
    return table
