"""Whether a match of vocabularies lasts."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws_book.chapters.what_moves_heaps import matching


@pytest.mark.parametrize(
    ("ratios", "expected"),
    [
        ([0.8, 0.96, 1.0, 1.02, 1.04], "lasts"),
        ([0.9, 0.96, 1.0, 1.05, 1.12], "one crossing"),
        ([1.2, 1.1, 1.0, 0.95, 0.9], "one crossing"),
        ([0.99, 1.0, 1.1, 1.2, 1.3], "no match"),
        ([0.9, 0.96, 1.0, 1.03, 1.06], "undecided"),  # 5% is within the margin
        ([0.7, 0.8, 0.9, 0.95, 1.0], "undecided"),  # only just arrived
        ([1.0, 1.0, 1.0], "undecided"),  # too short to last
    ],
)
def test_each_course(ratios, expected):
    assert matching.course(pd.DataFrame({"ratio": ratios, "ratio_margin": 0.02})) == expected


def test_two_laws_with_different_exponents_cross_once_and_equal_ones_last():
    tokens = 2000 << np.arange(10)
    laws = {"steeper": (0.7, 10), "same": (0.6, 10), "short": (0.6, 6)}
    estimates = pd.concat(
        pd.DataFrame({"tokens": tokens, "types": 9000 * (tokens / 64_000) ** beta})
        .head(sizes)
        .assign(types_margin=lambda t: t.types / 100, arm=arm, text=text, rule="delete_punctuation")
        for arm, (exponent, sizes) in laws.items()
        for text, beta in (("model", exponent), ("human", 0.6))
    )
    run = {"arms": pd.DataFrame({"arm": list(laws), "documents": 1}), "estimates": estimates}
    found = matching.follow(run, laws)
    assert list(found.course) == ["one crossing", "lasts", "lasts"]
    assert list(found.tokens) == [1_024_000, 1_024_000, 64_000]
    assert found.ratio["steeper"] == pytest.approx(16**0.1)
