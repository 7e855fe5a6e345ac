"""A size of vocabulary for a corpus, chosen by an n-gram model's loss on held-out text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import bpe, ngrams
from tokenlaws.tokenisers import held_out

ORDER = 5
SAMPLE, CLOSE = 2_000_000, 0.005  # the advice's characters of training text, and its range
GROWTH = {"word": 0.55, "none": 0.15}
"""The best size grew as about this power of the text, on 2 to 42 MB of reviews and abstracts."""


def in_bytes(docs: Sequence[str]) -> Any:
    """The length of each document in UTF-8."""
    return np.array([len(doc.encode()) for doc in docs])


def nearest(sizes: Any, wanted: float) -> int:
    """The size whose ratio to ``wanted`` is nearest to 1."""
    return int(min(sizes, key=lambda size: abs(np.log(size / wanted))))


@dataclass(frozen=True, eq=False)
class Advice:
    """A recommended size of vocabulary.

    Attributes:
        size: The number of entries.
        low: The smallest size that is expected to be within 0.5% of the lowest loss.
        high: The largest such size.
        reason: How they were found, in words.
        table: The 5-gram's held-out ``loss``, in nats a byte, at each ``size`` that was tried.
    """

    size: int
    low: int
    high: int
    reason: str
    table: pd.DataFrame = field(repr=False)


def recommend(fitted: held_out.Fitted) -> Advice:
    """``tokenisers.recommend``, on a run that is already fitted.

    The range holds the sizes within ``CLOSE`` of that loss. Beyond ``SAMPLE`` characters, they are
    found on that many, and scaled by the power ``GROWTH`` of the rest.
    """
    sample, boundary = held_out.head(fitted.training, SAMPLE), fitted.run.boundary
    whole, used = (sum(map(len, docs)) for docs in (fitted.training, sample))
    run = fitted.run if used == whole else held_out.learn(sample, boundary, held_out.SIZES[-1])
    rows, text = [], in_bytes(fitted.held_out).sum()
    for size in held_out.reachable(run):
        tokenizer = run.to_tokenizer(size=size)
        ids, asked = (bpe.encode(tokenizer, docs)[0] for docs in (sample, fitted.held_out))
        rows.append({"size": size, "loss": ngrams.kneser_ney(ids, asked, ORDER, size).sum() / text})
    table = pd.DataFrame(rows)
    loss = table.set_index("size").loss
    close, scale = loss.index[loss <= (1 + CLOSE) * loss.min()], (whole / used) ** GROWTH[boundary]
    found, sizes = (loss.idxmin(), close[0], close[-1]), held_out.reachable(fitted.run)
    size, low, high = (nearest(sizes, scale * each) for each in found)
    reason = (
        f"Of the sizes from {loss.index[0]:,} to {loss.index[-1]:,}, a 5-gram model of {used:,} "
        f"characters has its lowest held-out loss a byte at {found[0]:,} entries."
    )
    if used < whole:
        reason += f" The best size grows with the text, so all of it calls for about {size:,}."
    if high > low:
        reason += f" From {low:,} to {high:,} should be within {CLOSE:.1%} of the best."
    return Advice(size, low, high, reason, table)
