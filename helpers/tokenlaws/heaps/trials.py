"""Try a prediction on a text whose vocabulary is known."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import words
from tokenlaws.heaps._average import spectrum
from tokenlaws.heaps._predict import predict
from tokenlaws.support import seeds
from tokenlaws.support.counts import Counts, ranked
from tokenlaws.support.errors import as_list, check_number

DEFAULT = "bending slope"
"""The name of the method in :func:`predict`."""
LEAST_TOKENS, LEAST_DOCUMENTS = 1000, 10
COLUMNS = ["unit", "factor", "sample", "tokens", "types", "method", "predicted", "predicted_margin"]

Sample = Counts | words.Encoded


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
        return text.passages().sample(tokens, int(draws.integers(2**31)))
    counts = ranked(text, whole=True).astype(np.int64)
    if counts.sum() >= 10**9:  # NumPy's exact draw stops here, where thinning is as good
        return draws.binomial(counts, tokens / counts.sum())
    return draws.multivariate_hypergeometric(counts, tokens)


def backtest(
    text: Sample,
    factors: Sequence[float] = (2, 10),
    seed: int = 0,
    predictor: Callable[[Any, int], pd.DataFrame] = predict,
) -> pd.DataFrame:
    """Predict a text's ``types`` from a random ``sample`` that is smaller by each ``factor``.

    ``error`` is the prediction over the truth, less 1, and ``inside`` says whether the margin holds
    the truth. A sample of under 1,000 words or ten documents gives no row.
    """
    (tokens, types), rows = size(text), []
    unit = "documents" if isinstance(text, words.Encoded) else "tokens"
    for factor in as_list("factors", factors):
        check_number("each factor", factor, 1, 1e9)
        if (length := int(tokens / factor)) < LEAST_TOKENS:
            continue
        sample = part(text, length, seed)
        if isinstance(sample, words.Encoded) and len(sample.passages().lengths) < LEAST_DOCUMENTS:
            continue
        for row in predictor(sample, tokens).to_dict("records"):
            guess = row.get("method", DEFAULT), row["types"], row.get("types_margin", np.nan)
            rows.append((unit, factor, length, tokens, types, *guess))
    table = pd.DataFrame(rows, columns=COLUMNS)
    miss = table.predicted - table.types
    return table.assign(error=miss / table.types, inside=miss.abs() <= table.predicted_margin)
