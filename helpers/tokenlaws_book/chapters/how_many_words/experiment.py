"""Chapter 9: backtests of four ways to predict a vocabulary from a random part of its text."""

from dataclasses import dataclass
from itertools import product
from os.path import expandvars
from pathlib import Path

import numpy as np
import pandas as pd

from tokenlaws import corpora, heaps, words
from tokenlaws.heaps.trials import Sample
from tokenlaws.support.errors import check_integer
from tokenlaws_book import experiments
from tokenlaws_book.chapters.how_many_words import prediction
from tokenlaws_book.experiments import Results


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """``others`` are more corpora, and ``spectra`` files of counts. ``unit`` holds for them all."""

    others: list[str]
    spectra: list[str]
    factors: list[float]
    draws: int

    def __post_init__(self) -> None:
        check_integer("draws", self.draws, 1)


def _texts(results: Results, settings: Settings) -> dict[str, words.Encoded]:
    """Each corpus, cut by the word rule that suits its script."""
    texts = {}
    for place, source in enumerate([settings.corpus, *settings.others]):
        reading = {"unit": settings.unit} if place else settings.reading
        docs = corpora.load(expandvars(source), settings.limit, settings.seed, **reading)
        name = results.uses(docs).name.removesuffix(".txt")
        texts[name] = words.encode(docs, words.rule_for(docs), min_words=1)
    return texts


def _paths(text: words.Encoded, seed: int) -> pd.DataFrame:
    """Each method's curve from a random tenth of the words, beside the ``truth``."""
    tokens = len(text.ids)
    sample = prediction.part(text.counts(), tokens // 10, seed)
    length = prediction.size(sample)[0]
    paths = prediction.forecast(sample, np.geomspace(length / 4, tokens, 40).astype(int))
    truth = heaps.expected_types(text.counts(), paths.tokens)
    return paths.assign(factor=paths.tokens / length, truth=truth)


def _backtests(cases: list[tuple[str, Sample]], settings: Settings) -> pd.DataFrame:
    """Every method on every case, both whole and cut to a tenth."""
    tests, factors = [], sorted({10, *settings.factors})
    for (name, whole), draw in product(cases, range(settings.seed, settings.seed + settings.draws)):
        tenth = prediction.part(whole, prediction.size(whole)[0] // 10, draw)
        half = "choosing" if name in prediction.CHOOSING else "held out"
        for target in (whole, tenth):
            rows = prediction.backtest(target, factors, draw, prediction.METHODS)
            tests += rows.assign(text=name, half=half).to_dict("records")
    return pd.DataFrame(tests)


def run(settings: Settings) -> Results:
    """Predict the first corpus from a tenth of it, backtest every text, and look ahead."""
    results = Results()
    texts = _texts(results, settings)
    first, results.about["first"] = next(iter(texts.values())), next(iter(results.sources))
    tokens, types = prediction.size(first)
    check_integer("the number of words in the corpus", tokens, 10_000)
    cases: list[tuple[str, Sample]]
    cases = [(name, version) for name, text in texts.items() for version in (text.counts(), text)]
    cases += [(Path(p).name.split(".")[0], corpora.counts(expandvars(p))) for p in settings.spectra]
    results["paths"] = _paths(first, settings.seed)
    results["backtests"] = tests = _backtests(cases, settings)
    results["ahead"] = heaps.predict(first, tokens * np.array([1, 2, 10, 100]))
    own = tests[(tests.factor == 10) & (tests.method == prediction.DEFAULT)]
    own = own[own.unit == "tokens"]
    results.numbers |= {"tokens": tokens, "types": types}
    results.numbers |= {"error": own.error.abs().mean(), "inside": own.inside.mean()}
    return results
