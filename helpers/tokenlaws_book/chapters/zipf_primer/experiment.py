"""Chapter 1: Zipf's exponent by range of ranks, word rule, size and estimator; and its controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tokenlaws import controls, corpora, uncertainty, words, zipf
from tokenlaws_book import experiments
from tokenlaws_book.shared import subsets, word_counts

TRUE_EXPONENT, SIMULATED_TYPES = 1.2, 200_000
ALPHABETS, PRESSES = (2, 4, 10, 26), 4_000_000


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    compare: list[str]
    rule: str
    rounds: int
    repeats: int
    sizes: list[int]
    draws: int


def fitted_lines(
    encoded: Mapping[str, words.Encoded], ranks: tuple[int, int] | None, seed: int
) -> pd.DataFrame:
    """Each corpus's least-squares line over ``ranks``, with a margin on its exponent."""

    def exponent(counts: np.ndarray) -> float:
        return zipf.fit_ols(counts, ranks).exponent

    return pd.DataFrame(
        {"corpus": name, **vars(zipf.fit_ols(text, ranks))}
        | {"exponent_margin": uncertainty.margin(text, exponent, seed=seed)}
        for name, text in encoded.items()
    )


def by_size(texts: Mapping[str, Sequence[str]], settings: Settings) -> pd.DataFrame:
    """Both exponents of each random subset, under each word rule."""
    return pd.DataFrame(
        {"corpus": name, "rule": rule, **place, **word_counts.exponents(words.count(subset, rule))}
        for name, docs in texts.items()
        for place, subset in subsets.ladder(docs, settings.sizes, settings.draws, settings.seed)
        for rule in word_counts.RULES
    )


def estimates(counts: np.ndarray) -> dict[str, float]:
    """The rank exponent, by each estimator."""
    return {
        "least squares, all ranks": zipf.fit_ols(counts).exponent,
        "least squares, 10 to 1,000": zipf.fit_ols(counts, word_counts.MIDDLE).exponent,
        "power law, 1 / (α − 1)": zipf.fit_power_law(counts).rank_exponent,
        "Zipf-Mandelbrot": zipf.fit_mandelbrot(counts).exponent,
    }


def bias(repeats: int, seed: int) -> pd.DataFrame:
    """Each estimator's mean on samples of a known law. The margin is that of one estimate."""
    chance, law = np.random.default_rng(seed), np.arange(1, SIMULATED_TYPES + 1.0) ** -TRUE_EXPONENT
    trials = pd.DataFrame(
        {"tokens": tokens, **estimates(chance.multinomial(tokens, law / law.sum()))}
        for tokens in (10**4, 10**5, 10**6, 10**7)
        for _ in range(max(repeats, 2))
    )
    grouped = trials.melt("tokens", var_name="estimator").groupby(["estimator", "tokens"]).value
    return grouped.agg(estimate="mean", estimate_margin=lambda values: 1.96 * values.std())


def fitted_twice(counts: np.ndarray, rounds: int, seed: int) -> pd.DataFrame:
    """The power-law test with α fitted exactly, and on the grid of Clauset's programs."""
    rows = []
    for method, step in {"exactly": 0, "on a grid of 0.01": 0.01}.items():
        fit = zipf.fit_power_law(counts, step=step)
        p = zipf.bootstrap_power_law(counts, rounds, seed, step=step).p_value
        rows.append((method, fit.alpha, fit.ks, p, 1.96 * np.sqrt(p * (1 - p) / rounds)))
    return pd.DataFrame(rows, columns=["method", "alpha", "ks", "p", "p_margin"])


def staircase(counts: pd.Series) -> dict[str, float]:
    """The slope between the last two word lengths whose words are seen five times on average."""
    steps = counts.groupby(counts.index.str.len()).agg(["size", "mean", "sum"])
    steps["rank"] = steps["size"].cumsum()
    upper, lower = (step for _, step in steps[steps["mean"] >= 5].tail(2).iterrows())
    width = np.log(lower["rank"] / upper["rank"])
    return {
        "steps": np.log(upper["mean"] / lower["mean"]) / width,
        "steps_margin": 1.96 * np.sqrt(1 / upper["sum"] + 1 / lower["sum"]) / width,
    }


def typed(letters: int, seed: int) -> dict[str, float]:
    """Eq. 18 for one alphabet, beside two measurements of random typing."""
    counts = words.count(controls.random_typing(PRESSES, letters, seed), "whitespace")
    row = {"letters": letters, "eq18": np.log(letters + 1) / np.log(letters)}
    return row | staircase(counts) | {"least_squares": zipf.fit_ols(counts).exponent}


def run(settings: Settings) -> experiments.Results:
    """Measure every corpus, then the simulations and Clauset's counts of Moby Dick."""
    import powerlaw

    results, limit, seed = experiments.Results(), settings.limit, settings.seed
    loaded = [corpora.load(settings.corpus, limit, seed, **settings.reading)]
    loaded += [corpora.load(name, limit, seed) for name in settings.compare]
    texts = {docs.name: docs for docs in map(results.uses, loaded)}
    encoded = {name: words.encode(docs, settings.rule, min_words=1) for name, docs in texts.items()}
    counts = {name: text.counts() for name, text in encoded.items()}

    results["corpora"] = word_counts.extent(encoded)
    results["all_ranks"] = fitted_lines(encoded, None, seed)
    results["middle_ranks"] = fitted_lines(encoded, word_counts.MIDDLE, seed)
    results["ranks"] = pd.concat(zipf.rank_table(c).assign(corpus=n) for n, c in counts.items())
    results["top"] = word_counts.top(counts, results["middle_ranks"])
    results["sizes"] = by_size(texts, settings)
    results["rules"] = results["sizes"].groupby(["corpus", "rule"], sort=False)[["exponent"]].last()
    results["bias"] = bias(settings.repeats, seed)
    moby_dick = powerlaw.load_test_dataset("words")
    results["power_law"] = pd.DataFrame(
        {"corpus": name, **word_counts.examine(found, settings.rounds, seed)}
        for name, found in [*counts.items(), ("Moby Dick", moby_dick)]
    )
    results["moby_dick"] = fitted_twice(moby_dick, 5 * settings.rounds, seed)
    results["typing"] = pd.DataFrame(typed(letters, seed) for letters in ALPHABETS)
    results.numbers = {
        **results["corpora"].loc[0, ["tokens", "types"]],
        "exponent": results["all_ranks"].exponent[0],
        "middle_exponent": results["middle_ranks"].exponent[0],
        **results["power_law"].loc[0, ["alpha", "xmin", "p"]],
    }
    return results
