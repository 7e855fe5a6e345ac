"""Chapter 2: the algebra, the measurements, and for each claim a control that must not pass."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tokenlaws import controls, entropy, words
from tokenlaws_book import charts, records
from tokenlaws_book.chapters.entropy_derivation import (
    analysis,
    derivation,
    experiment,
    figures,
    verdicts,
)
from tokenlaws_book.chapters.entropy_derivation.derivation import H, L, ln, s
from tokenlaws_book.claims import FAILS

CHAPTER = "02_entropy_derivation"
EXACT = 1e6 / np.arange(1, 5001)


def altered(**tables):
    """The recorded run with some tables replaced, each by a function of itself."""
    run = records.load(CHAPTER)
    run.tables |= {name: change(run[name]) for name, change in tables.items()}
    return run


def test_every_step_of_the_paper_is_confirmed_and_no_false_one():
    assert derivation.differences() == dict.fromkeys(range(6, 18), 0)
    assert 0 not in derivation.false_differences()


@pytest.mark.parametrize(("closed", "sound"), [(H, True), (H + 1, False), (H + L, False)])
def test_induction_needs_both_its_start_and_its_step(closed, sound):
    assert (derivation.difference_of_sum(1 / s, closed) == 0) == sound


def test_the_formula_that_sympy_checks_is_the_one_that_the_library_computes():
    counts, ranks = pd.Series([9, 5, 4, 1]), np.arange(1, 5)
    known = {s: 3, derivation.fs: 4, derivation.Gamma: 19}
    known |= {H: np.sum(1 / ranks), L: sum(ln(rank) / rank for rank in range(1, 5))}
    row = experiment.assess(counts, anchor=3)
    assert row["eq17"] == pytest.approx(float(derivation.EQ17.subs(known)))
    assert row["normalised"] == pytest.approx(stats.entropy(1 / ranks))


def test_b2_fails_on_counts_that_are_not_zipfian_or_a_missing_step():
    counts = np.arange(1, 11) ** -1.01
    error = abs(entropy.zipf_prediction(counts, 5) - entropy.shannon(counts))
    for change in ({"identity_error": error}, {"equations_checked": 11}):
        run = altered()
        run.numbers |= change
        assert verdicts.b2(run)["verdict"] == FAILS


@pytest.mark.parametrize("column", analysis.TARGETS)
def test_b3_fails_if_either_number_comes_from_10_000_posts(column):
    large = altered()["sizes"].query("documents == 10_000 and rule == 'whitespace'")
    run = altered(subset=lambda draws: draws.assign(**{column: large[column].to_numpy()}))
    assert verdicts.b3(run)["verdict"] == FAILS


def test_b3_fails_on_a_monkeys_words():
    typed = (words.count(controls.random_typing(500_000, seed=seed)) for seed in range(3))
    draws = pd.DataFrame(experiment.assess(counts, 500) for counts in typed)
    assert verdicts.b3(altered(subset=lambda _: draws))["verdict"] == FAILS


def test_eq_17_is_the_normalised_form_scaled_by_the_implied_mass():
    row = experiment.assess(pd.Series([9, 5, 4, 1]), anchor=3)
    assert row["eq17"] == pytest.approx(row["mass"] * (row["normalised"] - np.log(row["mass"])))


def test_the_typical_error_looks_only_at_the_papers_ranks():
    row = experiment.assess(np.append(EXACT[:2500], np.ones(5000)), 500)
    assert row["typical"] == pytest.approx(row["error"]) == row["worst"]
    assert np.isnan(experiment.assess(EXACT[:50], 500)["typical"])


def test_trimming_stops_before_the_words_run_out():
    table = experiment.trimmed(pd.Series([60, 6, 5, 1]), anchor=500)
    assert table[["least_count", "types"]].to_numpy().tolist() == [[1, 4], [5, 3]]
    assert table.measured.iloc[-1] == pytest.approx(stats.entropy([60, 6, 5]))


@pytest.mark.slow
def test_the_chart_shows_the_librarys_prediction_at_the_chosen_anchor(browser, speeches):
    counts = words.count(speeches)
    tables = {len(speeches): counts, 7: pd.Series(EXACT)}
    rows = pd.concat(experiment.by_anchor(c).assign(documents=n) for n, c in tables.items())
    page = browser.new_page()
    page.set_content(charts.markup(figures.anchor(altered(by_anchor=lambda _: rows)).to_dict()))
    page.locator("input[type=range]").fill("100")
    page.get_by_text(f"Predicted {entropy.zipf_prediction(counts, 100):.2f},").wait_for()
    page.locator("input[type=radio]").last.check()
    exact = f"{entropy.exact_zipf(5000):.2f}"
    assert f"Predicted {exact}, measured {exact}" in page.locator("svg").text_content()
