"""Chapter 1: its measurements, and for each claim a control that must not pass."""

import numpy as np
import pandas as pd
import powerlaw
import pytest

from tokenlaws import controls, words
from tokenlaws_book import records
from tokenlaws_book.chapters.zipf_primer import analysis, experiment, verdicts
from tokenlaws_book.claims import FAILS, HOLDS

CHAPTER = "01_zipf_primer"


def altered(**tables):
    """The recorded run with some tables replaced, each by a function of itself."""
    run = records.load(CHAPTER)
    run.tables |= {name: change(run[name]) for name, change in tables.items()}
    return run


@pytest.mark.parametrize(("news", "expected"), [(1.01, HOLDS), (1.15, FAILS)])
def test_b1_needs_20_newsgroups_to_be_the_nearest(news, expected):
    def level(sizes):
        values = np.where(sizes.corpus == "20newsgroups", news, 1.1)
        return sizes.assign(exponent=values, middle_exponent=values)

    assert verdicts.b1(altered(sizes=level))["verdict"] == expected


def test_b4_fails_with_another_alphabets_formula_or_least_squares():
    for change in (
        lambda t: t.assign(eq18=t.eq18[::-1].values),
        lambda t: t.assign(steps=t.least_squares),
    ):
        assert verdicts.b4(altered(typing=change))["verdict"] == FAILS


def test_a_staircase_is_measured_between_its_last_well_sampled_steps():
    counts = {"a": 90, "b": 90, "aa": 10, "ab": 10, "ba": 10, "bb": 10, "aaa": 1}
    assert experiment.staircase(pd.Series(counts))["steps"] == pytest.approx(2)


def test_moby_dick_is_a_power_law_that_a_lognormal_fits_as_well():
    row = experiment.examine(powerlaw.load_test_dataset("words"), 20, 0)
    assert (row["xmin"], row["tail"]) == (7, 2958) and row["low"] < 1.95 < row["high"]
    assert abs(row["vs_lognormal"]) < 2


def test_b1_fails_if_one_corpus_is_a_monkeys():
    run = altered()
    monkey = experiment.exponents(words.count(controls.random_typing(500_000)))
    run["sizes"].loc[run["sizes"].corpus == "imdb", list(monkey)] = list(monkey.values())
    assert verdicts.b1(run)["verdict"] == FAILS


def test_exact_zipf_has_both_exponents_at_1_and_too_few_words_have_none():
    assert list(experiment.exponents(1 / np.arange(1, 5001)).values()) == pytest.approx([1, 1])
    assert np.isnan(list(experiment.exponents([3, 2, 1]).values())).all()


def test_only_a_count_under_the_fitted_line_is_below_it():
    run = altered(
        ranks=lambda _: pd.DataFrame(
            {"corpus": "x", "rank": [1, 2, 3, 4], "count": [59, 31, 19, 1]}
        ),
        middle_ranks=lambda _: pd.DataFrame(
            {"corpus": ["x"], "intercept": np.log(60), "exponent": 1}
        ),
    )
    assert analysis.below_the_line(run).tolist() == [True, False, True]
