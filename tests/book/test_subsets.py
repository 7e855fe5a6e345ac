"""Random subsets, and the rule that holds their means against a target."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tokenlaws import InputError
from tokenlaws_book import claims, exhibits, experiments
from tokenlaws_book.shared import counting_plots, subsets, targets

NUMBERED = [str(number) for number in range(100)]


def test_draws_are_disjoint_while_the_corpus_lasts_and_follow_the_seed():
    assert len({doc for drawn in subsets.draw(NUMBERED, 20, 5, 0) for doc in drawn}) == 100
    crowded = subsets.draw(NUMBERED, 60, 5, 0)
    assert [len(set(drawn)) for drawn in crowded] == [60] * 5
    assert len(set(map(frozenset, crowded))) == 5
    assert crowded == subsets.draw(NUMBERED, 60, 5, 0) != subsets.draw(NUMBERED, 60, 5, 1)


def test_a_ladder_ends_on_the_whole_corpus_once():
    rungs = [
        (*place.values(), len(docs)) for place, docs in subsets.ladder(NUMBERED, [500, 10], 2, 0)
    ]
    assert rungs == [(10, 0, 10), (10, 1, 10), (100, 0, 100)]


@pytest.mark.parametrize(("sizes", "draws"), [([0], 2), (["many"], 2), ([2.5], 2), ([10], 0)])
def test_a_bad_ladder_is_refused(sizes, draws):
    with pytest.raises(InputError, match="whole number"):
        list(subsets.ladder(NUMBERED, sizes, draws, 0))


def test_an_average_has_students_interval():
    values = [1.0, 2.0, 4.0, 5.0, 9.0]
    row = subsets.average(pd.DataFrame({"key": "a", "x": values}), "key", ["x"]).loc["a"]
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert (row.x - row.x_margin, row.x + row.x_margin) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.96, 0.97, 1.06], "met"),
        ([1.02, 1.06, 1.10], "undecided"),
        ([1.069, 1.07, 1.071], "missed"),
        ([0.929, 0.93, 0.931], "missed"),
        ([1.06], "missed"),
        ([np.nan, np.nan], "undecided"),
    ],
)
def test_outcomes(values, expected):
    assert targets.outcome(pd.Series(values), targets.Target(1, 0.05)) == expected


def test_a_plot_of_draws_keeps_negative_values_and_passes_through_the_means():
    table = pd.DataFrame({"rule": "a", "documents": [1, 1, 10], "error": [-1.0, 0.0, 2.0]})
    dots, line = counting_plots.draws(table, "documents", "error", "rule").lines
    assert list(dots.get_ydata()) == [-1, 0, 2] and list(line.get_ydata()) == [-0.5, 2]


@pytest.mark.parametrize(
    ("outcomes", "everywhere", "expected"),
    [
        ({"met"}, True, claims.HOLDS),
        ({"met"}, False, claims.CONDITIONS),
        ({"met", "undecided"}, True, claims.UNTESTED),
        ({"met", "undecided", "missed"}, True, claims.FAILS),
    ],
)
def test_the_worst_outcome_decides_a_verdict(outcomes, everywhere, expected):
    assert targets.verdict(outcomes, everywhere) == expected


def test_held_out_text_is_the_test_split_unless_the_reader_names_a_split(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    for split in ("train", "test"):
        table = pd.DataFrame({"text": ["usual"], "other": [f"{split} words"]})
        table.to_parquet(tmp_path / "mine" / f"{split}.parquet")
    monkeypatch.setenv("TOKENLAWS_DATA", str(tmp_path))
    settings = experiments.settings("02_entropy_derivation", corpus="mine", column="other")
    results = experiments.Results()
    docs = subsets.held_out(results, settings)
    assert (docs, docs.name) == (["test words"], "held-out mine")
    assert list(results.sources) == [docs.label]
    assert subsets.held_out(results, replace(settings, split="train")) is None
    assert subsets.held_out(results, replace(settings, corpus="sotu", column=None)) is None


@pytest.mark.slow
@pytest.mark.parametrize("chapter", ["01_zipf_primer", "02_entropy_derivation", "03_bpe_emergence"])
def test_a_readers_own_table_is_drawn_under_its_name_with_no_verdict(chapter, tmp_path, speeches):
    path = tmp_path / "$mine$.csv"
    pd.DataFrame({"text": "unread", "said": speeches[:30]}).to_csv(path)
    run = experiments.run(chapter, "ci", corpus=str(path), column="said")
    assert run.numbers["documents"] == 30
    for name in exhibits.live(chapter):
        caption, body = exhibits.render(chapter, name, run, recorded=False)
        assert "Live run" in caption and "mine" in caption
        assert body and "Outcome" not in str(body)[:500]
