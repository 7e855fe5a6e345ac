import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tokenlaws import InputError, dependence, entropy

counts = st.lists(st.integers(1, 6), min_size=2, max_size=25)


@given(counts)
def test_plug_in_matches_scipy(values):
    assert entropy.shannon(values) == pytest.approx(stats.entropy(values))


@pytest.mark.slow
@given(counts)
def test_chao_matches_the_published_formula(values):
    n, once, twice = sum(values), values.count(1), values.count(2)
    with mpmath.workdps(300):
        expected = sum(x / n * (mpmath.harmonic(n - 1) - mpmath.harmonic(x - 1)) for x in values)
        if once and (twice or once > 1):
            a = mpmath.mpf(2 * twice or 2)
            a /= a + (n - 1) * (once if twice else once - 1)
            rest = -mpmath.log(a) - sum((1 - a) ** r / r for r in range(1, n))
            expected += once / n * (1 - a) ** (1 - n) * rest
    assert entropy.shannon(values, "chao") == pytest.approx(float(expected), rel=1e-8)


def test_chao_removes_most_of_the_bias():
    sample = np.random.default_rng(0).multinomial(5000, np.full(10_000, 1e-4))
    assert entropy.shannon(sample) < np.log(10_000) - 0.9
    assert entropy.shannon(sample, "chao") == pytest.approx(np.log(10_000), abs=0.1)


def test_renyi_efficiency_matches_tokenization_scorer():
    assert entropy.renyi_efficiency([3, 2, 1, 1]) == pytest.approx(0.8265065)
    assert entropy.renyi_efficiency([3, 3, 2, 2, 1]) == pytest.approx(0.9204840)


@pytest.mark.parametrize("rank", [1, 17, 300, None])
def test_exact_zipf_is_predicted_from_any_anchor(rank):
    exact = 1 / np.arange(1, 301)
    assert entropy.zipf_prediction(exact, rank) == pytest.approx(stats.entropy(exact))
    assert entropy.implied_mass(exact, rank) == pytest.approx(1)
    assert entropy.exact_zipf(300) == pytest.approx(stats.entropy(exact))


@given(counts)
def test_prediction_sums_over_the_implied_shares(values):
    rank = len(values) // 2
    implied = rank * sorted(values)[-rank] / sum(values) / np.arange(1, len(values) + 1)
    assert entropy.zipf_prediction(values) == pytest.approx(-implied @ np.log(implied))
    assert entropy.implied_mass(values) == pytest.approx(implied.sum())


def test_stable_range_finds_the_zipfian_stretch():
    ranks = np.arange(1, 50_001.0)
    values = np.minimum(1 / np.maximum(ranks, 50), 2000**2 / ranks**3)
    first, last, anchor = entropy.stable_range(values)
    assert 40 <= first <= 52 and 1900 <= last <= 2200 and first < anchor < last


def test_an_anchor_past_the_vocabulary_is_refused():
    with pytest.raises(InputError, match="from 1 to 3"):
        entropy.zipf_prediction([3, 2, 1], rank=500)


def cycle(classes, each, stay, length):
    """A Markov chain that steps through its classes, and its information at any lag."""
    draws = np.random.default_rng(0)
    moves = np.where(draws.random(length) < stay, 1, draws.integers(classes, size=length))
    shares = 1 / np.arange(1, each + 1)
    ids = moves.cumsum() % classes * each + draws.choice(each, length, p=shares / shares.sum())

    def truth(lag):
        row = (1 - stay**lag) / classes + stay**lag * np.eye(classes)[0]
        return np.log(classes) - stats.entropy(row)

    return ids, truth


def test_information_of_a_small_chain_is_exact():
    ids, truth = cycle(5, 2, 0.6, 200_000)
    for row in dependence.mutual_information(ids, [1, 2, 5]).itertuples():
        assert row.corrected == pytest.approx(truth(row.lag), abs=0.005)
        assert abs(row.held_out - truth(row.lag)) < 2 * row.held_out_margin + 0.001


def test_information_with_a_large_vocabulary():
    ids, truth = cycle(20, 100, 0.7, 300_000)
    near, far = dependence.mutual_information(ids, [1, 30]).itertuples()
    assert far.plugin > 1
    assert abs(far.corrected) < 0.03 and abs(far.held_out) < 0.002
    assert near.corrected == pytest.approx(truth(1), rel=0.15)
    assert 0.5 * truth(1) < near.held_out < truth(1)
