"""What mutual information takes. Its estimates are tested with the entropies."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, dependence, words

DOCS = ["One, two, three! one two THREE"] * 100


@pytest.mark.parametrize("given", [list, iter, pd.Series, lambda d: words.encode(d, "words", 1)])
def test_documents_are_cut_into_words(given):
    found = dependence.mutual_information(given(DOCS))
    assert found.plugin[0] == pytest.approx(np.log(3), abs=1e-4)
    assert found.attrs["rule"] == "words"
    assert found.equals(dependence.mutual_information([0, 1, 2] * 200))


@pytest.mark.parametrize("given", ["abc" * 100, [], [0.5] * 300, np.ones((300, 2), int), None])
def test_what_is_no_stream_is_refused(given):
    with pytest.raises(InputError):
        dependence.mutual_information(given)


def test_corrected_is_the_difference_of_two_columns_that_a_reader_can_see():
    ids = np.random.default_rng(0).integers(100, size=5000)
    row = dependence.mutual_information(ids).iloc[0]
    assert row.corrected == row.chao - row.chao_shuffled
    assert abs(row.corrected) < 0.1 < row.plugin
