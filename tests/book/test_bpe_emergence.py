"""Chapter 3: its measurements, and for each claim a control that must not pass."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tokenlaws import bpe, controls, corpora
from tokenlaws_book import charts, experiments, records
from tokenlaws_book.chapters.bpe_emergence import analysis, experiment, figures, schemes, verdicts
from tokenlaws_book.claims import CONDITIONS, FAILS, HOLDS, UNTESTED
from tokenlaws_book.shared import subsets, targets
from tokenlaws_book.shared.boundaries import BOUNDARIES

CHAPTER = "03_bpe_emergence"


def altered(**tables):
    """The recorded run with some tables replaced, each by a function of itself."""
    run = records.load(CHAPTER)
    run.tables |= {name: change(run[name]) for name, change in tables.items()}
    return run


@pytest.fixture(scope="module")
def shuffled_run():
    """Chapter 3's fresh draws, made of as many shuffled characters as 1,000 reviews have."""
    docs = corpora.load("sotu", limit=2600)
    assert sum(map(len, docs)) == pytest.approx(1.3e6, rel=0.1)
    texts = (controls.shuffle_characters(docs, seed) for seed in range(3))
    measured = (experiment.measure(text, "classic", analysis.DECADES) for text in texts)
    draws = pd.concat(rows.assign(draw=number) for number, rows in enumerate(measured))
    path = draws.query("draw == 0").assign(rule="across spaces")
    ends = {
        "sizes": lambda t: t.assign(exponent=path.exponent.iloc[-1]),
        "trajectory": lambda _: path,
    }
    return altered(subset=lambda _: draws, **ends)


@pytest.mark.parametrize("curve", [lambda depth: depth**1.1, lambda depth: -(depth**1.1)])
def test_b6_fails_if_the_entropy_is_convex_or_falls(curve):
    run = altered(subset=lambda draws: draws.assign(entropy=curve(draws.depth)))
    assert verdicts.b6(run)["verdict"] == FAILS


def test_draws_that_straddle_the_tolerance_decide_nothing():
    run = altered(subset=lambda draws: draws.assign(error=0.07 + 0.02 * draws.draw))
    assert verdicts.b6(run)["verdict"] == UNTESTED


def test_a_claim_holds_outright_only_if_every_rule_and_size_agrees():
    assert verdicts.b5(altered(sizes=lambda t: t.assign(exponent=1.0)))["verdict"] == HOLDS


def test_the_record_of_the_fresh_draws_can_be_made_again(data):
    docs = subsets.draw(corpora.load("imdb", split="test"), 1000, 5, 0)[0]
    measured = experiment.measure(docs, "classic", [targets.DEPTH]).iloc[0]
    stored = targets.deepest(altered()["subset"]).iloc[0]
    assert measured.tolist() == pytest.approx(stored[measured.index].tolist(), rel=1e-6)


@pytest.mark.parametrize("boundary", BOUNDARIES.values())
def test_measurements_agree_with_the_trajectory(speeches, boundary):
    measured = experiment.measure(speeches[:80], boundary, [0, 50, 300]).set_index("depth")
    path = bpe.train(speeches[:80], 300, boundary).trajectory().loc[measured.index]
    shared = ["types", "exponent", "r_squared", "entropy"]
    np.testing.assert_allclose(measured[shared], path[shared])
    np.testing.assert_allclose(measured.middle_error, path.zipf_prediction / path.entropy - 1)
    assert set(measured.alphabet) == {len(set("".join(speeches[:80])))}


def test_a_text_that_runs_out_of_pairs_is_measured_where_it_stops():
    measured = experiment.measure(["ab ab ab cd cd ef"], "classic", [0, 100, 1000])
    assert measured.depth.tolist() == [0, 6] and measured.types.tolist() == [7, 3]


def test_unigram_counts_are_those_of_the_librarys_own_pipeline(speeches):
    docs = [" ".join(doc.split()) for doc in speeches[:40]]
    peer = Tokenizer(models.Unigram())
    peer.pre_tokenizer = pre_tokenizers.Metaspace()
    size = len(set("".join(docs))) + 300
    peer.train_from_iterator(docs, trainers.UnigramTrainer(vocab_size=size, show_progress=False))
    tokens = pd.Series([token for doc in peer.encode_batch(docs) for token in doc.tokens])
    assert schemes.counts(docs, "Unigram", 300) == tokens.value_counts().to_dict()


@pytest.mark.parametrize("judge", [verdicts.b5, verdicts.b6])
def test_b5_and_b6_fail_on_shuffled_characters(judge, shuffled_run):
    assert judge(shuffled_run)["verdict"] == FAILS


@pytest.mark.parametrize("tables", [["subset"], ["trajectory"], ["subset", "trajectory"]])
def test_a_reading_of_b5_fails_if_the_exponent_was_always_1(tables):
    judged = verdicts.b5(altered(**dict.fromkeys(tables, lambda rows: rows.assign(exponent=1.0))))
    assert judged["classic_passes"] == ("subset" not in tables)
    assert judged["literal_passes"] == ("trajectory" not in tables)
    assert judged["verdict"] == (FAILS if len(tables) == 2 else CONDITIONS)


def test_landmarks_count_the_merges_that_lower_the_entropy():
    columns = {"entropy": [1, 2, 1.75, 3, 3.5], "exponent": [3, 2, 1.1, 0.9, 1.2]}
    marks = experiment.landmarks(pd.DataFrame({"depth": range(5), **columns}))
    assert marks == {"crossing": 3, "falls": 1, "largest_fall": 0.25, "merges": 4}


@pytest.mark.parametrize("scheme", schemes.SCHEMES)
def test_a_scheme_loses_no_character_and_repeats_itself(speeches, scheme):
    docs = [*speeches[:40], "x" * 250]
    counts = schemes.counts(docs, scheme, 300)
    letters = "".join(token.removeprefix("##").removeprefix("▁") for token in counts.elements())
    assert sorted(letters) == sorted("".join("".join(docs).split()))
    assert counts == schemes.counts(docs, scheme, 300)


def test_the_sentence_is_whole_at_every_depth_even_if_the_corpus_lacks_its_letters():
    results = experiments.Results()
    experiment.keep_snapshots(
        results, bpe.train(["one of the one of these", "the one", "some", "most"], 12, "none")
    )
    tokens = results["sentence"].groupby("depth").token
    assert set(tokens.sum()) == {experiment.SENTENCE}
    assert tokens.size()[0] == len(experiment.SENTENCE) > tokens.size()[12]


def test_the_slider_has_points_all_the_way_down_each_cliff():
    for _, rows in altered()["ranks"].query("depth >= 1000").groupby("depth"):
        assert (rows["rank"] > 0.9 * rows["rank"].max()).sum() >= 20


@pytest.mark.slow
def test_the_slider_recuts_the_sentence(browser):
    run = altered()
    page = browser.new_page()
    page.set_content(charts.markup(figures.slider(run).to_dict()))
    for step in (0, 10):
        fit = run["fits"].iloc[step]
        page.locator("input").fill(str(step))
        page.get_by_text(f"{fit.depth:,.0f} merges: exponent {fit.exponent:.2f}").wait_for()
        fills = [cell.get_attribute("fill") for cell in page.locator(".mark-rect path").all()]
        changes = sum(left != right for left, right in pairwise(fills))
        assert changes + 1 == (run["sentence"].depth == fit.depth).sum()
