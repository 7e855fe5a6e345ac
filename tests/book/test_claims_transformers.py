"""B7 to B10: the verdicts, and for each rule a change to the records that changes its verdict."""

import numpy as np
import pytest

from tokenlaws_book import records
from tokenlaws_book.chapters.attention_iid import every_head
from tokenlaws_book.claims import _transformers as claims
from tokenlaws_book.claims._finding import CONDITIONS, FAILS, HOLDS, UNTESTED
from tokenlaws_book.shared import lineup, model_entropy


@pytest.fixture
def runs(monkeypatch):
    """Both chapters' records, to alter."""
    loaded = {name: records.load(name) for name in (claims.FOUR, claims.FIVE)}
    every = loaded | {claims.THREE: records.load(claims.THREE)}
    monkeypatch.setattr(records, "load", every.get)
    return [run.tables for run in loaded.values()]


@pytest.fixture
def learnt(runs):
    """The same, as if every model beat the 5-gram."""
    runs[0]["models"]["windowed"] = 99.0
    return runs


def by_depth(table, values):
    return table.depth.map(dict(zip(claims.DEPTHS, values, strict=True)))


def test_the_verdicts():
    found = [test() for test in claims.TESTS]
    assert [f.verdict for f in found] == [FAILS, UNTESTED, CONDITIONS, CONDITIONS]
    earlier = [f.earlier.rpartition(": ")[2].rstrip(".") for f in found]
    assert earlier == [FAILS] * 4
    assert f"Verdict: {FAILS}." in found[2].apart
    assert "share of a token's entropy that its whole context" in found[3].condition


def test_the_model_that_was_trained_longer_beats_both_5_grams_on_less_text_than_the_deeper_ones():
    rows = lineup.arm(
        lineup.completed(model_entropy.joined(records.load(claims.FOUR))), lineup.LONGER
    )
    for name in ("lead_over_kneser_ney", "lead_over_windowed"):
        assert rows[name][100] > rows[f"{name}_margin"][100]
    assert rows.beats.all() and rows.characters.is_monotonic_increasing
    assert list(rows.index) == list(claims.DEPTHS)


def test_longer_training_is_a_setting_of_its_own_where_its_depth_is_judged(runs):
    def settings(depths):
        return list(claims.outcomes(lambda arm: {"": True}, [claims.RULE], depths).setting)

    assert settings(claims.DEPTHS) == ["25,000 reviews", "25,000 reviews, trained longer"]
    assert settings([10_000]) == ["1,000 reviews", "25,000 reviews"]
    models = runs[0]["models"]
    models["windowed"] = models.windowed.mask(models.arm == lineup.LONGER, 0.0)
    assert settings(claims.DEPTHS) == ["25,000 reviews"]


def test_a_model_that_loses_to_the_5_gram_supports_no_verdict(runs):
    runs[0]["models"]["windowed"] = 0.0
    assert {test().verdict for test in claims.TESTS} == {UNTESTED}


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
        runs[0][table][column] = np.where(runs[0][table].arm.isin(arms), 7.6, 8.0)
    assert claims.b8().verdict == verdict


def test_seeds_that_disagree_decide_nothing(runs):
    sampled = runs[0]["sampled"]
    sampled["sampled, corrected"] = np.where(sampled.arm == "main", 8.5, 5.0)
    assert claims.b8().verdict == UNTESTED


def test_a_miss_within_the_luck_of_one_draw_decides_nothing(runs):
    runs[0]["sampled"]["sampled, corrected"] = 7.0
    for table, column in (("models", "corpus_eq17_stable"), ("sampled", "sample_eq17_stable")):
        runs[0][table][column] = 7.8
    found = claims.b8()
    assert found.verdict == UNTESTED and "undecided in 2" in found.measured
    assert found.earlier.endswith(f"{FAILS}.")


@pytest.mark.parametrize(
    ("changed", "values", "pooled", "heads"),
    [
        ([], (), HOLDS, HOLDS),
        ([0], (1, 1, 1), FAILS, HOLDS),  # layer 0 is the pool
        ([3], (10, 20, 30), HOLDS, UNTESTED),
        ([1, 2, 3], (10, 20, 30), HOLDS, FAILS),
    ],
)
def test_b9_judges_the_pool_and_the_heads_apart(learnt, changed, values, pooled, heads):
    for table in (learnt[1]["moments"], learnt[1]["variants"]):
        found = by_depth(table, (30, 20, 10))
        if changed:
            found = found.mask(table.layer.isin(changed), by_depth(table, values))
        table["mean"] = table["variance"] = found + (table.arm == "second seed")
        table["mean_margin"], table["variance_margin"] = 0.1, 0.1
    found = claims.b9()
    assert found.verdict == pooled and f"Verdict: {heads}." in found.apart


def test_the_chance_that_a_head_rises_is_that_of_a_simulation():
    values = np.random.default_rng(0).normal(size=(200_000, 2, 3))
    noise = np.abs(values[:, 0] - values[:, 1]).max(axis=1)
    rises = np.diff(values.mean(axis=1))[:, 0] > noise
    assert every_head.by_luck(3) == pytest.approx(rises.mean(), abs=0.002)


@pytest.mark.parametrize(
    ("pairs", "gaps", "verdict"),
    [
        ((3, 2, 1), (3, 2, 1), HOLDS),
        ((1, 2, 3), (3, 3, 3), CONDITIONS),
        ((1, 2, 3), (1, 2, 3), FAILS),
    ],
)
def test_b10_follows_its_four_measures(runs, pairs, gaps, verdict):
    between, whole = runs[1]["information"], runs[1]["gaps"]
    between["corrected"], whole["per_token"] = by_depth(between, pairs), by_depth(whole, gaps)
    assert claims.b10().verdict == verdict
