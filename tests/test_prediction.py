import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_heaps import source

from tokenlaws import InputError, heaps, words
from tokenlaws_book import records
from tokenlaws_book.studies import _zipf_mandelbrot, prediction


def zipfian(tokens, seed=0, exponent=1.5):
    return np.unique(np.random.default_rng(seed).zipf(exponent, tokens), return_counts=True)[1]


def test_within_the_corpus_it_is_the_mean_curve():
    text, sizes = source(0), [0, 3000, 12_000]
    counts = text.counts()
    found = heaps.predict(counts, [*sizes, counts.sum()])
    assert list(found) == ["tokens", "types", "types_margin"]
    assert found.types[:3].tolist() == pytest.approx(heaps.expected_types(counts, sizes))
    assert found.iloc[-1].tolist() == [counts.sum(), len(counts), 0]
    by_documents = heaps.predict(text, sizes[1:]).types
    assert by_documents.tolist() == pytest.approx(heaps.estimate(text, sizes[1:]).types.tolist())
    assert (by_documents.to_numpy() < found.types[1:3]).all()  # documents repeat their own words


def test_a_spectrum_gives_what_its_counts_give():
    counts = zipfian(20_000)
    assert heaps.predict(heaps.spectrum(counts), 1e5).equals(heaps.predict(counts, 1e5))


def test_it_finds_a_true_power_law_and_a_closed_list():
    far = heaps.predict(zipfian(200_000), 2_000_000).iloc[0]
    assert far.types == pytest.approx(len(zipfian(2_000_000, 1)), rel=0.06)
    closed = np.bincount(np.random.default_rng(0).integers(5000, size=10_000))
    assert heaps.predict(closed, 100_000).types.item() == pytest.approx(5000, rel=0.15)
    assert prediction.fitted_law(closed, 100_000) > 4 * 5000


@pytest.mark.filterwarnings("ignore:Predicting")
@given(st.lists(st.integers(1, 50), min_size=4, max_size=30))
def test_a_vocabulary_never_shrinks_or_outruns_its_text(counts):
    found = heaps.predict(counts, sum(counts) * np.array([0, 0.5, 1, 1.001, 2, 10, 1e3, 1e9]))
    assert np.isfinite(found).all(axis=None) and (found.types_margin >= 0).all()
    assert (found.types.diff()[1:] > -1e-6).all() and (found.types <= found.tokens + 1e-6).all()


def test_the_margin_holds_the_truth_on_a_simulated_source():
    rows = pd.concat(
        prediction.backtest(text, [2, 10], seed)
        for seed in range(40)
        for text in (source(seed, 600), zipfian(50_000, seed))
    )
    assert (rows.groupby(["unit", "factor"]).inside.mean() >= 0.9).all()
    assert (rows.predicted_margin / rows.predicted).max() < 0.5


def test_it_warns_only_beyond_the_tested_range():
    with warnings.catch_warnings(action="error"):
        heaps.predict(zipfian(5000), 500_000)
        heaps.predict(zipfian(500), 400)
    for tokens, target in ((5000, 600_000), (500, 1000)):
        with pytest.warns(UserWarning, match="beyond the tested range"):
            heaps.predict(zipfian(tokens), target)


@pytest.mark.parametrize("tokens", [-1, np.nan, [], "1000", None, [[1, 2]]])
def test_a_bad_size_is_refused(tokens):
    with pytest.raises(InputError, match="tokens must be"):
        heaps.predict(zipfian(2000), tokens)


def test_too_little_text_or_the_wrong_kind_is_refused():
    for text in ([1, 1], words.encode(["one two three four five six"] * 5), ["a text"], [0.5] * 9):
        with pytest.raises(InputError):
            heaps.predict(text, 100)
    assert prediction.backtest(zipfian(1500)).empty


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
