"""Heaps' law, types = alpha · tokens^beta: growth curves, fits, uncertainty and prediction.

A corpus is any iterable of documents, read once, or the result of ``words.encode``. A ``rule``
from ``words.RULES`` cuts the documents into words and keeps them all.
The Heaps paper's cleaning is asked for by name, with :func:`paper_cleaning`.
Every table names its rule in ``attrs["rule"]``.

Points are taken after each document. Where there are fewer than 100 documents, those over 1,000
words are cut into passages of 100, so that one long book gives a curve. Passages of one text
resemble each other, so margins and predictions go by the real documents if there are ten or more.
Pass the documents uncut. What a result cannot speak for is said in a :class:`Doubt`.
"""

from tokenlaws.doubts import Doubt
from tokenlaws.heaps._average import estimate, expected_types, looks_cut, spectrum
from tokenlaws.heaps._curve import Fit, fit, growth, local_slope, orderings, summary
from tokenlaws.heaps._predict import predict
from tokenlaws.heaps._text import match_lengths, paper_cleaning
from tokenlaws.heaps.trials import backtest
from tokenlaws.sampling.units import LEAST_DOCUMENTS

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
    "paper_cleaning",
    "predict",
    "spectrum",
    "summary",
]
