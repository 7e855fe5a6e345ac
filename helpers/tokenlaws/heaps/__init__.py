"""Heaps' law, types = alpha · tokens^beta: growth curves, fits, uncertainty and prediction.

A corpus is any iterable of documents, read once, or the result of ``words.encode``. A ``rule``
from ``words.RULES`` cuts the documents into words and keeps them all. With no rule, :func:`growth`,
:func:`summary`, :func:`orderings` and :func:`estimate` clean as Lai, Randhawa and Sheridan (2023)
do: they delete punctuation, and drop documents of five words or fewer, with a warning. The others
use the rule ``words``. Every table names its rule in ``attrs["rule"]``.

Points are taken after each document. Where there are fewer than 100 documents, those over 1,000
words are cut into passages of 100, so that one long book gives a curve. Passages of one text
resemble each other, so margins and predictions go by the real documents if there are ten or more.
Pass the documents uncut. What a result cannot speak for is said in a :class:`Doubt`.
"""

from tokenlaws.heaps._average import estimate, expected_types, spectrum
from tokenlaws.heaps._curve import Fit, fit, growth, local_slope, orderings, summary
from tokenlaws.heaps._doubts import LEAST_DOCUMENTS, Doubt, looks_cut
from tokenlaws.heaps._predict import predict
from tokenlaws.heaps._text import match_lengths
from tokenlaws.heaps.trials import backtest

__all__ = [
    "LEAST_DOCUMENTS",
    "Doubt",
    "Fit",
    "backtest",
    "estimate",
    "expected_types",
    "fit",
    "growth",
    "local_slope",
    "looks_cut",
    "match_lengths",
    "orderings",
    "predict",
    "spectrum",
    "summary",
]
