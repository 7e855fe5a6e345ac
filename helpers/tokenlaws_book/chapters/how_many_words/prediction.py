"""Backtests of the ways to predict a vocabulary from a sample of its text.

The texts, in alphabetical order, go alternately to two halves. The default of ``heaps.predict`` is
the method with the least mean absolute error on the first half, at ten times a sample of tokens.
Its constants and its margin are set on that half too. The second half is only for reporting.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from tokenlaws import heaps
from tokenlaws.heaps.trials import DEFAULT, Sample, counts_of, part, size  # noqa: F401  released copies call part
from tokenlaws.support.errors import check_choice
from tokenlaws_book.chapters.how_many_words import _zipf_mandelbrot
from tokenlaws_book.records import Record

TEXTS = (
    "20newsgroups", "ag_news", "Brown", "de_buddenbrooks", "en_moby_dick", "fr_madame_bovary",
    "human_vs_llm", "imdb", "ohsumed", "pubmed_bacteria_lowercase", "pubmed_cohen2006",
    "ru_ottsy_i_deti", "sms_spam", "sotu", "zh_hongloumeng",
)  # fmt: skip
CHOOSING, HELD_OUT = TEXTS[::2], TEXTS[1::2]
HEADINGS = {
    "text": "Text",
    "method": "Method",
    "unit": "Sampled by",
    "factor": "Times the sample",
    "sample": "Words in the sample",
    "tokens": "Words",
    "types": "Distinct words",
    "predicted": "Predicted",
    "error": "Error",
    "half": "Texts",
    "inside": "Inside the margin, %",
    "width": "Median margin, %",
    "miss": "Mean error, %",
    "tests": "Backtests",
    "by_tokens": "Predicted by tokens",
    "by_documents": "Predicted by documents",
    "found": "Distinct words found",
}


def fitted_law(sample: Sample, tokens: Any) -> Any:
    """Heaps' law, fitted to evenly spaced points of the sample's mean curve."""
    law = heaps.fit(heaps.predict(sample, np.linspace(0.005, 1, 200) * size(sample)[0]))
    return law.alpha * np.asarray(tokens) ** law.beta


def singleton_slope(sample: Sample, tokens: Any) -> Any:
    """The mean curve's last slope, kept for ever. By tokens, that is the share of singletons."""
    length, types = size(sample)
    slope = np.log(heaps.predict(sample, 0.999 * length).types.item() / types) / np.log(0.999)
    return types * (np.asarray(tokens) / length) ** slope


def zipf_mandelbrot(sample: Sample, tokens: Any) -> Any:
    """The finite Zipf-Mandelbrot model's expectation. Like zipfR, it ignores documents."""
    return np.vectorize(_zipf_mandelbrot.fit(counts_of(sample)).types)(tokens)


RIVALS: dict[str, Callable[[Sample, Any], Any]] = {
    "fitted law": fitted_law,
    "singleton slope": singleton_slope,
    "Zipf-Mandelbrot": zipf_mandelbrot,
}
METHODS = (*RIVALS, DEFAULT)


def forecast(sample: Sample, tokens: Any, methods: Iterable[str] = METHODS) -> pd.DataFrame:
    """Each ``method``'s ``types`` at ``tokens``. Only the default has a margin."""
    frames, tokens = [], np.atleast_1d(tokens)
    for method in methods:
        check_choice("method", method, METHODS)
        if method == DEFAULT:
            rows = heaps.predict(sample, tokens)
        else:
            rows = pd.DataFrame({"tokens": tokens, "types": RIVALS[method](sample, tokens)})
        frames.append(rows.assign(method=method))
    return pd.concat(frames, ignore_index=True)


def backtest(
    text: Sample,
    factors: Sequence[float] = (2, 10),
    seed: int = 0,
    methods: Sequence[str] = (DEFAULT,),
) -> pd.DataFrame:
    """``heaps.backtest``, for each of ``methods``."""
    return heaps.backtest(text, factors, seed, lambda text, n: forecast(text, n, methods))


def errors(tests: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean absolute error in percent, for each ``half`` of the texts and ``unit``."""
    rows = tests.assign(miss=100 * tests.error.abs())
    means = rows.pivot_table("miss", ["unit", "half"], "method", sort=False)
    return means.sort_index(ascending=[False, True])[list(METHODS)]


def coverage(tests: pd.DataFrame) -> pd.DataFrame:
    """How the default and its margin fare, in percent, for each ``unit`` and ``factor``."""
    rows = tests[tests.method == DEFAULT]
    width = rows.predicted_margin / rows.predicted
    groups = rows.assign(miss=rows.error.abs(), width=width).groupby(["unit", "factor"])
    shares = groups.agg({"miss": "mean", "width": "median", "inside": "mean"})
    return (100 * shares).assign(tests=groups.size()).sort_index(ascending=[False, True])


def completed(head: pd.DataFrame, tokens: int, types: int) -> pd.DataFrame:
    """A whole spectrum from its first rows and its totals, with Zipf's law for the other types.

    A word seen over 60 times is all but certain to be in any quarter of the text, so after that
    many rows the prediction does not depend on how the other tokens are shared out. Its backtest
    on smaller parts does, a little.
    """
    head = head[["count", "types"]]
    if not (others := int(types - head.types.sum())):
        return head
    left, least = tokens - head["count"] @ head.types, head["count"].max() + 1
    rise = others / (np.arange(others) + 0.5)
    exponent = optimize.brentq(lambda power: np.sum(least * rise**power) - left, 0, 50)
    counts = (least * rise**exponent).astype(np.int64)
    counts[0] += left - counts.sum()
    return pd.concat([head, heaps.spectrum(counts)], ignore_index=True)


def carried_on(estimates: pd.DataFrame, tokens: float) -> float:
    """The bending slope's ``types`` at ``tokens``, from the doublings of ``heaps.estimate``."""
    curve = estimates.set_index("tokens").types
    end = max(size for size in curve.index if {size / 2, size / 4} <= {*curve.index})
    slopes = np.diff(np.log2(curve[[end // 4, end // 2, end]]))
    before, last = slopes / (1 - slopes)
    doublings = np.linspace(0, np.log2(tokens / end), 1000) + 0.5  # from the last one's middle
    odds = last * min(last / before, 1) ** doublings
    return float(curve[end] * (tokens / end) ** np.mean(odds / (1 + odds)))


def first(run: Record) -> str:
    """The source line of what a run measured on its first corpus alone."""
    return run.label_for(run.about.get("first", run.about["parameters"]["corpus"]))


def source(run: Record) -> str:
    """The source line of a run's backtests, with any frequency lists that it used."""
    lists = [PurePath(path).name for path in run.about["parameters"]["spectra"]]
    return run.label + f"; and the counts in {', '.join(lists)}" * bool(lists)


def same_texts(run: Record) -> str:
    """A short source line, for a table under the figure that names every text."""
    return f"{run.kind} on the texts of the last figure"
