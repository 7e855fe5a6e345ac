"""Random numbers.

A ``seed`` is a whole number, and the same seed always gives the same result. ``seed=None`` means
"nothing random: keep the stored order". A function that cannot work without chance refuses it.
Nothing in this package runs unseeded.
"""

import zlib

import numpy as np

from tokenlaws.support.errors import check_integer


def generator(seed: int) -> np.random.Generator:
    """The draws of a sample, a control or a model: ``default_rng(seed)``, which is never None."""
    check_integer("seed", seed)
    return np.random.default_rng(seed)


def stream(seed: int, statistic: str) -> np.random.Generator:
    """The draws of one named statistic, independent of every other use of the same seed.

    Samples, controls and models draw from :func:`generator`. A statistic that did so too would
    repeat their permutations: a "random" halving of a sample would be odd rows against even.
    """
    check_integer("seed", seed)
    name = zlib.crc32(statistic.encode())
    return np.random.default_rng(np.random.SeedSequence(int(seed), spawn_key=(name,)))
