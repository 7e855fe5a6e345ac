"""The size of vocabulary for a model, against what Tao and others publish and measured."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from tokenlaws import InputError, corpora, tokenisers
from tokenlaws.tokenisers import size_law


@pytest.fixture(scope="module")
def runs(data):
    """Their 1,200 losses: six models, ten vocabularies, and twenty points in training."""
    path = data / "reference" / "tao_vocabulary_runs.csv"
    table = pd.read_csv(path, header=0, names=["size", "width", "text", "layers", "work", "loss"])
    table["output"] = table["size"] * table.width
    return table.assign(tokens=table.work / 6 / (table.layers + table.output))


@pytest.mark.parametrize(
    "given", ["125M", "125m", " 125 M", "0.125B", "1.25e8", "125,000,000", 125e6]
)
def test_a_count_as_people_write_it(given):
    assert size_law.model(given, given) == (125e6, 125e6)


@pytest.mark.parametrize("given", ["125", "large", "1,3B", "-1B", "", True, None, np.nan, 1e15])
def test_what_is_no_count_is_refused(given):
    with pytest.raises(InputError, match="such as 125M"):
        size_law.model(given)


def test_the_law_gives_the_size_that_its_authors_publish():
    """Their abstract has 216K for Llama 2 70B, whose embeddings would add 1.8B."""
    assert size_law.model(71.8e9).entries == pytest.approx(216_000, rel=0.03)


@pytest.mark.parametrize("counts", [("10M", None), ("125M", "300B"), ("7B", "2T")])
def test_the_closed_form_is_the_minimum_of_the_loss(counts):
    model = size_law.model(*counts)
    best = optimize.minimize_scalar(model.loss, bounds=(300, 1e6))
    assert best.x == pytest.approx(model.entries, rel=1e-3)


def refit(runs, tokens):
    """A, ALPHA, B and BETA by their method: Huber's loss, without the earliest points."""

    def errors(constants):
        a, alpha, b, beta, layers, offset = constants
        loss = a / (runs.output / 1e6) ** alpha + b / (tokens / 1e9) ** beta
        loss += layers / (runs.layers / 1e6) ** beta - offset
        return (loss - runs.loss)[runs.work >= 2.18e17]

    return optimize.least_squares(errors, [1, 0.5, 1, 0.5, 1, 5], loss="huber", f_scale=0.001).x[:4]


def test_the_constants_are_those_that_their_runs_give(runs):
    """Their script finds the tokens from the characters, with the size given in thousands."""
    per_character = np.polyval([0.00639222, -0.15811069, 1.20470122], np.log(runs["size"] / 1000))
    committed = size_law.A, size_law.ALPHA, size_law.B, size_law.BETA
    assert refit(runs, runs.text * per_character) == pytest.approx(committed, rel=0.03)


def test_the_true_counts_of_tokens_give_the_same_advice_within_a_factor_of_two(runs, monkeypatch):
    models = [size_law.model(parameters) for parameters in ("35M", "125M", "350M", "1.3B")]
    published = np.array([model.entries for model in models])
    for name, value in zip(("A", "ALPHA", "B", "BETA"), refit(runs, runs.tokens), strict=True):
        monkeypatch.setattr(size_law, name, value)
    ratios = [model.entries for model in models] / published
    assert ratios.min() > 0.5 and ratios.max() < 2


def test_the_advice_loses_less_on_their_runs_than_any_one_size(runs):
    """Each model at three amounts of computation, with the measured loss at the advised size."""
    advised, fixed = [], []
    for layers, family in runs.groupby("layers"):
        by_size = family.groupby("size")
        for work in by_size.work.max().min() * np.array([0.2, 0.5, 1]):
            loss = pd.Series({n: np.interp(work, run.work, run.loss) for n, run in by_size})
            weights = layers + family.width.iloc[0] * 16_384
            entries = size_law.Model(weights, work / 6 / weights).entries
            advised.append(np.interp(np.log(entries), np.log(loss.index), loss) - loss.min())
            fixed.append(loss - loss.min())
    assert np.mean(advised) < pd.DataFrame(fixed).mean().min()


@pytest.fixture(scope="module")
def fitted(speeches):
    return tokenisers.fit(speeches[:600])


def test_a_small_text_holds_the_advice_down(fitted):
    advice = tokenisers.recommend(fitted, parameters="1B")
    assert "far too small" in advice.reason and advice.size % 128 == 0
    rare = [(fitted.run.counts(size=advice.size + more) < 10).mean() for more in (0, 128)]
    assert rare[0] <= 0.1 < rare[1]
    assert advice.table.bytes_per_token.is_monotonic_increasing
    assert advice.table.extra_loss.is_monotonic_decreasing and advice.table.extra_loss.min() > 0


def test_a_text_that_suffices_gets_the_laws_size_and_what_was_assumed():
    fitted = tokenisers.fit(corpora.load("sotu", limit=12_000))
    advice = tokenisers.recommend(fitted, parameters="35M")
    assert advice.size == 5376 == advice.table["size"][advice.table.extra_loss.idxmin()]
    assert "840M tokens" in advice.reason and "extrapolation" not in advice.reason
    tiny = tokenisers.recommend(fitted, parameters="5M", tokens="2M")
    assert tiny.size == size_law.FEWEST_ENTRIES
    assert "extrapolation" in tiny.reason and "too small" not in tiny.reason
    with pytest.raises(InputError, match="needs parameters"):
        tokenisers.recommend(fitted, tokens="1B")
