import numpy as np
import pytest

from tokenlaws import InputError, entropy, heaps, uncertainty, words
from tokenlaws.support import seeds


def alternating(documents=600):
    """Even rows draw from 20 words and odd rows from 2,000, as when two corpora are interleaved."""
    draws = np.random.default_rng(5)
    rows = [draws.integers(2000 if row % 2 else 20, size=50) for row in range(documents)]
    return words.encode((" ".join(map(str, row)) for row in rows), "whitespace")


def test_a_sample_and_its_margin_may_share_a_seed():
    text = alternating()
    unsampled = uncertainty.margin(text, entropy.shannon, splits=40)
    sampled = uncertainty.margin(text.sample(len(text.ids)), entropy.shannon, splits=40)
    assert sampled == pytest.approx(unsampled, rel=0.5)


def test_streams_repeat_and_differ_from_each_other_and_from_samples():
    first = [seeds.stream(0, name).random() for name in ("margin", "estimate", "margin")]
    assert first[0] == first[2] and len({*first, np.random.default_rng(0).random()}) == 3


def test_a_sample_of_documents_keeps_its_released_draws():
    text = words.Encoded(np.arange(8, dtype=np.int32), np.ones(8, int), list("abcdefgh"))
    assert text.sample(8, seed=0).ids.tolist() == [2, 4, 3, 6, 5, 0, 1, 7]


def test_no_statistic_runs_unseeded():
    for call in (heaps.estimate, heaps.orderings, lambda *a, **k: uncertainty.margin(*a, len, **k)):
        with pytest.raises(InputError, match="seed must be"):
            call(alternating(), seed=None)


def test_documents_are_cut_by_the_rule_words_and_none_is_dropped():
    docs = [f"T-cell {number % 7} {number % 3}" for number in range(40)]
    expected = uncertainty.margin(words.encode(docs, "words", 1), entropy.shannon)
    assert (
        uncertainty.margin(iter(docs), entropy.shannon, np.int64(12), np.int64(0)) == expected > 0
    )
    with pytest.raises(InputError, match="not one string"):
        uncertainty.margin(docs[0], entropy.shannon)
