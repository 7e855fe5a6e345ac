"""The experiments on word counts, and the check of the paper's algebra."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tokenlaws_book import exhibits, experiments
from tokenlaws_book.chapters.entropy_derivation import derivation
from tokenlaws_book.chapters.entropy_derivation import experiment as entropy_derivation
from tokenlaws_book.chapters.entropy_derivation.derivation import H, L, ln, s
from tokenlaws_book.chapters.zipf_primer import experiment as zipf_primer
from tokenlaws_book.shared import subsets


def test_every_step_of_the_paper_is_confirmed_and_no_false_one():
    steps, others = derivation.steps(), derivation.other_steps()
    assert steps.equation[steps.difference == "0"].tolist() == list(range(6, 18))
    assert (others.difference == "0").tolist() == (others.kind != "false").tolist()


@pytest.mark.parametrize(("closed", "sound"), [(H, True), (H + 1, False), (H + L, False)])
def test_induction_needs_both_its_start_and_its_step(closed, sound):
    assert (derivation.difference_of_sum(1 / s, closed) == 0) == sound


def test_the_formula_that_sympy_checks_is_the_one_that_the_library_computes():
    counts, ranks = pd.Series([9, 5, 4, 1]), np.arange(1, 5)
    known = {s: 3, derivation.fs: 4, derivation.Gamma: 19}
    known |= {H: np.sum(1 / ranks), L: sum(ln(rank) / rank for rank in range(1, 5))}
    found = entropy_derivation.assess(counts, anchor=3)
    assert found["eq17"] == pytest.approx(float(derivation.EQ17.subs(known)))
    assert found["normalised"] == pytest.approx(stats.entropy(1 / ranks))


def test_trimming_stops_before_one_word_is_left():
    found = entropy_derivation.trimmed(pd.Series([60, 6, 2, 1]), anchor=500)
    assert found[["least_count", "types"]].to_numpy().tolist() == [[1, 4], [2, 3], [5, 2]]
    assert found.measured.iloc[-1] == pytest.approx(stats.entropy([60, 6]))


def test_a_staircase_is_measured_between_its_last_well_sampled_steps():
    counts = {"a": 90, "b": 90, "aa": 10, "ab": 10, "ba": 10, "bb": 10, "aaa": 1}
    assert zipf_primer.staircase(pd.Series(counts))["steps"] == pytest.approx(2)


def test_a_reader_who_names_a_split_is_given_no_other(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    for split in ("train", "test"):
        table = pd.DataFrame({"text": ["usual"], "other": [f"{split} words"]})
        table.to_parquet(tmp_path / "mine" / f"{split}.parquet")
    monkeypatch.setenv("TOKENLAWS_DATA", str(tmp_path))
    assert subsets.held_out("mine", None, 0, column="other") == ["test words"]
    assert subsets.held_out("mine", None, 0, split="train") is None


@pytest.mark.slow
@pytest.mark.parametrize("chapter", ["01_zipf_primer", "02_entropy_derivation"])
def test_a_small_table_of_the_readers_own_is_measured_and_drawn(chapter, tmp_path, speeches):
    path = tmp_path / "$mine$.csv"
    pd.DataFrame({"text": "unread", "said": speeches[:30]}).to_csv(path)
    run = experiments.run(chapter, "ci", corpus=str(path), column="said")
    assert 5 < run.numbers.get("measured", np.log(run.numbers.get("types", 1))) < 8
    for exhibit in exhibits.of(chapter).values():
        if exhibit.live:
            assert exhibit.render(run) is not None and "Live run" in exhibit.caption(run, False)
