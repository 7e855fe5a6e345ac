"""B1 to B6: the verdicts, and for each rule a control that it must not pass."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import controls, corpora, entropy, words
from tokenlaws_book import records
from tokenlaws_book.chapters.bpe_emergence import emergence, schemes
from tokenlaws_book.chapters.entropy_derivation import zipf_entropy
from tokenlaws_book.claims import _counting
from tokenlaws_book.claims._finding import CONDITIONS, FAILS, HOLDS, UNTESTED
from tokenlaws_book.shared import reading, subsets, word_counts


def altered(chapter, **tables):
    """A recorded run with some tables replaced, each by a function of itself."""
    (name,) = (path.stem for path in records.RECORDED.glob(f"0{chapter}_*"))
    run = records.load(name)
    run.tables |= {name: change(run[name]) for name, change in tables.items()}
    return run


@pytest.fixture(scope="module")
def typed(speeches):
    """Three draws of a monkey's text."""
    return [schemes.null_texts(speeches, seed)["random typing"] for seed in range(3)]


@pytest.fixture(scope="module")
def shuffled_run():
    """Chapter 3's fresh draws, made of as many shuffled characters as 1,000 reviews have."""
    docs = corpora.load("sotu", limit=2600)
    assert sum(map(len, docs)) == pytest.approx(1.3e6, rel=0.1)
    texts = (controls.shuffle_characters(docs, seed) for seed in range(3))
    found = (emergence.measure(text, "classic", _counting.DECADES) for text in texts)
    draws = pd.concat(rows.assign(draw=number) for number, rows in enumerate(found))
    path = draws.query("draw == 0").assign(rule="across spaces")
    ends = {
        "sizes": lambda t: t.assign(exponent=path.exponent.iloc[-1]),
        "trajectory": lambda _: path,
    }
    return altered(3, subset=lambda _: draws, **ends)


def test_the_verdicts():
    found = [test() for test in _counting.TESTS]
    assert [f.verdict for f in found] == [
        CONDITIONS,
        HOLDS,
        CONDITIONS,
        HOLDS,
        CONDITIONS,
        CONDITIONS,
    ]
    assert [bool(f.condition) for f in found] == [f.verdict == CONDITIONS for f in found]


def test_b1_fails_if_one_corpus_is_a_monkeys(typed):
    monkey = word_counts.exponents(words.count(typed[0]))

    def swap(sizes):
        return sizes.assign(
            **{k: sizes[k].mask(sizes.corpus == "imdb", v) for k, v in monkey.items()}
        )

    finding = _counting.b1(altered(1, sizes=swap))
    assert (finding.verdict, finding.condition) == (FAILS, "")


@pytest.mark.parametrize(("news", "expected"), [(1.01, HOLDS), (1.15, FAILS)])
def test_b1_needs_20_newsgroups_to_be_the_nearest(news, expected):
    def level(sizes):
        values = np.where(sizes.corpus == "20newsgroups", news, 1.1)
        return sizes.assign(exponent=values, middle_exponent=values)

    assert _counting.b1(altered(1, sizes=level)).verdict == expected


def test_b2_fails_on_counts_that_are_not_zipfian_or_a_missing_step():
    counts = np.arange(1, 11) ** -1.01
    error = abs(entropy.zipf_prediction(counts, 5) - entropy.shannon(counts))
    for change in ({"identity_error": error}, {"equations_checked": 11}):
        run = altered(2)
        run.numbers |= change
        assert _counting.b2(run).verdict == FAILS


def test_b3_fails_on_a_monkeys_words(typed):
    draws = pd.DataFrame(
        {"eq17": entropy.zipf_prediction(counts, 500), "measured": entropy.shannon(counts)}
        | zipf_entropy.middle_errors(counts)
        for counts in map(words.count, typed)
    )
    assert _counting.b3(altered(2, subset=lambda _: draws)).verdict == FAILS


@pytest.mark.parametrize("column", reading.WORDS)
def test_b3_fails_if_either_number_comes_from_10_000_posts(column):
    large = altered(2)["sizes"].query("documents == 10_000 and rule == 'whitespace'")
    run = altered(2, subset=lambda draws: draws.assign(**{column: large[column].to_numpy()}))
    assert _counting.b3(run).verdict == FAILS


def test_b4_fails_with_another_alphabets_formula_or_least_squares():
    for change in (
        lambda t: t.assign(eq18=t.eq18[::-1].values),
        lambda t: t.assign(steps=t.least_squares),
    ):
        assert _counting.b4(altered(1, typing=change)).verdict == FAILS


@pytest.mark.parametrize("test", [_counting.b5, _counting.b6])
def test_b5_and_b6_fail_on_shuffled_characters(test, shuffled_run):
    finding = test(shuffled_run)
    assert (finding.verdict, finding.condition) == (FAILS, "")


@pytest.mark.parametrize(
    ("tables", "condition"),
    [
        (["subset"], "all 50,000 reviews, with merges across spaces"),
        (["trajectory"], "the classic boundary rule, on about 1,000 reviews"),
        (["subset", "trajectory"], ""),
    ],
)
def test_a_reading_of_b5_fails_if_the_exponent_was_always_1(tables, condition):
    found = _counting.b5(altered(3, **dict.fromkeys(tables, lambda t: t.assign(exponent=1.0))))
    assert (found.verdict, found.condition) == (CONDITIONS if condition else FAILS, condition)


@pytest.mark.parametrize("curve", [lambda depth: depth**1.1, lambda depth: -(depth**1.1)])
def test_b6_fails_if_the_entropy_is_convex_or_falls(curve):
    run = altered(3, subset=lambda draws: draws.assign(entropy=curve(draws.depth)))
    assert _counting.b6(run).verdict == FAILS


def test_draws_that_straddle_the_tolerance_decide_nothing():
    run = altered(3, subset=lambda draws: draws.assign(error=0.07 + 0.02 * draws.draw))
    assert _counting.b6(run).verdict == UNTESTED


def test_a_claim_holds_outright_only_if_every_rule_and_size_agrees():
    assert _counting.b5(altered(3, sizes=lambda t: t.assign(exponent=1.0))).verdict == HOLDS


def test_the_size_figure_has_three_rules_and_five_draws_from_250_to_all():
    draws = altered(3)["sizes"].groupby(["documents", "rule"]).size().unstack()
    assert (draws.index[0], draws.index[-1], draws.shape[1]) == (250, 50_000, 3)
    assert (draws.iloc[:-1] == 5).all(axis=None)


def test_the_erratum_on_the_commonest_words():
    top = altered(1)["top"].query("rank <= 2")
    assert len(top) == 8 and (top.over_line < 1).all()


def test_the_record_of_the_fresh_draws_can_be_made_again(data):
    docs = subsets.draw(subsets.held_out("imdb", None, 0), 1000, 5, 0)[0]
    found = emergence.measure(docs, "classic", [reading.DEPTH]).iloc[0]
    stored = reading.deepest(altered(3)["subset"]).iloc[0]
    assert found.tolist() == pytest.approx(stored[found.index].tolist(), rel=1e-6)


def test_on_250_reviews_shuffled_characters_end_near_1_and_real_ones_do_not(data):
    quarters = [docs[::4] for docs in subsets.draw(subsets.held_out("imdb", None, 0), 1000, 5, 0)]
    for texts, expected in (
        (quarters, "missed"),
        (map(controls.shuffle_characters, quarters), "met"),
    ):
        ends = pd.concat(emergence.measure(text, "classic", [reading.DEPTH]) for text in texts)
        assert reading.outcome(ends.exponent, reading.TOKENS["exponent"]) == expected
