"""Where top-p sampling cuts, without sorting the vocabulary."""

import numpy as np
from numpy.typing import NDArray

from tokenlaws.support.compiled import kernel


@kernel
def floor(weights: NDArray[np.float32], spare: float) -> NDArray[np.float32]:
    """Each row's least weight that stays, when the smallest are dropped up to a mass of ``spare``.

    Sorting a whole vocabulary costs as much as running a small model. Positive floats order as
    their bits do, so add up the mass by leading bits, and sort only the bin where the cut falls.
    """
    floors = np.empty((len(weights), 1), np.float32)
    for i, row in enumerate(weights):
        bins, mass = (row.view(np.uint32) >> 19) & 4095, np.zeros(4096)
        for j in range(len(row)):
            mass[bins[j]] += row[j]
        below = np.cumsum(mass)
        chosen = min(np.sum(below <= spare), bins.max())
        rising = np.sort(row[bins == chosen])
        if len(rising) == 0:  # the weights are not numbers: the caller reports that
            rising = row[:1].copy()
        dropped = below[chosen] - mass[chosen] + np.cumsum(rising[:-1].astype(np.float64))
        floors[i] = rising[np.sum(dropped <= spare)]
    return floors
