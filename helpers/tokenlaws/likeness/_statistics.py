"""A text and its reference in equal amounts, with their statistics jackknifed alike."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from tokenlaws import copies
from tokenlaws.diversity import lexical
from tokenlaws.likeness._sides import Side, matched
from tokenlaws.sampling.margins import BLOCKS, Blocks
from tokenlaws.sampling.spectra import Spectrum
from tokenlaws.support.counts import Floats
from tokenlaws.words import runs

MOST = 20
"""Beyond this many times the other side's documents, more would hardly narrow a margin."""
_LEXICAL = {
    lexical.mtld: lexical.THRESHOLD,
    lexical.mattr: lexical.WINDOW,
    lexical.hdd: lexical.DRAWS,
}


class Measured:
    """One side's statistics, as means over its samples of ``size`` words."""

    def __init__(self, side: Side, size: int) -> None:
        self.side = side
        self.share = size / side.size
        self.blocks = Blocks.of_documents(side.text, side.blocks)

    def vocabulary(self) -> Floats:
        def types(seen: Spectrum) -> list[float]:
            return [float(seen.met(max(self.share * seen.units, 1)) @ seen.types)]

        return self.blocks.of_spectrum(types)[:, 0]

    def repeats(self, length: int) -> Floats:
        """Three shares of the runs of one length.

        They are the distinct runs, those that repeat an earlier run of the same document, and those
        that another document has too.
        """

        def shares(seen: Spectrum) -> Floats:
            drawn = max(self.share * seen.units, 1)
            distinct = seen.met(drawn) @ seen.types * seen.units / drawn
            within = seen.counts.sum() - seen.held @ seen.types
            between = (1 - seen.alone(drawn)) @ seen.counts
            return np.array([distinct, within, between]) / (seen.counts.sum() or np.nan)

        blocks = Blocks.of_documents(runs.of(self.side.text, length), self.side.blocks)
        return replace(blocks, lengths=self.blocks.lengths).of_spectrum(shares)

    def lexical(self) -> Floats:
        """MTLD, MATTR and HD-D. The larger side gives a mean over groups of equal size."""
        groups = min(round(1 / self.share), self.side.documents // 2)
        parts = [self.side.take(slice(group, None, groups)) for group in range(groups)]
        return self.blocks.jackknifed(np.mean([_lexical(part) for part in parts], axis=0))

    def copying(self, holders: pd.Series, least: int) -> Floats:
        """The share of long runs that at least ``least`` documents of the reference hold."""
        made = runs.of(self.side.text, copies.RUN)
        copied = holders.reindex(made.vocabulary, fill_value=0).to_numpy()[made.ids] >= least
        blocks = np.repeat(self.side.blocks, made.lengths)
        by_block = np.column_stack([np.bincount(blocks, each, BLOCKS) for each in (copied, None)])
        hits, every = np.transpose(by_block.sum(axis=0) - np.insert(by_block, 0, 0, axis=0))
        return self.blocks.jackknifed((hits / np.where(every, every, np.nan))[:, None])


def _lexical(side: Side) -> list[list[float]]:
    """A row of the three measures for all the words, and one without each block."""
    edges = side.text.edges[np.searchsorted(side.blocks, np.arange(BLOCKS + 1))]
    size, rows = len(side.text.vocabulary), []
    for start, end in [(0, 0), *pairwise(edges)]:
        ids = np.delete(side.text.ids, slice(start, end))
        rows.append(
            [
                measure(ids, size, setting) if len(ids) >= setting else np.nan
                for measure, setting in _LEXICAL.items()
            ]
        )
    return rows


def pair(text: Side, human: Side) -> tuple[list[Measured], int]:
    """Both sides at equal lengths, or neither if too little is left; and the words compared."""
    sides = matched(text.some(MOST * human.documents), human.some(MOST * text.documents))
    size = min(side.size for side in sides)
    if not all(side.enough for side in sides):
        return [], size
    return [Measured(side, size) for side in sides], size
