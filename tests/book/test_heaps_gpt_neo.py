"""Chapter 6: the experiment, what Table 1 implies, and the test of padded prompts."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from stand_ins import Written, looping

from tokenlaws import InputError, corpora, heaps, words
from tokenlaws.models import generation
from tokenlaws_book import exhibits, experiments, records
from tokenlaws_book.chapters.heaps_gpt_neo import analysis, long_runs, table_one
from tokenlaws_book.shared.heaps_paper import PUBLISHED, RULE, at_equal_size

SIX = "06_heaps_gpt_neo"


def test_a_looping_model_has_fewer_words_and_models_of_one_name_stay_apart(monkeypatch):
    monkeypatch.setattr(generation, "emulate", looping)
    run = experiments.run(SIX, "ci", limit=100, models=["a/loop", "b/loop"])
    assert list(run["table"].text) == ["human", "loop", "model b/loop"]
    assert run.numbers["model_types"] < 0.8 * run.numbers["human_types"]
    assert run.numbers["model_singletons"] == 0
    assert (run["orders"].spread > run["orders"].formula).all()
    for name in exhibits.live(SIX):
        assert (
            "Live run on State of the Union" in exhibits.render(SIX, name, run, recorded=False)[0]
        )


def test_a_model_may_be_named_only_once():
    with pytest.raises(InputError, match="once"):
        experiments.settings(SIX, models=["a", "a"])


def test_texts_are_compared_at_the_largest_size_that_all_reach():
    rows = pd.DataFrame({"text": [*"aaabb"], "tokens": [1, 2, 4, 1, 2], "types": range(5)})
    assert at_equal_size(rows, "text").types.to_dict() == {"a": 1, "b": 4}
    with pytest.raises(InputError, match="too small"):
        at_equal_size(rows.iloc[[2, 3]], "text")


def row_of(tokens, types, singletons=0):
    """What Table 1 would print for a curve with one point for each document, and SciPy's fit."""
    fit = stats.linregress(np.log(tokens), np.log(types))
    values = {"beta": fit.slope, "alpha": np.exp(fit.intercept), "r_squared": fit.rvalue**2}
    values |= {"tokens": tokens[-1], "types": types[-1], "singletons": singletons}
    return pd.Series(values | {"mean_length": tokens[0]}).round(4), fit


def bent(tokens):
    """Ordinary words that run out, and one invention in a hundred."""
    return 150 * ((1 + tokens / 75) ** 0.5 - 1) + 0.01 * tokens


def test_the_bound_on_alpha_is_that_of_least_squares():
    tokens = 150.0 * np.arange(1, 100_001)
    row, fit = row_of(tokens, bent(tokens))
    expected = 1.645 * row.alpha * fit.intercept_stderr
    row["r_squared"] = fit.rvalue**2  # not rounded
    assert table_one.alpha_bound(row) == pytest.approx(expected, rel=0.01)


def test_the_papers_bounds_are_those_of_r_squared_and_not_of_r():
    for _, row in PUBLISHED.iterrows():
        assert round(table_one.alpha_bound(row), 4) == row.alpha_bound
        row["r_squared"] **= 2
        assert table_one.alpha_bound(row) > 1.3 * row.alpha_bound


