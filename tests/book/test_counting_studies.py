"""The studies behind chapters 1 to 3."""

import numpy as np
import pandas as pd
import powerlaw
import pytest
from scipy import stats
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tokenlaws import InputError, bpe, entropy, words, zipf
from tokenlaws_book.chapters.bpe_emergence import emergence, schemes
from tokenlaws_book.chapters.entropy_derivation import zipf_entropy
from tokenlaws_book.shared import counting_plots as counting
from tokenlaws_book.shared import reading, subsets, word_counts
from tokenlaws_book.shared.boundaries import BOUNDARIES

EXACT = 1e6 / np.arange(1, 5001)
NUMBERED = [str(number) for number in range(100)]


def test_every_boundary_has_a_label():
    assert set(BOUNDARIES.values()) == set(bpe.BOUNDARIES)


def test_draws_are_disjoint_while_the_corpus_lasts_and_follow_the_seed():
    assert len({doc for drawn in subsets.draw(NUMBERED, 20, 5, 0) for doc in drawn}) == 100
    crowded = subsets.draw(NUMBERED, 60, 5, 0)
    assert [len(set(drawn)) for drawn in crowded] == [60] * 5
    assert len(set(map(frozenset, crowded))) == 5
    assert crowded == subsets.draw(NUMBERED, 60, 5, 0) != subsets.draw(NUMBERED, 60, 5, 1)


def test_a_ladder_ends_on_the_whole_corpus_once():
    rungs = [
        (*place.values(), len(docs)) for place, docs in subsets.ladder(NUMBERED, [500, 10], 2, 0)
    ]
    assert rungs == [(10, 0, 10), (10, 1, 10), (100, 0, 100)]


@pytest.mark.parametrize(("sizes", "draws"), [([0], 2), (["many"], 2), ([2.5], 2), ([10], 0)])
def test_a_bad_ladder_is_refused(sizes, draws):
    with pytest.raises(InputError, match="whole number"):
        list(subsets.ladder(NUMBERED, sizes, draws, 0))


def test_held_out_text_is_the_test_split_or_nothing(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    for split in ("train", "test"):
        pd.DataFrame({"text": [f"from {split}"]}).to_parquet(tmp_path / f"mine/{split}.parquet")
    monkeypatch.setenv("TOKENLAWS_DATA", str(tmp_path))
    found = subsets.held_out("mine", None, 0)
    assert (found, found.name) == (["from test"], "held-out mine")
    assert subsets.held_out("sotu", 10, 0) is None


def test_an_average_has_students_interval():
    values = [1.0, 2.0, 4.0, 5.0, 9.0]
    row = subsets.average(pd.DataFrame({"key": "a", "x": values}), "key", ["x"]).loc["a"]
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert (row.x - row.x_margin, row.x + row.x_margin) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.96, 0.97, 1.06], "met"),
        ([1.02, 1.06, 1.10], "undecided"),
        ([1.069, 1.07, 1.071], "missed"),
        ([0.929, 0.93, 0.931], "missed"),
        ([1.06], "missed"),
        ([np.nan, np.nan], "undecided"),
    ],
)
def test_outcomes(values, expected):
    assert reading.outcome(pd.Series(values), reading.TOKENS["exponent"]) == expected


def test_the_size_of_a_corpus_counts_documents_without_words():
    encoded = words.encode(["a b a", "...", "c"], "words", min_words=1)
    assert word_counts.extent({"x": encoded}).iloc[0].tolist() == ["x", 3, 4, 3, 4 / 3]


def test_exact_zipf_lies_on_its_line_and_on_eq_17():
    fits = pd.DataFrame([{"corpus": "x", **vars(zipf.fit_ols(EXACT, word_counts.MIDDLE))}])
    assert word_counts.top({"x": pd.Series(EXACT)}, fits).over_line.tolist() == pytest.approx(
        [1] * 3
    )
    assert list(word_counts.exponents(EXACT).values()) == pytest.approx([1, 1])
    assert list(zipf_entropy.middle_errors(EXACT).values()) == pytest.approx([0, 0], abs=1e-9)
    assert [part["exponent"] for part in emergence.parts(EXACT)] == pytest.approx([1] * 3)


def test_middle_errors_look_only_at_the_papers_ranks():
    counts = np.append(EXACT[:2500], np.ones(5000))
    error = entropy.zipf_prediction(counts, 500) / entropy.shannon(counts) - 1
    assert list(zipf_entropy.middle_errors(counts).values()) == pytest.approx([error, error])
    assert np.isnan(zipf_entropy.middle_errors(EXACT[:50])["typical"])


