"""A ratio of sums over documents, with its sampling error."""

import numpy as np

from tokenlaws.support.counts import Floats


def with_margin(above: Floats, below: Floats) -> tuple[Floats, Floats]:
    """Σ above / Σ below over the first axis, and its 95% margin by the delta method."""
    value = above.sum(0) / below.sum(0)
    error = (above - value * below).std(0, ddof=1) * np.sqrt(len(above)) / below.sum(0)
    return value, 1.96 * error
