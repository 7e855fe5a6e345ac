"""Every statistic of counts gives the same answer from a frequency spectrum, or from documents."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, entropy, heaps, words, zipf
from tokenlaws.support.counts import grouped, ranked

COUNTS = zipf.sample_power_law(2.0, 3000)
SPECTRUM = heaps.spectrum(COUNTS)
STATISTICS = {
    "shannon": entropy.shannon,
    "chao": lambda counts: entropy.shannon(counts, "chao"),
    "renyi": entropy.renyi_efficiency,
    "prediction": entropy.zipf_prediction,
    "mass": entropy.implied_mass,
    "stable range": entropy.stable_range,
    "anchor curve": lambda counts: entropy.anchor_curve(counts).to_dict(),
    "ranks": lambda counts: zipf.rank_table(counts).to_dict(),
    "line": zipf.fit_ols,
    "mandelbrot": zipf.fit_mandelbrot,
    "power law": zipf.fit_power_law,
    "bootstrap": lambda counts: zipf.bootstrap_power_law(counts, 5),
    "spectrum": lambda counts: heaps.spectrum(counts).to_dict(),
    "expected types": lambda counts: heaps.expected_types(counts, [10, 1000]).tolist(),
}


@pytest.mark.parametrize("name", STATISTICS)
def test_a_spectrum_gives_what_its_counts_give(name):
    assert STATISTICS[name](SPECTRUM) == STATISTICS[name](COUNTS)


@pytest.mark.parametrize(
    "shape",
    [
        lambda table: table[["types", "count"]].sample(frac=1, random_state=0),
        lambda table: table.set_index("count"),
        lambda table: table.set_index("count").types,
        lambda table: table.set_index("count", drop=False),
        lambda table: table.set_axis(["m", "Vm"], axis=1),
        lambda table: table.loc[table.index.repeat(table.types)].assign(types=1),
        lambda table: pd.concat([table, pd.DataFrame({"count": [0, 10**9], "types": [7, 0]})]),
    ],
)
def test_a_spectrum_may_come_in_any_order_and_shape(shape):
    assert ranked(shape(SPECTRUM)).tolist() == sorted(COUNTS, reverse=True)


def test_zipfrs_brown_spectrum_has_its_published_totals(data):
    counts = ranked(pd.read_csv(data / "reference" / "Brown.spc.txt", sep="\t"))
    assert (counts.sum(), len(counts), np.sum(counts == 1)) == (1_006_770, 45_215, 19_130)


def test_a_huge_spectrum_is_used_unexpanded_or_refused():
    huge = SPECTRUM.assign(types=SPECTRUM.types * 10**9)
    assert grouped(huge)[1].sum() == 3000 * 10**9
    assert zipf.fit_power_law(huge, 3).alpha == pytest.approx(zipf.fit_power_law(COUNTS, 3).alpha)
    with pytest.raises(InputError, match="3,000,000,000,000 types"):
        zipf.fit_ols(huge)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"word": ["a"], "count": [2]}, "pass the column"),
        ({"count": [1, 2], "types": [1.5, 1]}, "whole numbers of types"),
        ({"count": [1, 2], "types": [-1, 1]}, "negative"),
        ({"count": [1, None], "types": [1, 1]}, "finite"),
        ({"count": [], "types": []}, "too small"),
    ],
)
def test_a_bad_spectrum_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        entropy.shannon(pd.DataFrame(table))


def test_counts_of_words_that_name_a_tables_parts_are_still_counts():
    counts = pd.Series([4, 3, 2, 1], ["columns", "count", "types", "name"], name="count")
    assert ranked(counts).tolist() == [4, 3, 2, 1]


DOCS = [f"Word{number}, " * count for number, count in enumerate(np.minimum(COUNTS[:300], 500))]
OF_TEXT = [name for name in STATISTICS if name not in ("spectrum", "expected types")]


@pytest.mark.parametrize("name", OF_TEXT)
@pytest.mark.parametrize(
    "shape", [list, iter, np.array, pd.Series, lambda docs: words.encode(docs, "words", 1)]
)
def test_documents_give_what_their_counts_give(name, shape):
    assert STATISTICS[name](shape(DOCS)) == STATISTICS[name](np.minimum(COUNTS[:300], 500))


def test_documents_are_cut_by_the_rule_words_and_none_is_dropped():
    assert entropy.shannon(["T-cell", "don't"]) == pytest.approx(np.log(3))


def test_numerals_are_counts_and_a_heading_among_them_is_refused():
    assert entropy.shannon(iter(["3", "1"])) == entropy.shannon([3, 1])
    with pytest.raises(InputError, match="Expected counts"):
        entropy.shannon(["count", "3", "1"])


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("given", ["1984" * 9, b"1984" * 9, 1984, np.array(1984), None])
def test_a_string_or_one_number_is_not_counts(name, given):
    with pytest.raises(InputError):
        STATISTICS[name](given)


@pytest.mark.parametrize(
    "call",
    [
        lambda n: zipf.fit_ols(COUNTS, (n, 2000)),
        lambda n: zipf.fit_ols(COUNTS, (1, n)),
        lambda n: zipf.rank_table(COUNTS, n).to_dict(),
        lambda n: zipf.fit_power_law(COUNTS * 10, n),
        lambda n: zipf.sample_power_law(2, n, n, n).tolist(),
        lambda n: entropy.zipf_prediction(COUNTS, n),
        lambda n: entropy.anchor_curve(COUNTS, n).to_dict(),
        lambda n: entropy.exact_zipf(n),
    ],
)
@pytest.mark.parametrize("kind", [np.int64, np.uint8])
def test_a_numpy_integer_is_an_integer_even_at_its_limit(call, kind):
    assert repr(call(kind(255))) == repr(call(255))


@pytest.mark.parametrize("types", [0, 2.5, [3, -1], "3"])
def test_the_formula_needs_a_whole_vocabulary(types):
    with pytest.raises(InputError, match="types must be"):
        entropy.zipf_formula(0.1, types)
