"""Try a prediction on a text whose vocabulary is known."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import words
from tokenlaws.heaps import _doubts
from tokenlaws.heaps._average import spectrum
from tokenlaws.heaps._doubts import LEAST_DOCUMENTS, Doubt, looks_cut, noted
from tokenlaws.heaps._predict import predict
from tokenlaws.heaps._text import Sample, Text, as_sample, rule_of
from tokenlaws.support import seeds
from tokenlaws.support.counts import Counts, ranked
from tokenlaws.support.errors import as_list, check_number

DEFAULT = "bending slope"
"""The name of the method in :func:`predict`."""
LEAST_TOKENS = 1000
COLUMNS = ["unit", "factor", "sample", "tokens", "types", "method", "predicted", "predicted_margin"]


def counts_of(sample: Sample) -> Counts:
    return sample.counts() if isinstance(sample, words.Encoded) else sample


def size(sample: Sample) -> tuple[int, int]:
    """Tokens and types."""
    table = spectrum(counts_of(sample))
    return int(table["count"] @ table.types), int(table.types.sum())


def part(text: Sample, tokens: int, seed: int) -> Sample:
    """``tokens`` words of a text: random documents if it is encoded, or else random words."""
    draws = seeds.stream(seed, f"part of {tokens} words")
    if isinstance(text, words.Encoded):
        pieces = text if len(text.lengths) >= LEAST_DOCUMENTS else text.passages()
        return pieces.sample(tokens, int(draws.integers(2**31)))
    counts = ranked(text, whole=True).astype(np.int64)
    if counts.sum() >= 10**9:  # NumPy's exact draw stops here, where thinning is as good
        return draws.binomial(counts, tokens / counts.sum())
    return draws.multivariate_hypergeometric(counts, tokens)


def _prepared(text: Sample) -> tuple[Sample, str, dict[str, str]]:
    """A text in the units that are drawn, their name, and what a backtest of them cannot show."""
    if not isinstance(text, words.Encoded):
        cut = "This list looks cut, so a backtest only shows how soon its own words are all met."
        return text, "tokens", {"cut": cut} if looks_cut(text) else {}
    if len(text.ids) < LEAST_TOKENS:
        return text, "documents", {}
    source = _doubts.draws(text)
    return source.text, source.unit, source.doubts


def backtest(
    text: Sample | Text,
    factors: Sequence[float] = (2, 10),
    seed: int = 0,
    predictor: Callable[[Any, int], pd.DataFrame] = predict,
    rule: str | None = None,
) -> pd.DataFrame:
    """Predict a text's own vocabulary from random parts of it.

    Args:
        text: Documents or an encoded corpus, to draw whole documents. Counts, to draw words.
        factors: How many times smaller than the text each part is.
        seed: Seeds the parts.
        predictor: Takes a part and a size, and answers as :func:`predict` does. A column
            ``method`` may name several answers.
        rule: The word rule for documents. The default is ``words``.

    Returns:
        A row for each ``factor``: the words in the ``sample``, the text's ``tokens`` and ``types``,
        and what was ``predicted``. ``error`` is the prediction over the truth, less 1, and
        ``inside`` says whether ``predicted_margin`` holds the truth. A sample of under 1,000 words
        or ten documents gives no row.

    Warns:
        Doubt: The documents are too few, or the list is cut.

    Example:
        >>> from tokenlaws import corpora, heaps
        >>> heaps.backtest(corpora.load("sotu", 1000))[["factor", "error", "inside"]]
           factor  error  inside
        0       2  ...    True
        1      10  ...    True
    """
    given = as_sample(text, rule)
    whole, drawn, doubts = _prepared(given)
    (tokens, types), rows = size(whole), []
    unit = "documents" if isinstance(whole, words.Encoded) else "tokens"
    for factor in as_list("factors", factors):
        check_number("each factor", factor, 1, 1e9)
        if (length := int(tokens / factor)) < LEAST_TOKENS:
            continue
        sample = part(whole, length, seed)
        if isinstance(sample, words.Encoded) and len(sample.lengths) < LEAST_DOCUMENTS:
            continue
        with warnings.catch_warnings(action="ignore", category=Doubt):  # the row has the truth
            answers = predictor(sample, tokens)
        for row in answers.to_dict("records"):
            guess = row.get("method", DEFAULT), row["types"], row.get("types_margin", np.nan)
            rows.append((unit, factor, length, tokens, types, *guess))
    table = pd.DataFrame(rows, columns=COLUMNS)
    miss = table.predicted - table.types
    table = table.assign(error=miss / table.types, inside=miss.abs() <= table.predicted_margin)
    return noted(table, rule_of(given), drawn, doubts)
