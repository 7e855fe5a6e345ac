"""B7 to B10: the verdicts, and for each rule a change to the records that changes its verdict."""

import numpy as np
import pytest

from tokenlaws_book import records
from tokenlaws_book.claims import _transformers as claims
from tokenlaws_book.claims._finding import CONDITIONS, FAILS, HOLDS, UNTESTED


@pytest.fixture
def runs(monkeypatch):
    """Both chapters' records, to alter."""
    loaded = {name: records.load(name) for name in (claims.FOUR, claims.FIVE)}
    monkeypatch.setattr(records, "load", loaded.get)
    return [run.tables for run in loaded.values()]


@pytest.fixture
def learnt(runs):
    """The same, as if every model beat the 5-gram."""
    runs[0]["models"]["kneser_ney"] = 99.0
    return runs


def by_depth(table, values):
    return table.depth.map(dict(zip(claims.DEPTHS, values, strict=True)))


def test_the_verdicts():
    assert [test().verdict for test in claims.TESTS] == [UNTESTED, FAILS, UNTESTED, FAILS]


def test_a_model_that_loses_to_the_5_gram_supports_no_verdict(runs):
    runs[0]["models"]["kneser_ney"] = 0.0
    assert [test().verdict for test in claims.TESTS] == [UNTESTED, UNTESTED, UNTESTED, FAILS]


@pytest.mark.parametrize(
    ("ratios", "verdict"),
    [((3, 2, 1), CONDITIONS), ((3, 2, 1.2), FAILS), ((2, 1.5, 1), FAILS), ((3, 4, 1), FAILS)],
)
def test_b7_needs_both_ends_and_a_fall(learnt, ratios, verdict):
    models = learnt[0]["models"]
    models["exact_zipf"] = models.predictive * by_depth(models, ratios)
    found = claims.b7()
    assert found.verdict == verdict and ("exact Zipf" in found.condition) == (verdict == CONDITIONS)


@pytest.mark.parametrize(
    ("arms", "verdict"),
    [
        (["main", "second seed", "1,000 reviews"], HOLDS),
        (["1,000 reviews"], CONDITIONS),
        ([], FAILS),
    ],
)
def test_b8_follows_eq17(runs, arms, verdict):
    runs[0]["sampled"]["sampled, corrected"] = 7.0
    for table, column in (("models", "corpus_eq17_stable"), ("sampled", "sample_eq17_stable")):
        runs[0][table][column] = np.where(runs[0][table].arm.isin(arms), 7.6, 7.8)
    assert claims.b8().verdict == verdict


def test_seeds_that_disagree_decide_nothing(runs):
    sampled = runs[0]["sampled"]
    sampled["sampled, corrected"] = np.where(sampled.arm == "main", 8.5, 5.0)
    assert claims.b8().verdict == UNTESTED


@pytest.mark.parametrize(("level", "verdict"), [(None, HOLDS), (0, FAILS), (3, FAILS)])
def test_b9_needs_the_pool_and_every_head(learnt, level, verdict):
    for table in (learnt[1]["moments"], learnt[1]["variants"]):
        falling = by_depth(table, (30, 20, 10)).mask(table.layer == level, 1)  # layer 0 is the pool
        table["mean"], table["variance"] = falling, falling
        table["mean_margin"], table["variance_margin"] = 0.1, 0.1
    assert claims.b9().verdict == verdict


@pytest.mark.parametrize(("gaps", "verdict"), [((3, 2, 1), HOLDS), ((3, 3, 1), FAILS)])
def test_b10_needs_both_measures_to_fall(learnt, gaps, verdict):
    pairs, table = learnt[1]["information"], learnt[1]["gaps"]
    pairs["corrected"], table["per_token"] = by_depth(pairs, (3, 2, 1)), by_depth(table, gaps)
    assert claims.b10().verdict == verdict
