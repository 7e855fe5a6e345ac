"""Table 1's row against the paper's own fit, and the rule that looks for its decoding."""

import numpy as np
import pytest

from tokenlaws import heaps, words
from tokenlaws_book import records
from tokenlaws_book.chapters.what_moves_heaps import which_decoding as study
from tokenlaws_book.chapters.what_moves_heaps.growth_rows import Curve, recovered


@pytest.fixture(scope="module")
def run():
    return records.load("07_what_moves_heaps")


def curve(types, tokens=1_024_000, length=150):
    sizes = 1000.0 * 2 ** np.arange(np.log2(tokens / 1000) + 1)
    return Curve(np.column_stack([sizes, types(sizes), types(sizes) / 2, 0 * sizes]), length)


def test_an_exact_power_law_has_its_own_row_and_stays_one_when_carried_up():
    exact = curve(lambda n: n**0.7)
    for row in (exact.row, exact.carried(64e6).row):
        assert (row.beta, row.alpha, row.r, row.share) == pytest.approx((0.7, 1, 1, 0.5))


def test_a_curves_row_is_the_papers_fit_on_average_over_orders(speeches):
    text = words.encode(speeches)
    row = Curve.of(heaps.estimate(text), text.lengths.mean()).row
    fits = heaps.orderings(text, 40)
    assert row.beta == pytest.approx(fits.beta.mean(), abs=0.004)
    assert np.log(row.alpha) == pytest.approx(np.log(fits.alpha).mean(), abs=0.04)


def test_a_bent_curve_is_recovered_where_its_fitted_line_is_far_off():
    def types(n):
        return n ** (1 - 0.02 * np.log(n))

    row, at = curve(types, 64_000 * 1024).row.printed(), 64_000
    assert np.exp(recovered(row)(np.log(at))) == pytest.approx(types(at), rel=0.03)
    assert row.alpha * at**row.beta > 1.5 * types(at)


def test_known_decodings_are_found_and_the_page_is_right_that_human_text_can_fit(run):
    found = study.check(run)
    assert (found["sample"] * study.FACTOR <= found.tokens).all()
    assert found.human.sum() == 4 and 0 < found.fit[found.human].map(bool).sum() < 4
    known = found[~found.human]
    assert all(name in fit for name, fit in known.fit.items())
    assert (known.nearest == known.index).all()
    assert (known["as fitted"] != known.index).any()


def test_the_singletons_of_our_abstracts_carry_up_to_the_papers(run):
    assert study.human_share(run) == pytest.approx(study.HUMANS.share, abs=0.03)


def test_table_1_excludes_the_two_extremes(run):
    assert set(study.judge(run).verdict[["unrestricted", "greedy"]]) == {study.EXCLUDED}


def test_the_pages_sentences_on_table_1_follow_from_the_record(run):
    found, far = study.judge(run), study.carried_up(run)
    assert list(found.index[found.fits]) == ["nucleus 0.95"] and len(study.left(found)) == 4
    assert found.vocabulary["temperature 0.9"] < 0 < found.vocabulary["temperature 0.95"]
    assert (found.tokens[["nucleus 0.95", "temperature 0.95"]] > 1_000_000).all()
    assert list(far.index[far.inside]) == ["unrestricted"]
    assert (far.types.drop("unrestricted") < study.MODEL.types).all()
    longest = [own for own in study.candidates(run).values() if own.sizes[-1] >= study.LONG]
    assert longest and all(own.slope > own.upto(own.sizes[-1] / 2).slope for own in longest)
