import numpy as np
import powerlaw
import pytest
from scipy import optimize, special, stats

from tokenlaws import InputError, controls, uncertainty, words, zipf
from tokenlaws.zipf import _power_law


@pytest.fixture(scope="module")
def moby_dick():
    return powerlaw.load_test_dataset("words")


def test_least_squares_recovers_an_exact_law_from_any_container():
    counts = 5000 * np.arange(1, 400.0) ** -1.3
    for form in (counts[::-1], list(counts) + [0], dict(enumerate(counts)), iter(counts)):
        fit = zipf.fit_ols(form)
        assert (fit.exponent, fit.intercept, fit.r_squared) == pytest.approx((1.3, np.log(5000), 1))


def test_a_range_of_ranks_ignores_the_rest():
    counts = np.append(1e6 / np.arange(1, 101), np.ones(900))
    assert zipf.fit_ols(counts, (5, 100)).exponent == pytest.approx(1)
    assert zipf.fit_ols(counts, (5, 10**6)).last == 1000


def test_moby_dick_matches_clauset(moby_dick):
    fit = zipf.fit_power_law(moby_dick)
    assert (fit.xmin, fit.tail) == (7, 2958)
    assert (fit.alpha, fit.ks) == pytest.approx((1.9527, 0.00825), abs=5e-5)
    assert 0.62 < zipf.bootstrap_power_law(moby_dick, 400).p_value < 0.75


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("xmin", [1, 3, 7, 40])
def test_exponent_matches_the_powerlaw_package(moby_dick, xmin):
    peer = powerlaw.Fit(moby_dick, discrete=True, xmin=xmin, estimate_discrete=False, verbose=False)
    assert zipf.fit_power_law(moby_dick, xmin).alpha == pytest.approx(
        peer.power_law.alpha, abs=1e-3
    )


@pytest.mark.parametrize("seed", range(4))
def test_search_equals_brute_force(seed):
    draws = np.random.default_rng(seed)
    sample = np.append(draws.zipf(2.3, 300) * 3, draws.poisson(4, 200) + 1)

    def brute(xmin):
        tail = sample[sample >= xmin]
        alpha = optimize.minimize_scalar(
            lambda a: a * np.log(tail).mean() + np.log(special.zeta(a, xmin)), bounds=(1.01, 20)
        ).x
        grid = np.arange(xmin, tail.max() + 1)
        law = 1 - special.zeta(alpha, grid + 1) / special.zeta(alpha, xmin)
        return np.abs(law - (tail <= grid[:, None]).mean(1)).max(), xmin, alpha

    expected = min(brute(x) for x in np.unique(sample)[:-1] if np.sum(sample >= x) >= 10)
    fit = zipf.fit_power_law(sample)
    assert (fit.ks, fit.xmin, fit.alpha) == pytest.approx(expected, abs=1e-4)


def test_zeta_matches_scipy():
    for alpha in (1.01, 1.5, 3.0, 20.0):
        for x in (1.0, 7.0, 30.0, 1e9):
            assert _power_law._zeta(alpha, x) == pytest.approx(
                special.zeta(alpha, x), rel=1e-8, abs=0
            )


def test_sampler_follows_the_law_near_and_far():
    sample = zipf.sample_power_law(1.4, 200_000)
    edges = np.array([1, 2, 3, 10, 1000, 2001, 2002, 10**5, 10**8, np.inf])
    expected = -np.diff(np.append(special.zeta(1.4, edges[:-1]), 0)) / special.zeta(1.4)
    assert stats.chisquare(np.histogram(sample, edges)[0], expected * len(sample)).pvalue > 0.01


def test_interval_holds_its_coverage():
    fits = [zipf.fit_power_law(zipf.sample_power_law(2.2, 800, 3, seed), 3) for seed in range(300)]
    assert 0.92 < np.mean([fit.interval[0] < 2.2 < fit.interval[1] for fit in fits]) < 0.98


def test_bootstrap_rejects_a_bent_law_and_seldom_a_true_one():
    true = [
        zipf.bootstrap_power_law(zipf.sample_power_law(2, 1000, 1, s), 50, s) for s in range(20)
    ]
    assert sum(test.p_value < 0.1 for test in true) <= 5
    assert sum(test.interval[0] < 2 < test.interval[1] for test in true) >= 17
    sample = zipf.sample_power_law(1.5, 50_000)
    assert zipf.bootstrap_power_law(sample[sample < 300], 50).p_value < 0.1


def test_mandelbrot_recovers_both_parameters():
    fit = zipf.fit_mandelbrot((np.arange(1, 3000) + 2.7) ** -1.15)
    assert (fit.exponent, fit.shift) == pytest.approx((1.15, 2.7), rel=1e-3)


def test_each_letter_makes_a_typed_word_m_plus_one_times_rarer():
    counts = words.count(controls.random_typing(1_000_000, 26))
    totals = counts.groupby(counts.index.str.len()).sum()
    slope = np.log((totals[1] / 26) / (totals[2] / 26**2)) / np.log(26)
    assert slope == pytest.approx(1.01158, abs=0.03)


def test_shuffling_keeps_characters_and_lengths(speeches):
    shuffled = controls.shuffle_characters(speeches)
    assert list(map(len, shuffled)) == list(map(len, speeches))
    assert sorted("".join(shuffled)) == sorted("".join(speeches))
    assert "".join(shuffled).count(" the ") < "".join(speeches).count(" the ") / 10


def test_margin_of_a_share_is_the_binomial_one():
    ids = (np.random.default_rng(0).random(40_000) < 0.3).astype(np.int32)
    text = words.Encoded(ids, np.full(400, 100), ["a", "b"])
    margin = uncertainty.margin(text, lambda counts: counts[1] / counts.sum(), splits=200)
    assert margin == pytest.approx(1.96 * np.sqrt(0.3 * 0.7 / 40_000), rel=0.15)


@pytest.mark.parametrize("fit", [zipf.fit_ols, zipf.fit_power_law, zipf.fit_mandelbrot])
@pytest.mark.parametrize("counts", [[], [5, 1], [3, -1, 2, 1, 1], [1, np.nan, 2], ["n", "2", "1"]])
def test_unusable_counts(fit, counts):
    with pytest.raises(InputError):
        fit(counts)


def test_clausets_grid_gives_clausets_p_value(moby_dick):
    fit = zipf.fit_power_law(moby_dick, step=0.01)
    assert (fit.xmin, fit.alpha) == pytest.approx((7, 1.95))
    assert zipf.bootstrap_power_law(moby_dick, 600, step=0.01).p_value == pytest.approx(
        0.49, abs=0.06
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_grid_fit_is_the_likeliest_point_of_the_grid(seed):
    sample, grid = zipf.sample_power_law(1.6 + seed / 7, 500, 2, seed), np.arange(1.25, 6, 0.25)
    loss = grid * np.log(sample).mean() + np.log(special.zeta(grid, 2))
    assert zipf.fit_power_law(sample, 2, step=0.25).alpha == pytest.approx(grid[loss.argmin()])


def test_a_thinned_rank_plot_keeps_its_ends_and_its_cliff():
    counts = np.append(1e8 / np.arange(1, 10_001), np.geomspace(1e4, 1, 100))
    table = zipf.rank_table(counts, 100)
    assert len(table) <= 100 and table["rank"].iloc[[0, 1, -1]].tolist() == [1, 2, 10_100]
    assert (table["count"] == counts[table["rank"] - 1]).all()
    assert (table["rank"] > 10_000).sum() > 25  # the cliff is a third of the curve's length
