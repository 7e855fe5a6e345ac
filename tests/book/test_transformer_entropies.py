"""Chapter 4: its models, its experiment, and for each claim a change that changes its verdict."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, bpe, ngrams
from tokenlaws.models import evaluation
from tokenlaws_book import claims, exhibits, experiments, records
from tokenlaws_book.chapters.transformer_entropies import analysis, experiment, verdicts
from tokenlaws_book.shared.transformers import judging, models, tables

CHAPTER = "04_transformer_entropies"


def plans(arms, **changes):
    settings = experiments.settings(CHAPTER, "ci", arms={"main": None, **arms}, **changes)
    return models.chosen_plans(settings)


@pytest.fixture
def run(monkeypatch):
    """The recorded run, to alter."""
    loaded = {name: records.load(name) for name in (CHAPTER, "03_bpe_emergence")}
    monkeypatch.setattr(records, "load", loaded.get)
    return loaded[CHAPTER]


def test_an_arm_changes_only_what_it_names():
    arms = {"other": {"boundary": "word", "seed": 1, "epochs": 3, "depths": [7]}}
    assert [(p.arm, p.rule, p.depth, p.recipe.seed, p.recipe.steps) for p in plans(arms)] == [
        ("main", "across spaces", 10, 0, 2),
        ("main", "across spaces", 30, 0, 2),
        ("other", "within words", 7, 1, None),
    ]
    assert plans(arms, only=["other"]) == plans(arms)[2:]


@pytest.mark.parametrize(
    ("arms", "changes", "message"),
    [
        ({"control": {"shufled": True}}, {}, "Did you mean 'shuffled'"),
        ({}, {"only": ["mian"]}, "Did you mean 'main'"),
        ({"main": {"shuffled": True}}, {}, "real text"),
        ({}, {"samples": 5}, "samples"),
    ],
)
def test_a_bad_setting_is_refused_before_any_training(arms, changes, message):
    with pytest.raises(InputError, match=message):
        plans(arms, **changes)


@pytest.fixture(scope="module")
def overfitted(speeches):
    small = {"early_stop": True, "steps": 150, "batch_size": 8, "width": 32, "learning_rate": 0.02}
    plan = plans({"main": small}, held_out=8)[0]
    return models.train(plan, speeches[:2], speeches[500:520])


def test_an_early_stop_comes_before_overfitting(overfitted):
    trained, docs = overfitted.run, overfitted.held_out
    best, last = (evaluation.score(trained, docs, step) for step in (overfitted.step, None))
    assert best.means.per_token.loss < last.means.per_token.loss - 0.1
    assert overfitted.passes(150) == 150 * 8 * 16 / len(trained.training_ids())


@pytest.mark.parametrize("window", [None, 16])
def test_the_5_gram_is_scored_on_the_transformers_tokens(overfitted, window):
    trained = overfitted.run
    ids, _ = bpe.encode(trained.tokenizer, overfitted.held_out)
    scored = ids[: (len(ids) - 1) // 16 * 16 + 1]  # whole windows, and the token that opens them
    size = trained.tokenizer.get_vocab_size()
    expected = ngrams.kneser_ney(trained.training_ids(), scored, 5, size, window=window)[1:].mean()
    assert experiment.five_gram_loss(overfitted, window) == pytest.approx(expected)


def test_the_experiment_makes_the_columns_of_the_record_and_can_measure_a_public_model(overfitted):
    public = {"pretrained": str(overfitted.run.path()), "depths": [10]}
    arms = {"main": {}, "control": {"shuffled": True}, "public": public}
    live = experiments.run(CHAPTER, "ci", depths=[10], arms=arms)
    recorded = records.load(CHAPTER)
    assert list(live["models"].arm) == ["main", "public"]
    for name, table in live.tables.items():
        assert set(table) - set(recorded[name]) <= {
            "softmax_eq16",
            "softmax_eq16_margin",
            "ratio",
            "ratio_margin",
        }
    for name in exhibits.live(CHAPTER):
        assert "Live run" in exhibits.render(CHAPTER, name, live, recorded=False)[0]


def test_each_reading_is_divided_by_the_entropy_of_its_own_text():
    keys = {"arm": "main", "rule": "classic", "depth": 1}
    scored = {"predictive": 2, "softmax_eq16": 10, "corpus_eq17_stable": 8, "exact_zipf": 6}
    rows = {"models": scored, "sampled": {"generated": 4, "generated_eq16": 12}}
    made = records.Record({}, {}, {name: pd.DataFrame([keys | row]) for name, row in rows.items()})
    assert analysis.held_out_ratios(made).loc[0, list(analysis.READINGS)].tolist() == [4, 3, 5]
    assert analysis.generated_ratios(made).loc[0, list(analysis.READINGS)].tolist() == [2, 1.5, 3]


def test_a_setting_counts_only_if_all_its_models_beat_the_5_gram(run):
    outcomes = pd.DataFrame({"arm": tables.ORDER, "reading": "", "outcome": judging.PASSES})
    assert judging.judge(outcomes)["settings"] == 2  # all the reviews, and trained longer
    run["models"].loc[run["models"].arm == tables.LONGER, "windowed"] = 0.0
    assert judging.judge(outcomes)["settings"] == 1
    run["models"]["windowed"] = 0.0
    assert judging.judge(outcomes)["verdict"] == claims.UNTESTED


@pytest.mark.parametrize(
    ("ratios", "verdict"),
    [
        ((3, 2, 1), claims.CONDITIONS),
        ((3, 2, 1.2), claims.FAILS),
        ((2, 1.5, 1), claims.FAILS),
        ((3, 4, 1), claims.FAILS),
    ],
)
def test_b7_needs_both_ends_and_a_fall(run, ratios, verdict):
    rows = run["models"]
    by_depth = dict(zip(judging.DEPTHS, ratios, strict=True))
    rows["exact_zipf"] = rows.predictive * rows.depth.map(by_depth)
    assert verdicts.b7(run)["verdict"] == verdict


@pytest.mark.parametrize(
    ("agreeing", "others", "verdict"),
    [
        (["main", "second seed", "1,000 reviews"], 8.0, claims.HOLDS),
        (["1,000 reviews"], 8.0, claims.CONDITIONS),
        ([], 8.0, claims.FAILS),
        (["main"], 8.0, claims.UNTESTED),  # the seeds disagree
        ([], 7.8, claims.UNTESTED),  # on 1,000 reviews, the miss is within the luck of one draw
    ],
)
def test_b8_follows_eq17(run, agreeing, others, verdict):
    run["sampled"]["sampled, corrected"] = 7.0
    for table, column in (("models", "corpus_eq17_stable"), ("sampled", "sample_eq17_stable")):
        run[table][column] = np.where(run[table].arm.isin(agreeing), 7.6, others)
    assert verdicts.b8(run)["verdict"] == verdict
