"""The bias of mutual information's estimates, on twins of a real stream whose truth is known.

A twin is a Markov chain over the stream's own types, with their frequencies and much the same
pairs. The bias comes from pairs that go unseen, so there are two twins: one with no pairs but the
stream's own, and one in which every pair can occur.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import entr

from tokenlaws import dependence, entropy

PART = "bias"
SMOOTHED, SEEN = "any pair", "seen pairs only"
PASSAGE = 20_000  # tokens that a twin writes before it starts afresh


class Twin:
    """The stream's table of pairs, read as a ring, with Kneser-Ney smoothing or with none.

    Smoothing takes a discount from each distinct pair, and shares it among all pairs (x, y) in
    proportion to the number of types that follow x, times the number that precede y. That leaves
    both margins as they were, so the stream's frequencies are the chain's stationary distribution.

    Attributes:
        truth: The mutual information between neighbours, in nats.
    """

    def __init__(self, ids: Any, smoothed: bool) -> None:
        self._ids = ids = np.asarray(ids, np.int64)
        size, self._counts = ids.max() + 1, np.bincount(ids)
        pairs, times = np.unique(ids * size + np.roll(ids, -1), return_counts=True)
        left, self._right = np.divmod(pairs, size)
        once, twice = np.sum(times == 1), np.sum(times == 2)
        discount = smoothed * once / max(1, once + 2 * twice)
        self._pair, self._redrawn = np.arange(len(pairs)).repeat(times), discount / times

        first, second = np.bincount(left) / len(pairs), np.bincount(self._right) / len(pairs)
        mass = discount * len(pairs) / len(ids)
        spread = mass * first[left] * second[self._right]
        # The entropy of the shared mass over all pairs factorises. Then mend the seen pairs' terms.
        joint = entr(mass) + mass * (entr(first).sum() + entr(second).sum())
        joint += (entr((times - discount) / len(ids) + spread) - entr(spread)).sum()
        self.truth = 2 * entropy.shannon(self._counts) - joint

    def write(self, tokens: int, draws: np.random.Generator) -> Any:
        """Independent passages, joined. Each step takes a random one of the last token's pairs."""
        firsts, length = self._counts.cumsum() - self._counts, min(tokens, PASSAGE)
        now = draws.choice(self._ids, -(-tokens // length))
        written = np.empty((len(now), length), np.int64)
        for step in range(length):
            written[:, step] = now
            pair = self._pair[firsts[now] + draws.integers(self._counts[now])]
            other = draws.integers(len(self._right), size=len(now))
            now = self._right[np.where(draws.random(len(now)) < self._redrawn[pair], other, pair)]
        return written.ravel()[:tokens]


def estimates(ids: Any, seed: int) -> Iterator[dict[str, Any]]:
    """For each twin: its ``truth``, and the estimates from as many tokens as ``ids`` has."""
    for name in (SMOOTHED, SEEN):
        twin = Twin(ids, name == SMOOTHED)
        written = twin.write(len(ids), np.random.default_rng(seed))
        found = dependence.mutual_information(written, [1], seed).drop(columns="lag").iloc[0]
        yield {"twin": name, "tokens": len(written), "truth": twin.truth, **found}
