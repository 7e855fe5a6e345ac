from collections import Counter
from itertools import chain, combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenlaws import InputError, corpora, heaps, overlap, words


def source(seed, documents=200):
    """Zipfian words, which each document repeats at a rate of its own."""
    draws = np.random.default_rng(seed)
    lengths = draws.integers(30, 150, documents)
    drawn = draws.zipf(1.35, lengths.sum())
    starts, places = np.repeat(lengths.cumsum() - lengths, lengths), np.arange(len(drawn))
    earlier = starts + (draws.random(len(drawn)) * (places - starts)).astype(int)
    repeats = draws.random(len(drawn)) < np.repeat(draws.beta(1, 3, documents), lengths)
    ids, vocabulary = pd.factorize(np.where(repeats, drawn[earlier], drawn))
    return words.Encoded(ids.astype(np.int32), lengths, list(vocabulary))


@given(st.lists(st.lists(st.sampled_from("abcdefghijk"), min_size=6, max_size=12), min_size=1))
def test_growth_equals_counting_by_hand(docs):
    seen, expected = Counter(), []
    for doc in docs:
        seen.update(doc)
        expected.append([seen.total(), len(seen), list(seen.values()).count(1)])
    assert heaps.growth(" ".join(doc) for doc in docs).values.tolist() == expected


def test_the_papers_cleaning_and_table():
    docs = ["T-cell counts, in the T-cell lab.", "Too short to be kept", "a b c d e f g", "a " * 8]
    row = heaps.summary(heaps.paper_cleaning(docs))
    assert [row[k] for k in ("documents", "tokens", "types", "singletons")] == [3, 21, 12, 10]
    assert row["mean_length"] == 7


def test_fit_recovers_an_exact_law():
    tokens = np.arange(10, 5000, 7)
    fit = heaps.fit(curve := pd.DataFrame({"tokens": tokens, "types": 7.8 * tokens**0.64}))
    assert (fit.beta, fit.alpha, fit.r) == pytest.approx((0.64, 7.8, 1))
    assert np.isnan(fit.beta_margin)  # a smooth curve shows no noise
    assert heaps.local_slope(curve).slope.to_numpy() == pytest.approx(0.64)


def test_one_long_book_gives_a_curve(speeches):
    book, parts = (
        heaps.growth([" ".join(speeches)], "delete_punctuation"),
        heaps.growth(words.encode(speeches, "delete_punctuation")),
    )
    assert book.iloc[-1].tolist() == parts.iloc[-1].tolist()
    assert np.isnan(heaps.fit(book).beta_margin)  # its passages are not independent
    assert heaps.fit(book).beta == pytest.approx(heaps.fit(parts).beta, abs=0.03)


def test_too_small_says_so():
    with pytest.raises(InputError, match="too small"):
        heaps.fit(heaps.growth(["one two three four five six"]))
    with pytest.raises(InputError, match="too small"):
        heaps.estimate(["one two three four five six"] * 5)


def test_expected_types_equals_the_mean_over_all_subsets():
    text = "aaaabbcde"
    means = [np.mean([len(set(c)) for c in combinations(text, n)]) for n in range(10)]
    assert heaps.expected_types(Counter(text), range(10)) == pytest.approx(means)


def test_expected_types_matches_shuffled_text(speeches):
    text = words.encode(speeches)
    orders = (np.random.default_rng(seed).permutation(text.ids) for seed in range(30))
    found = np.mean([len(np.unique(ids[:5000])) for ids in orders])
    assert heaps.expected_types(text.counts(), 5000) == pytest.approx(found, rel=0.01)


def test_brown_lies_below_its_expectation_by_the_known_gap(data):
    spectrum = pd.read_csv(data / "reference/Brown.spc.txt", sep="\t")
    curve = pd.read_csv(data / "reference/Brown.emp.vgc.txt", sep="\t").set_index("N").V
    counts = np.repeat(spectrum.m, spectrum.Vm)
    assert heaps.spectrum(counts).iloc[0].tolist() == [1, 19_130]
    ratios = heaps.expected_types(counts, [10_000, 100_000]) / curve[[10_000, 100_000]]
    assert ratios.tolist() == pytest.approx([1.37, 1.16], abs=0.01)


@pytest.mark.slow
def test_estimate_is_the_mean_over_orders():
    text = source(0)
    assert heaps.estimate(text).beta.iloc[-1] == pytest.approx(
        heaps.orderings(text, 400).beta.mean(), abs=0.003
    )
    samples = [text.sample(4000, seed).counts() for seed in range(200)]
    row = heaps.estimate(text, [4000]).iloc[0]
    assert row.types == pytest.approx(np.mean(list(map(len, samples))), rel=0.01)
    assert row.singletons == pytest.approx(np.mean([sum(c == 1) for c in samples]), rel=0.02)


@pytest.mark.slow
def test_intervals_hold_their_coverage():
    texts = [source(seed) for seed in range(150)]
    found = pd.concat(heaps.estimate(t, [4000, 16_000], 10, seed) for seed, t in enumerate(texts))
    for _, rows in found.groupby("tokens"):
        for name in ("beta", "types", "singletons"):
            covered = (rows[name] - rows[name].mean()).abs() < rows[f"{name}_margin"]
            assert 0.9 <= covered.mean() < 1


