"""What a margin or a prediction rests on, and what to say where a corpus does not provide it."""

import warnings
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tokenlaws import words
from tokenlaws.support.counts import Counts, grouped
from tokenlaws.support.errors import InputError

LEAST_DOCUMENTS = 10
"""With fewer documents, margins and predictions go by passages."""
_LEAST_EFFECTIVE = 5


class Doubt(UserWarning):
    """A result that should not be taken at face value.

    Its table has the same sentence in the dictionary ``attrs["doubts"]``, under one of these keys.

    - ``passages``: too few documents, so it speaks only for more of the same texts.
    - ``uneven``: a few documents hold most of the text.
    - ``clustered``: a few documents bring many of the new words, so the margin can fall short.
    - ``backtest``: the method fails on parts of this very corpus, and its margin was widened.
    - ``cut``: the list lacks its rare words, and there is no prediction.
    - ``closed``: no word is rare, so next to no new ones are predicted.
    - ``range``: a size is beyond those that were tested.
    """


def noted(table: pd.DataFrame, rule: str | None, unit: str, doubts: dict[str, str]) -> pd.DataFrame:
    """A table that says what made it, with a warning for each of its doubts."""
    for sentence in doubts.values():
        warnings.warn(sentence, Doubt, stacklevel=3)
    table.attrs |= {"rule": rule, "unit": unit, "doubts": doubts}
    return table


@dataclass(frozen=True, eq=False)
class Draws:
    """A ``text`` in the pieces that are taken to be independent. ``unit`` says what they are."""

    text: words.Encoded
    unit: str
    doubts: dict[str, str] = field(default_factory=dict)

    @property
    def effective(self) -> float:
        """The number of equal pieces that would vary as much: (Σ length)² / Σ length²."""
        lengths = self.text.lengths.astype(float)
        return float(lengths.sum() ** 2 / (lengths @ lengths))


def draws(text: words.Encoded) -> Draws:
    """The real documents where there are enough, and otherwise passages of them."""
    if (number := len(text.lengths)) >= LEAST_DOCUMENTS:
        found = Draws(text, "documents")
        if found.effective < _LEAST_EFFECTIVE:
            found.doubts["uneven"] = (
                f"The longest of the {number:,} documents holds "
                f"{text.lengths.max() / len(text.ids):.0%} of the words. So few documents carry "
                "the result that even a wide margin may not hold."
            )
        return found
    for longer_than in (1000, 100):
        if len((cut := text.passages(longer_than)).lengths) >= LEAST_DOCUMENTS:
            doubt = (
                f"With only {number} document(s), this goes by passages of them. It speaks for "
                "more of these same texts, and not for other documents, which would differ more "
                "and bring more new words."
            )
            return Draws(cut, "passages", {"passages": doubt})
    raise InputError(
        f"The corpus is too small: a margin needs {LEAST_DOCUMENTS} documents, or as many "
        "passages of 100 words."
    )


def looks_cut(counts: Counts) -> bool:
    """Whether a frequency list seems to have been cut at a rank or at a least count.

    In a whole list, the types thin out towards the least count, unless that count is 1. In a cut
    list they crowd against it. A cut among the words seen once does not show here.

    Args:
        counts: One count for each type, or a frequency spectrum.

    Returns:
        True if the least count m is over 1, the greatest is over 4m, and the counts from m to 2m
        have at least half as many types as those from 2m to 4m.

    Example:
        >>> from tokenlaws import heaps
        >>> counts = [1000 // rank for rank in range(1, 1001)]
        >>> heaps.looks_cut(counts), heaps.looks_cut(counts[:100])
        (False, True)
    """
    values, types = grouped(counts)
    least = values[0]
    first, second = np.histogram(values, least * np.array([1, 2, 4]), weights=types)[0]
    return bool(least > 1 and values[-1] > 4 * least and 2 * first >= second)
