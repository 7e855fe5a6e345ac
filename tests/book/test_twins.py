"""A twin's truth, against its table of pairs written out and against what it writes."""

import numpy as np
import pytest

from tokenlaws import entropy
from tokenlaws_book.chapters.attention_iid import twins

IDS = np.array([0, 1, 0, 1, 2, 0, 1, 4, 4, 0, 2, 1, 0, 1, 2, 4])  # type 3 is not in use


def table(ids):
    counts = np.zeros((5, 5))
    np.add.at(counts, (ids, np.roll(ids, -1)), 1)
    return counts


@pytest.mark.parametrize("smoothed", [False, True])
def test_a_twin_has_the_information_that_it_states(smoothed):
    counts = table(IDS)
    seen, (once, twice) = counts > 0, (np.sum(counts == n) for n in (1, 2))
    shared = np.outer(seen.sum(1), seen.sum(0)) / seen.sum()
    joint = (counts + smoothed * once / (once + 2 * twice) * (shared - seen)) / len(IDS)
    twin = twins.Twin(IDS, smoothed)
    this, following, both = map(entropy.shannon, (joint.sum(1), joint.sum(0), joint.ravel()))
    assert twin.truth == pytest.approx(this + following - both)
    written = twin.write(390_000, np.random.default_rng(0))
    assert table(written) / 390_000 == pytest.approx(joint, abs=0.002)
