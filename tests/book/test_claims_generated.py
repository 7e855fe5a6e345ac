"""H1 to H5: the verdicts, and a control that makes each rule fail."""

import pandas as pd
import pytest

from tokenlaws_book import records
from tokenlaws_book.chapters.what_moves_heaps import (
    fair_tests,
    matching,
    variations,
    which_decoding,
)
from tokenlaws_book.claims import _generated

CONDITIONS, FAILS, UNTESTED = "holds under conditions", "does not hold", "not testable at our scale"


@pytest.fixture
def run(monkeypatch):
    """Chapter 7's record. The claims see what a test does to it."""
    load, found = records.load, records.load(_generated.CHAPTER)
    monkeypatch.setattr(records, "load", lambda n: found if n == _generated.CHAPTER else load(n))
    return found


def put(run, arm, *places):
    """Give one arm's rows the names of others."""
    for name in ("arms", "estimates", "kinds"):
        table = run[name]
        copies = [table[table.arm == arm].assign(arm=place) for place in places]
        copies = [rows.replace({"group": {"other subject": "decoding"}}) for rows in copies]
        run.tables[name] = pd.concat([table[~table.arm.isin(places)], *copies], ignore_index=True)


def test_the_verdicts():
    found = [test() for test in _generated.TESTS]
    assert [f.verdict for f in found] == [CONDITIONS, "holds", "holds", CONDITIONS, CONDITIONS]
    assert found[2].earlier.endswith(f"{CONDITIONS} when the decoding is unrestricted.")
    assert found[3].earlier.endswith(f"{CONDITIONS}.")


def test_a_tables_source_covers_its_own_arms_alone(run):
    reviews = fair_tests.source(run, ["greedy", "film reviews"])
    assert "with 1,000 prompts in an arm. Controls: imdb (" in reviews and "ag_news" not in reviews
    assert fair_tests.source(run, ["greedy", "top-k 50"]).endswith("to 6,500 prompts in an arm")


def test_a_new_arm_changes_no_finding(run):
    before = [test() for test in _generated.TESTS]
    put(run, "greedy", "a new decoding")
    put(run, "pythia-70m", "a new model")
    assert [test() for test in _generated.TESTS] == before


def test_h1_fails_under_another_cleaning(run):
    swap = {"delete_punctuation": "space_punctuation", "space_punctuation": "delete_punctuation"}
    run.tables["human"] = run["human"].replace({"rule": swap})
    assert _generated.h1().verdict == FAILS


def test_a_closed_list_fails_h2_though_it_passes_the_papers_test(run):
    assert fair_tests.growth(run, ["closed list"]).r["closed list"] > 0.99
    put(run, "closed list", *variations.DECODINGS)
    assert _generated.h2().verdict == FAILS


def test_more_of_the_same_abstracts_fail_h3(run):
    put(run, "other abstracts", "greedy")
    assert _generated.h3().verdict == CONDITIONS and "greedy" not in _generated.h3().condition
    put(run, "other abstracts", *variations.DECODINGS)
    assert (_generated.h2().verdict, _generated.h3().verdict) == ("holds", FAILS)


@pytest.mark.parametrize("control", fair_tests.OTHER_SUBJECTS)
def test_another_subject_follows_the_law_and_fails_the_earlier_h3(run, control):
    put(run, control, *variations.DECODINGS)
    assert _generated.h2().verdict == "holds" and _generated.h3().earlier.endswith(f"{FAILS}.")


@pytest.mark.parametrize("control", fair_tests.CONTROLS)
def test_no_control_passes_h4(run, control):
    assert not fair_tests.causes(run, [control]).eval("driven and invents").any()


@pytest.mark.parametrize(
    ("arms", "verdict"),
    [
        ([], "holds"),
        (["nucleus 0.95"], CONDITIONS),
        (which_decoding.CANDIDATES, FAILS),
    ],
)
def test_h4_needs_its_non_words_in_every_decoding_that_is_left(run, arms, verdict):
    kinds = run["kinds"]
    kinds.loc[kinds.text == "model", "non_words"] *= 2
    kinds.loc[kinds.arm.isin(arms) & (kinds.text == "model"), "non_words"] = 0
    assert _generated.h4().verdict == verdict


def test_the_recorded_match_lasts_for_other_abstracts_and_not_for_unrestricted_sampling(run):
    found = matching.follow(run, ["other abstracts", "unrestricted"])
    assert list(found.course) == ["lasts", "no match"] and found.tokens.max() > 1e6


@pytest.mark.parametrize("arm", ["top-k 50", "temperature 0.8"])
def test_a_matched_vocabulary_is_one_crossing_and_is_burstier_than_the_humans(run, arm):
    there = matching.curves(run, [arm]).set_index("tokens").loc[128_000]
    end = matching.follow(run, [arm]).loc[arm]
    assert abs(there.ratio - 1) < matching.CLOSE
    assert end.course == "one crossing" and end.tokens > 1e6
    assert fair_tests.paired_bursts(run).side[arm] == 1


def test_each_rung_has_the_same_prompts_and_a_lower_loss(run):
    rungs = variations.with_losses(run, variations.LADDER).drop("human")
    assert set(rungs.documents) == {1000} and (rungs.per_token.diff().dropna() < 0).all()


def test_the_chat_models_were_cut_to_the_same_lengths(run):
    cut = run["gaps"].query("arm in @variations.CHAT and lengths == 'cut alike'")
    assert len(cut) == 2 and len({*cut.length, *cut.human_length}) == 1


@pytest.mark.parametrize(
    ("rungs", "verdict"),
    [
        ({"pythia-70m": "top-k 50"}, FAILS),  # the smallest is the nearest
        ({"pythia-1b": "pythia-70m", "pythia-1.4b": "pythia-70m"}, FAILS),  # size does nothing
        ({"pythia-1b": "pythia-160m", "pythia-1.4b": "top-k 50"}, FAILS),  # a rung out of order
        ({"pythia-1b": "nucleus 0.95", "pythia-1.4b": "top-k 50"}, CONDITIONS),
    ],
)
def test_h5_can_go_either_way(run, rungs, verdict):
    for place, arm in rungs.items():
        put(run, arm, place)
    assert _generated.h5().verdict == verdict
