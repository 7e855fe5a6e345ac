"""The rivals of ``heaps.predict``, and the experiments that use it."""

import numpy as np
import pandas as pd
import pytest
from test_heaps import source
from test_prediction import zipfian

from tokenlaws import InputError, heaps
from tokenlaws_book import experiments, records
from tokenlaws_book.chapters.how_many_words import _zipf_mandelbrot, prediction


def test_the_singleton_slope_is_the_share_of_singletons():
    counts = zipfian(20_000)
    expected = len(counts) * 10 ** np.mean(counts == 1)
    assert prediction.singleton_slope(counts, 200_000) == pytest.approx(expected, rel=1e-3)


def test_zipf_mandelbrot_matches_zipfr_on_brown(data):
    law = _zipf_mandelbrot.fit(pd.read_csv(data / "reference/Brown.spc.txt", sep="\t"))
    assert (law.alpha, law.least, law.most) == pytest.approx((0.579, 1.71e-7, 0.00187), rel=3e-3)
    assert [law.types(n * 1_006_770) for n in (2, 10)] == pytest.approx([58_998, 83_367], abs=2)


def test_the_head_of_a_spectrum_predicts_as_the_whole_does():
    counts = zipfian(200_000)
    whole = prediction.completed(heaps.spectrum(counts).head(60), counts.sum(), len(counts))
    assert prediction.size(whole) == (counts.sum(), len(counts))
    pd.testing.assert_frame_equal(heaps.predict(whole, 2e6), heaps.predict(counts, 2e6), rtol=1e-4)


def test_the_recorded_default_won_the_choosing_half_and_meets_its_target_on_the_other():
    tests = records.load("09_how_many_words")["backtests"].query("factor == 10")
    assert set(tests.text[tests.half == "held out"]) == set(prediction.HELD_OUT)
    assert set(tests.text[tests.half == "choosing"]) == set(prediction.CHOOSING)
    errors = prediction.errors(tests).loc["tokens"]
    assert errors.loc["choosing"].idxmin() == prediction.DEFAULT
    assert errors.loc["held out", prediction.DEFAULT] < 8 < errors.loc["held out", "fitted law"]
    assert (prediction.coverage(tests[tests.half == "held out"]).inside >= 90).all()
    assert tests.error[tests.method == "fitted law"].min() > 0


def test_the_fitted_law_runs_far_past_a_closed_list():
    closed = np.bincount(np.random.default_rng(0).integers(5000, size=10_000))
    assert prediction.fitted_law(closed, 100_000) > 4 * 5000


def test_a_stored_curve_is_carried_on_as_the_text_itself_would_be():
    text = source(0).sample(16_000)
    stored = heaps.estimate(text, [2000, 4000, 8000, 16_000], splits=2)
    expected = heaps.predict(text, 500_000).types.item()
    assert prediction.carried_on(stored, 500_000) == pytest.approx(expected, rel=1e-3)


def test_a_second_corpus_is_read_as_the_first_but_for_its_own_options():
    given = {"unit": "file", "column": "body", "split": "test", "compare_options": {"column": 2}}
    settings = experiments.settings("08_your_own_corpus", **given)
    assert settings.second_reading == {"unit": "file", "column": 2}
    with pytest.raises(InputError, match="Did you mean 'column'"):
        experiments.settings("08_your_own_corpus", compare_options={"colum": 2})
