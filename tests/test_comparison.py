"""Comparing corpora: against the library's own statistics, and against chance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tokenlaws import (
    InputError,
    comparison,
    copies,
    corpora,
    description,
    entropy,
    heaps,
    words,
    zipf,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def pool():
    return copies.drop(corpora.load("sotu", 4000, seed=1))


def dealt(pool, groups, documents, seed):
    hands = np.random.default_rng(seed).permutation(len(pool))[: groups * documents]
    return [
        description.read(corpora.Corpus([pool[i] for i in hand], str(name), "", []), "words")
        for name, hand in enumerate(hands.reshape(groups, -1))
    ]


def test_compare_gives_the_librarys_numbers_at_the_smallest_size(pool):
    small, large = pool[:120], pool[120:400]
    table, counts = comparison.compare({"small": small, "large": iter(large)}), words.count(small)
    row, size = table.loc["small"], int(counts.sum())
    assert list(table.tokens) == [size] * 2 and list(table.rule) == ["words"] * 2
    assert (row.types, row.singletons) == (len(counts), sum(counts == 1))
    assert row.entropy == pytest.approx(entropy.shannon(counts), abs=5e-4)
    assert row.exponent == pytest.approx(zipf.fit_ols(counts, (10, 1000)).exponent, abs=5e-4)
    grown = heaps.estimate(large, [size], rule="words").iloc[0]
    for name, step in (("types", 0.5), ("singletons", 0.5), ("beta", 5e-4)):
        assert table[name]["large"] == pytest.approx(grown[name], abs=step)


def test_compare_takes_tiny_and_repetitive_text_and_says_so(pool):
    human = [" ".join(doc.split()[:70]) for doc in pool if len(doc.split()) > 70][:30]
    given = {"human": human, "stuck": ["the end " * 35] * 30, "book": [" ".join(pool[:90])]}
    with pytest.warns(heaps.Doubt) as said:
        table = comparison.compare(given)
    assert "29 of 30 documents" in str(said[0].message) and said[0].filename == __file__
    assert table.attrs["doubts"]["passages"].startswith("book: With only 1 document")
    assert table.types["stuck"] == 2 and table.entropy["stuck"] == round(np.log(2), 3)
    assert np.isnan(table.exponent["stuck"]) and table.drop("stuck").notna().all(axis=None)


@pytest.mark.parametrize(
    ("given", "size"),
    [
        (["a b"], None),
        ({}, None),
        ({"a": "one string"}, None),
        ({"a": ["short"]}, None),
        (None, 10**6),
    ],
)
def test_what_compare_refuses(pool, given, size):
    with pytest.raises(InputError):
        comparison.compare({"a": pool[:50]} if given is None else given, size)


def test_long_documents_give_margins_that_reach_other_documents():
    """Each author has a vocabulary of another size. A sample holds the words of one or two."""
    draws = np.random.default_rng(0)
    docs = [
        " ".join(f"w{i}" for i in draws.integers(size, size=3000)) for size in range(100, 1300, 100)
    ]
    row = comparison.compare({"authors": docs}, size=2000).iloc[0]
    assert row.types_margin > 400


def test_differences_are_welchs_test_with_holms_correction():
    samples = dict(
        zip("abc", np.random.default_rng(0).normal([0, 0.5, 3], [1, 2, 1], (12, 3)).T, strict=True)
    )
    rows = [(name, x.mean(), stats.t.ppf(0.975, 11) * stats.sem(x)) for name, x in samples.items()]
    table = pd.DataFrame(rows, columns=["corpus", "value", "value_margin"])
    found = comparison.differences(table.assign(rule="", tokens=1, statistic="mean", freedom=11))
    alone = [
        stats.ttest_ind(samples[row.corpus], samples[row.baseline], equal_var=False).pvalue
        for row in found.itertuples()
    ]
    assert np.sort(found.p) == pytest.approx(np.minimum(np.sort(alone) * [3, 2, 1], 1))


def test_random_groups_show_no_gap_and_their_margins_cover(pool):
    """A small form of benchmarks/calibration.py."""
    deals = [
        comparison.differences(comparison.equal_words(dealt(pool, 6, 30, seed), seed))
        for seed in range(10)
    ]
    gaps = pd.concat(deals)
    assert sum(deal.clear.any() for deal in deals) <= 1
    assert 0.92 < np.mean(gaps.difference.abs() <= gaps.difference_margin) < 0.995


def test_a_real_gap_is_found_among_random_groups(pool):
    clipped = [" ".join(word[:5] for word in doc.split()) for doc in pool[-60:]]
    other = description.read(corpora.Corpus(clipped, "clipped", "", []), "words")
    found = comparison.differences(comparison.equal_words([*dealt(pool[:-60], 5, 60, 0), other], 0))
    clear = found[found.clear & (found.statistic == description.TYPES)]
    assert set(clear.corpus) == {"clipped"} and (clear.difference < 0).all()