def test_moby_dick_is_a_power_law_and_no_exponential():
    row = word_counts.examine(powerlaw.load_test_dataset("words"), 20, 0)
    assert (row["xmin"], row["tail"]) == (7, 2958) and row["low"] < 1.95 < row["high"]
    assert row["vs_exponential"] == pytest.approx(9.09, abs=0.1)  # as Clauset et al. report
    assert abs(row["vs_lognormal"]) < 2


def test_only_raw_mail_loses_its_headers_and_quotes():
    mail = ["Subject: hats\n\n> old\nnew\n\nmore"]
    assert zipf_entropy.versions("20newsgroups", mail)["bodies only"] == ["new\n\nmore"]
    assert list(zipf_entropy.versions("20newsgroups", ["clean"])) == ["as it is"]


@pytest.mark.parametrize("boundary", BOUNDARIES.values())
def test_measurements_agree_with_the_trajectory(speeches, boundary):
    found = emergence.measure(speeches[:80], boundary, [0, 50, 300]).set_index("depth")
    path = bpe.train(speeches[:80], 300, boundary).trajectory().loc[found.index]
    shared = ["types", "exponent", "r_squared", "entropy"]
    np.testing.assert_allclose(found[shared], path[shared])
    np.testing.assert_allclose(found.middle_error, path.zipf_prediction / path.entropy - 1)
    assert set(found.alphabet) == {len(set("".join(speeches[:80])))}


def test_a_text_that_runs_out_of_pairs_is_measured_where_it_stops():
    found = emergence.measure(["ab ab ab cd cd ef"], "classic", [0, 100, 1000])
    assert found.depth.tolist() == [0, 6] and found.types.tolist() == [7, 3]


def test_landmarks_count_what_is_out_of_shape():
    path = pd.DataFrame(
        {
            "depth": range(5),
            "entropy": [1, 2, 1.75, 3, 3.5],
            "exponent": [3, 2, 1.1, 0.9, 1.2],
            "entropy_per_character": [3, 2, 2.5, 1, 0],
        }
    )
    marks = emergence.landmarks(path, [0, 2, 4])
    assert list(marks.values()) == [3, 1, 0.25, 4, 2, 0, 1, 1]
    assert emergence.grid(120) == [0, 10, 20, 30, 50, 70, 100, 120]


def test_margins_vanish_when_the_fifths_agree(speeches):
    same = [doc for doc in speeches[:4] for _ in range(5)]
    assert emergence.margins(same, 20, "none").max().max() < 1e-9
    assert emergence.margins(speeches[:20], 20, "none").min().min() > 1e-4


@pytest.mark.parametrize("scheme", schemes.SCHEMES)
def test_a_scheme_loses_no_character_and_repeats_itself(speeches, scheme):
    docs = [*speeches[:40], "x" * 250]
    found = schemes.counts(docs, scheme, 300)
    letters = found.index.str.removeprefix("##").str.removeprefix("▁").str.len()
    assert letters.to_numpy() @ found.to_numpy() == len("".join("".join(docs).split()))
    assert found.tolist() == schemes.counts(docs, scheme, 300).tolist()


def test_unigram_counts_are_those_of_the_librarys_own_pipeline(speeches):
    docs = [" ".join(doc.split()) for doc in speeches[:40]]
    peer = Tokenizer(models.Unigram())
    peer.pre_tokenizer = pre_tokenizers.Metaspace()
    size = len(set("".join(docs))) + 300
    peer.train_from_iterator(docs, trainers.UnigramTrainer(vocab_size=size, show_progress=False))
    tokens = pd.Series([token for doc in peer.encode_batch(docs) for token in doc.tokens])
    assert schemes.counts(docs, "Unigram", 300).to_dict() == tokens.value_counts().to_dict()


def test_every_case_is_judged_at_its_last_depth_by_one_threshold():
    exponents = {"a": 1.04, "b": 1.06, "c": 0.94}
    cases = pd.DataFrame(
        {"case": case, "draw": draw, "types": 9, "exponent": value, "r_squared": 1}
        for case, last in exponents.items()
        for draw in range(2)
        for value in (2, last)
    )
    assert schemes.summary(cases).near.tolist() == ["yes", "no", "no"]


def test_a_plot_of_draws_keeps_negative_values_and_passes_through_the_means():
    table = pd.DataFrame({"rule": "a", "documents": [1, 1, 10], "error": [-1.0, 0.0, 2.0]})
    dots, line = counting.draws(table, "documents", "error", "rule").lines
    assert list(dots.get_ydata()) == [-1, 0, 2] and list(line.get_ydata()) == [-0.5, 2]