def test_a_fits_margin_holds_its_coverage_where_the_papers_bound_does_not():
    fits = pd.DataFrame(heaps.fit(heaps.growth(source(seed, 100))) for seed in range(100))
    for name in ("beta", "alpha"):
        off = (fits[name] - fits[name].mean()).abs()
        assert (off < fits[f"{name}_margin"]).mean() >= 0.9
        assert fits[f"{name}_margin"].median() < 3 * fits[name].std()
        assert (off < fits[f"{name}_bound"]).mean() < 0.4
    table = heaps.summary(source(0, 100))
    assert (table["beta_margin"], table["beta_bound"]) == (fits.beta_margin[0], fits.beta_bound[0])


def test_long_documents_are_halved_whole():
    """Twenty documents, of which every other one uses only fifty words."""
    text = source(0, 400).sample(30_000)
    owner = np.arange(30_000) // 1500
    text = words.Encoded(
        np.where(owner % 2, text.ids % 50, text.ids), np.full(20, 1500), text.vocabulary
    )
    real, cut = (heaps.estimate(t, [20_000], 40).iloc[0] for t in (text, text.passages()))
    assert real.types == cut.types and real.types_margin > 2 * cut.types_margin


def test_results_name_their_word_rule(speeches):
    docs = speeches[:40]
    curve = heaps.growth(docs, "letters")
    tables = heaps.estimate(docs, splits=2, rule="letters"), heaps.orderings(docs, 2, 0, "letters")
    assert {t.attrs["rule"] for t in (curve, heaps.local_slope(curve), *tables)} == {"letters"}
    assert heaps.fit(curve).rule == "letters"
    assert heaps.growth(["one two three four five six"]).attrs["rule"] == "words"


def test_documents_serve_where_counts_or_an_encoded_corpus_do():
    docs = ["To be, or not to be.", "Let it be."]
    assert heaps.spectrum(iter(docs)).values.tolist() == [[1, 4], [2, 1], [3, 1]]
    assert heaps.expected_types(docs, np.int64(9)) == pytest.approx(6)
    assert [t.lengths.tolist() for t in heaps.match_lengths([docs, ["a b", "c d"]])] == [[2, 2]] * 2
    for call in (heaps.spectrum, heaps.looks_cut, heaps.match_lengths, heaps.growth):
        with pytest.raises(InputError):
            call("1984")


@pytest.mark.slow
def test_the_pubmed_sets_match_an_independent_count(data):
    names = ("ohsumed", "pubmed_cohen2006", "pubmed_bacteria_lowercase")
    row = heaps.summary(heaps.paper_cleaning(chain(*map(corpora.stream, names)), "ascii"))
    assert (row["tokens"], row["types"]) == pytest.approx((24_039_043, 327_489), rel=0.002)


def test_repetition_and_copying():
    assert overlap.repetition(list("abcdabcd")) == pytest.approx(1 / 5)
    assert overlap.repetition(list("abc")) == 0
    assert overlap.longest_copy(list("xxabcdy"), list("ab" * 200 + "cd")) == 4


def test_a_curve_may_start_at_the_origin():
    tokens = np.arange(0, 5000, 50)
    curve = pd.DataFrame({"tokens": tokens, "types": 3 * tokens**0.6})
    assert heaps.fit(curve).beta == pytest.approx(0.6)
    assert heaps.local_slope(curve).slope.to_numpy() == pytest.approx(0.6)
    for broken in (curve.assign(types=np.nan), -curve, curve.assign(types="many"), curve * 0):
        with pytest.raises(InputError):
            heaps.fit(broken)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("lines", "tokens"),
    [(["The tide came in--and went out at", "dusk.", "Who saw?"], 11), (["我们喜欢音乐。"], 3)],
)
def test_every_function_finds_the_same_words_by_default(lines, tokens):
    docs = lines * 10
    types = len(words.count(docs))
    assert words.count(docs).sum() == len(words.split(" ".join(docs))) == 10 * tokens
    assert len(words.encode(docs).vocabulary) == heaps.spectrum(docs).types.sum() == types
    assert heaps.growth(iter(docs)).types.iloc[-1] == types
    assert heaps.predict(docs, 10 * tokens).types.item() == types


@pytest.mark.parametrize("measure", [heaps.growth, heaps.summary, heaps.orderings, heaps.estimate])
def test_an_encoded_corpus_keeps_its_rule(measure):
    with pytest.raises(InputError, match="already cut"):
        measure(source(0), rule="words")


def test_matching_lengths_removes_a_gap_that_length_alone_made():
    long = source(0, 600)
    openings = np.concatenate([doc[:25] for doc in np.split(long.ids, long.lengths.cumsum()[:-1])])
    short = words.Encoded(openings, np.full(600, 25), long.vocabulary)
    first, second = heaps.match_lengths([long, short])
    assert np.array_equal(first.ids, openings) and np.array_equal(second.ids, openings)
    first, second = heaps.match_lengths([source(1, 50), long])
    assert len(second.lengths) == 50 and sorted(first.lengths) == sorted(second.lengths)
    assert second.lengths.sum() == len(second.ids) > 0.85 * 50 * long.lengths.mean()