def test_a_bent_curve_is_recovered_from_its_row_where_the_fitted_line_is_far_off():
    tokens, sizes = 150.0 * np.arange(1, 400_001), np.array([2.5e5, 1e6, 4e6])
    row, _ = row_of(tokens, bent(tokens))
    assert list(table_one.implied(row, sizes).types) == pytest.approx(bent(sizes), rel=0.03)
    assert row.alpha * sizes[0] ** row.beta < 0.9 * bent(sizes[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["ohsumed", "pubmed_bacteria_lowercase", "imdb", "ag_news", "20newsgroups"]
)
def test_a_real_curve_is_recovered_as_closely_as_the_evidence_page_says(data, name):
    docs = heaps.paper_cleaning(corpora.load(name, limit=1_000_000, seed=0))
    row, real = pd.Series(heaps.summary(docs)), heaps.growth(docs)
    row["r_squared"] = row.r**2
    sizes = row.tokens / np.array([64, 16, 8])
    implied = table_one.implied(row, sizes)
    for column, error in {"types": 0.04, "singletons": 0.13}.items():
        truth = np.interp(sizes, real.tokens, real[column])
        assert list(implied[column]) == pytest.approx(truth, rel=error)


def test_the_implied_counts_are_those_that_were_fixed_before_the_runs():
    counts = table_one.implied(analysis.PAPERS_MODEL, analysis.SIZES)
    assert list(counts.types) == pytest.approx([69_000, 195_000, 335_000], rel=0.003)
    assert list(counts.singletons) == pytest.approx([48_700, 145_000, 257_000], rel=0.004)


@pytest.mark.parametrize(
    ("reached", "last_ratio", "unpadded", "expected"),
    [
        (8e6, 1.0, 0.7, "supported"),
        (8e6, 0.85, 0.7, "refuted"),
        (8e6, 1.0, 0.95, "refuted"),
        (4e6, 1.0, 0.7, "undecided"),
        (4e6, 0.85, 0.7, "refuted"),
    ],
)
def test_the_rule_for_padding_can_go_each_way(reached, last_ratio, unpadded, expected):
    ends = dict.fromkeys(long_runs.PADDED, (1000000.0, 1.5))
    ends |= {"padded, top-k 50": (reached, last_ratio), "top-k 50": (1e6, unpadded)}
    rows = pd.DataFrame(
        {"arm": arm, "tokens": tokens, "types_ratio": ratio, "singletons_ratio": 1, "length": 1}
        for arm, end in ends.items()
        for tokens, ratio in [(1e5, 1), end]
    )
    assert analysis.outcome(rows) == expected


def test_a_long_run_counts_its_parts_as_one_text(monkeypatch, tmp_path, speeches):
    asked = []

    def copy(docs, **options):
        asked.append(options["seed"])
        return Written(docs)

    monkeypatch.setattr(generation, "emulate", copy)
    monkeypatch.setattr(long_runs, "FOLDER", tmp_path)
    monkeypatch.setattr(long_runs, "PART", 100)
    monkeypatch.setattr(long_runs, "abstracts", lambda: [speeches])
    long_runs.record("padded, top-k 50", 25_000)
    parts = long_runs.recorded()
    counts = words.count(speeches[: 100 * len(parts)], RULE)
    assert asked == list(range(len(parts))) and len(parts) > 2
    end = parts.iloc[-1]
    assert parts.tokens.iloc[-2] < 25_000 <= end.tokens
    assert (end.tokens, end.types, end.singletons) == (counts.sum(), len(counts), sum(counts == 1))


def test_joined_words_and_repeated_prompts_are_counted():
    written = pd.DataFrame({"prompt": ["red kidney", "a liver"]})
    written["text"] = ["red kidneyQ: why", "a liver is a liver"]
    row, _ = long_runs.measure(written, ["one two"], pd.Series(dtype="int64"))
    assert (row["new_joined_words"], row["repeats_prompt"]) == (1, 0.5)


def test_no_part_of_a_recorded_run_is_counted_twice():
    parts = long_runs.recorded()
    assert list(parts.groupby("arm").words.cumsum()) == list(parts.tokens)


def test_every_recorded_run_is_as_long_as_the_rule_asks():
    reached = long_runs.recorded().groupby("arm").tokens.max()
    assert (reached[list(long_runs.RUNS)] >= 1_000_000).all()
    assert reached[analysis.best(analysis.curves())] >= 8_000_000


@pytest.mark.slow
def test_the_recorded_human_curve_is_still_what_the_code_gives(data):
    summary = heaps.summary(heaps.paper_cleaning(corpora.load("ohsumed", 4000)))
    assert summary["beta"] == pytest.approx(records.load(SIX).numbers["human_beta"], rel=1e-6)
