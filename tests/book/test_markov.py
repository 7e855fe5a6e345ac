from collections import Counter

import numpy as np
import pytest

from tokenlaws import InputError, bpe, entropy
from tokenlaws_book.chapters.attention_iid import markov


@pytest.mark.parametrize(
    ("order", "rate"), [(0, entropy.shannon([2, 1, 1])), (1, np.log(2) / 2), (2, 0)]
)
def test_the_entropy_rate_of_a_ring(order, rate):
    assert markov.Source(["aabc" * 10], order).rate == pytest.approx(rate)


def test_a_source_writes_text_of_the_entropy_that_it_states(speeches):
    source, ring = markov.Source(speeches[:100], 2), " ".join(speeches[:100])
    ring += ring[:2]
    triples, pairs = (Counter(ring[i : i + n] for i in range(len(ring) - 2)) for n in (3, 2))
    docs = source.write(100_000, np.random.default_rng(0))
    met = [doc[i : i + 3] for doc in docs for i in range(markov.LENGTH - 2)]
    surprise = -np.mean([np.log(triples[t] / pairs[t[:2]]) for t in met])
    assert surprise == pytest.approx(source.rate, abs=0.015)


def test_independent_characters_have_no_dependence_until_they_are_merged(speeches):
    found = {}
    for order in (0, 1):
        source, draws = markov.Source(speeches[:100], order), np.random.default_rng(0)
        run, fresh = bpe.train(source.write(400_000, draws), 30), source.write(200_000, draws)
        found[order] = [markov.dependence(source, run, depth, fresh) for depth in (0, 30)]
    before, after = found[0]
    assert abs(before["per_token"]) < 2 * before["per_token_margin"] < after["per_token"]
    shared = markov.Source(speeches[:100], 0).rate - source.rate  # what one character tells
    assert found[1][0]["per_character"] == pytest.approx(shared, abs=0.015)
    assert found[1][1]["per_character"] < shared - 0.05


def test_a_bad_order():
    with pytest.raises(InputError, match="order"):
        markov.Source(["abc"], -1)
