"""What a random sample of a corpus holds on average, in closed form.

A corpus is made of units: documents, or single words where there are only counts. The chance that
a sample has a word depends only on how many units hold that word. So a small table, the spectrum,
gives the growth curve averaged over all orders of the units.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from tokenlaws import words
from tokenlaws.support.compiled import kernel
from tokenlaws.support.counts import Counts, Floats, Ids, Integers, Numbers, grouped


def missed(marked: Numbers, drawn: Numbers, total: float) -> Floats:
    """The chance that ``drawn`` of ``total`` things, without replacement, miss all ``marked``."""
    some = np.maximum(marked, 1)
    spare = total - some - drawn + 1
    logs = special.betaln(total - some + 1, some) - special.betaln(np.maximum(spare, 1e-9), some)
    chance = np.where(spare > 0, np.exp(np.minimum(logs, 0)), 0)
    return np.where(np.equal(marked, 0), 1, chance)


@kernel
def add_up(ids: Ids, edges: Integers, docs: Integers, state: Ids) -> Integers:
    """Tally ``docs`` in ``state``, a table of zeros with a row for each word. Give the rows used.

    A row is laid out as :func:`tallies` says, but its second entry is a mark: twice the last
    document that held the word, plus 1 once that document has repeated it.
    """
    present, used = np.empty(len(state), np.int64), 0
    for doc in docs:
        mark = 2 * (doc + 1)
        for word in ids[edges[doc] : edges[doc + 1]]:
            row = np.uint32(word)
            if state[row, 1] == 0:
                present[used] = row
                used += 1
            first = state[row, 1] >> 1 != doc + 1
            second = state[row, 1] == mark
            state[row, 0] += first
            state[row, 1] = mark + 1 - first
            state[row, 2] += np.int32(first) - np.int32(second)
            state[row, 3] += 1
    return present[:used]


def tallies(text: words.Encoded, docs: Integers | None = None) -> NDArray[Any]:
    """A column for each word, whose four rows are those of a :class:`Spectrum` of that word alone.

    They are the documents that hold it, the number 1, the documents that hold it exactly once, and
    its count. ``docs`` chooses some documents.
    """
    if docs is None:
        docs = np.arange(len(text.lengths))
    state = np.zeros((len(text.vocabulary), 4), np.int32)
    add_up(text.ids, text.edges, docs, state)
    state[:, 1] = 1
    return state.T


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The words of a corpus, grouped by the number of units that hold them.

    Attributes:
        held: For each group, the number of units that hold each of its words.
        types: The number of words in the group.
        once: Summed over those words, the units that hold the word exactly once.
        counts: Their occurrences.
        units: The number of units in the corpus.
    """

    held: Floats
    types: Floats
    once: Floats
    counts: Floats
    units: int

    @classmethod
    def of(cls, columns: NDArray[np.number], units: int) -> "Spectrum":
        """Add up :func:`tallies`. A column with negative amounts takes words away."""
        groups, held = pd.factorize(columns[0], size_hint=1000)
        table = np.array([held, *(np.bincount(groups, amounts) for amounts in columns[1:])])
        held, types, once, counts = table[:, (table[0] > 0) & (table[1] > 0)]
        return cls(held, types, once, counts, units)

    @classmethod
    def of_counts(cls, counts: Counts) -> "Spectrum":
        """The spectrum of a corpus whose units are single words."""
        values, types = grouped(counts, whole=True)
        return cls(values, types, values * types, values * types, int(values @ types))

    def met(self, drawn: Numbers) -> Floats:
        """The chance that ``drawn`` units hold a given word. The last axis is the word's group."""
        return 1 - missed(self.held, np.expand_dims(drawn, -1), self.units)

    def alone(self, drawn: float) -> Floats:
        """By group, the chance that no other of ``drawn`` units has a word that one of them has."""
        return missed(self.held - 1, drawn - 1, self.units - 1)

    def growth(self, drawn: float) -> Floats:
        """Heaps' exponent, the types and the singletons of the mean curve up to ``drawn`` units."""
        grid, slope = _fitting(drawn)
        curve = self.met(grid) @ self.types
        singletons = drawn / self.units * self.alone(drawn) @ self.once
        return np.array([slope @ np.log(curve), curve[-1], singletons])


@lru_cache(maxsize=64)
def _fitting(drawn: float) -> tuple[Floats, Floats]:
    """Up to 40 sizes, and the weights that turn ln(types) at them into a least-squares slope."""
    grid = np.append(np.unique(np.geomspace(1, drawn, 40)[:-1].astype(int)), drawn)
    # Each point weighs as much as the units around it, as if there were a point for each unit.
    weights = np.diff(np.r_[0.5, (grid[1:] + grid[:-1]) / 2, drawn + 0.5])
    logs = np.log(grid) - np.average(np.log(grid), weights=weights)
    return grid, weights * logs / (weights @ logs**2)
