"""Rank and growth plots draw the same from named data as from tidy tables."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, figures, heaps, words, zipf

RANKS = np.arange(1, 101)
DOCS = [f"The T-cell number {number} of {number // 3}" for number in range(30)]


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def drawn(ax):
    return ax.get_legend_handles_labels()[1], [line.get_xydata().tolist() for line in ax.lines]


def test_a_line_is_fitted_and_drawn_over_its_span():
    bent = np.minimum(1e6 / RANKS**2, 1e4)
    labels, lines = drawn(figures.rank_frequency({"$bent$": bent}, span=(10, 50)))
    assert labels == [r"\$bent\$: exponent 2.00"]
    np.testing.assert_allclose(lines[1], [[10, 1e4], [50, 400]])


def test_documents_counts_and_tables_give_one_rank_plot():
    counts = words.count(DOCS)
    fits = pd.DataFrame([zipf.fit_ols(counts)] * 2).assign(text=["a", "not drawn"])
    expected = drawn(figures.rank_frequency(zipf.rank_table(counts).assign(text="a"), fits, "text"))
    for given in (counts, iter(DOCS)):
        assert drawn(figures.rank_frequency({"a": given})) == expected


def test_documents_curves_and_tables_give_one_growth_plot():
    curve = heaps.growth(DOCS)
    fits = pd.DataFrame([heaps.fit(curve)]).assign(text="a")
    expected = drawn(figures.growth(curve.assign(text="a"), fits, "text"))
    assert len(expected[1]) == 2
    for given in (curve, iter(DOCS), words.encode(DOCS)):
        assert drawn(figures.growth({"a": given})) == expected


@pytest.mark.parametrize("plot", [figures.rank_frequency, figures.growth])
def test_no_fits_leave_only_the_data(plot):
    labels, lines = drawn(plot({"a": DOCS, "b": DOCS[:9]}, fits={}))
    assert labels == ["a", "b"] and len(lines) == 2


@pytest.mark.parametrize("plot", [figures.rank_frequency, figures.growth])
@pytest.mark.parametrize("given", [DOCS, {}, {"the": 3}, pd.DataFrame({"tokens": [1], "rank": 1})])
def test_data_without_names_is_refused(plot, given):
    with pytest.raises(InputError, match="'name'"):
        plot(given)


def test_a_span_is_not_ignored():
    with pytest.raises(InputError, match="span"):
        figures.rank_frequency({"a": DOCS}, fits={}, span=(1, 5))
