"""Heaps' law, types = alpha · tokens^beta: growth curves, fits, uncertainty and prediction.

A corpus is any iterable of documents, read once, or the result of ``words.encode``. A ``rule``
from ``words.RULES`` cuts the documents into words and keeps them all. With no rule, the cleaning is
that of Lai, Randhawa and Sheridan (2023): delete punctuation, and drop documents of five words or
fewer. A warning says how much text that leaves out.

Points are taken after each document. Where there are fewer than 100 documents, those over 1,000
words are cut into passages of 100, so that one long book gives a curve.
"""

from tokenlaws.heaps._average import estimate, expected_types, spectrum
from tokenlaws.heaps._curve import Fit, fit, growth, local_slope, orderings, summary
from tokenlaws.heaps._predict import predict
from tokenlaws.heaps._text import match_lengths
from tokenlaws.heaps.trials import backtest

__all__ = [
    "Fit",
    "backtest",
    "estimate",
    "expected_types",
    "fit",
    "growth",
    "local_slope",
    "match_lengths",
    "orderings",
    "predict",
    "spectrum",
    "summary",
]
