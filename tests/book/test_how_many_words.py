"""Chapter 9: the rivals of ``heaps.predict``, and how its backtests are summed up."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, heaps, words
from tokenlaws_book import experiments, records
from tokenlaws_book.chapters.how_many_words import analysis, experiment
from tokenlaws_book.chapters.how_many_words.experiment import OURS

pytestmark = pytest.mark.filterwarnings("ignore::tokenlaws.doubts.Doubt")


def test_the_fitted_law_runs_far_past_a_closed_list_and_the_other_methods_do_not():
    closed = np.bincount(np.random.default_rng(0).integers(5000, size=10_000))
    types = experiment.forecasts(closed, 100_000).set_index("method").types
    assert types["fitted Heaps law"] > 4 * 5000 > 2 * types.drop("fitted Heaps law").max()


def test_the_bending_slope_is_the_librarys_method_without_its_steady_words(speeches):
    text = words.encode(speeches)
    tokens = 30 * len(text.ids)
    by_words = experiment.forecasts(text.counts(), tokens).set_index("method").types
    assert by_words["bending slope"] == pytest.approx(by_words[OURS], rel=0.01)
    by_documents = experiment.forecasts(text, tokens).set_index("method").types
    assert by_documents["bending slope"] < by_documents[OURS]
    assert by_documents[OURS] == heaps.predict(text, tokens).types.item()


def test_every_text_weighs_the_same_and_errors_do_not_cancel():
    same = {"unit": "documents", "half": "held out", "factor": 10, "method": OURS, "predicted": 50}
    tests = pd.DataFrame(
        {"text": list("aaab"), "error": [0.1, -0.1, 0.1, 0.3], "inside": [True, True, True, False]}
    )
    run = records.Record({}, tables={"backtests": tests.assign(predicted_margin=10, **same)})
    row = analysis.errors(run).loc["held out", 10]
    assert row.to_dict() == pytest.approx({OURS: 20, "margin": 20, "inside": 50})


def test_the_recorded_forecast_beats_every_rival_on_held_out_text_and_its_margin_holds():
    held_out = analysis.errors(records.load("09_how_many_words")).loc["held out"]
    assert held_out.drop(columns=["margin", "inside"]).loc[[10, 30]].idxmin(axis=1).eq(OURS).all()
    assert (held_out.inside >= 90).all()


@pytest.mark.slow
def test_a_runs_headline_error_is_that_of_its_first_corpus_at_ten_times():
    run = experiments.run("09_how_many_words", "ci")
    assert 100 * run.numbers["error"] == pytest.approx(analysis.errors(run)[OURS]["held out", 10])


def test_a_corpus_too_small_to_backtest_is_refused():
    with pytest.raises(InputError, match="needs 10,000 words"):
        experiments.run("09_how_many_words", "ci", limit=20)
