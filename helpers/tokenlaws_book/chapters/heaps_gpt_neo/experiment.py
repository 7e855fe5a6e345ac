"""Chapter 6: paper H's experiment. Models rewrite a corpus, and each text's growth is measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import corpora, heaps, words
from tokenlaws_book import experiments, records
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import emulated
from tokenlaws_book.shared.emulated import gather

ORDERS = 100
Texts = Mapping[str, words.Encoded]


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """``first_rows`` takes the first documents, as the paper does, and not a random sample.

    ``rule`` cuts text into words. The rest are the arguments of ``Decoding`` and ``emulate``.
    """

    first_rows: bool
    models: list[str]
    temperature: float
    top_k: int
    top_p: float
    prompt_words: int
    bucket: int
    max_tokens: int
    batch_size: int
    rule: str
    scheduler: str | None

    def __post_init__(self) -> None:
        emulated.names(self.models)


def rewrite(docs: list[str], settings: Settings) -> dict[str, Any]:
    """Each model's emulation of the documents, by the model's name."""
    from tokenlaws.models import generation

    decoding = generation.Decoding(settings.temperature, settings.top_k, settings.top_p)
    shared = ("prompt_words", "bucket", "max_tokens", "batch_size", "seed", "scheduler")
    options = {name: getattr(settings, name) for name in shared}
    return {
        name: generation.emulate(docs, model, decoding, **options)
        for name, model in emulated.names(settings.models).items()
    }


def orders(texts: Texts, seed: int) -> pd.DataFrame:
    """The 90% ``spread`` of β over orders of the documents, beside the paper's ``formula``."""
    rows = []
    for name, text in texts.items():
        fits = heaps.orderings(text, rounds=ORDERS, seed=seed)
        rows.append((name, fits.beta.mean(), 1.645 * fits.beta.std(), fits.beta_margin.mean()))
    return pd.DataFrame(rows, columns=["text", "mean", "spread", "formula"])


def against_spectrum(text: words.Encoded, seed: int) -> pd.DataFrame:
    """The vocabulary as a ``ratio`` to what its spectrum predicts, as written and shuffled."""
    shuffled = np.random.default_rng(seed).permutation(text.ids)
    mixed = words.Encoded(shuffled, text.lengths, text.vocabulary)
    spectrum, frames = heaps.spectrum(text.counts()), []
    for order, version in (("as written", text), ("words shuffled", mixed)):
        curve = records.thin(heaps.growth(version))
        ratio = curve.types / heaps.expected_types(spectrum, curve.tokens)
        frames.append(pd.DataFrame({"order": order, "tokens": curve.tokens, "ratio": ratio}))
    return pd.concat(frames)


def measure(texts: Texts, seed: int) -> dict[str, pd.DataFrame]:
    """Every table about the texts, one of which is called ``human``."""
    curves = {name: heaps.growth(text) for name, text in texts.items()}
    return {
        "table": pd.DataFrame({"text": n, **heaps.summary(text)} for n, text in texts.items()),
        "curves": gather({name: records.thin(curve) for name, curve in curves.items()}),
        "orders": orders(texts, seed),
        "estimates": gather({n: heaps.estimate(text, seed=seed) for n, text in texts.items()}),
        "slopes": gather({name: heaps.local_slope(curve) for name, curve in curves.items()}),
        "spectra": gather({n: heaps.spectrum(t.counts()).head(60) for n, t in texts.items()}),
        "expected": against_spectrum(texts["human"], seed),
        "routes": pd.DataFrame({"text": n, **emulated.routes(text)} for n, text in texts.items()),
    }


def run(settings: Settings) -> Results:
    """The headline numbers are the fits of the humans and of the first model."""
    results, seed = Results(), None if settings.first_rows else settings.seed
    sample = results.uses(corpora.load(settings.corpus, settings.limit, seed, **settings.reading))
    docs = emulated.long_enough(sample, settings.rule)
    written = rewrite(docs, settings)
    texts = {n: words.encode(text, settings.rule) for n, text in {"human": docs, **written}.items()}
    for name, table in measure(texts, settings.seed).items():
        results[name] = table
    costs = pd.DataFrame({"text": name, **emulated.cost(text)} for name, text in written.items())
    results["generation"] = costs[["text", "cpu_seconds", "new_tokens", "revision", "precision"]]
    fits = results["table"][["beta", "alpha", "r", "tokens", "types", "singletons"]]
    results.numbers |= {**fits.iloc[0].add_prefix("human_"), **fits.iloc[1].add_prefix("model_")}
    return results
