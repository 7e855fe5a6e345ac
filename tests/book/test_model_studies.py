"""The studies behind chapters 4 and 5."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, bpe, ngrams
from tokenlaws.models import evaluation, training
from tokenlaws_book.chapters.attention_iid import local_attention, neighbours
from tokenlaws_book.chapters.transformer_entropies import rivals
from tokenlaws_book.shared import lineup, model_entropy

RECIPE = training.Recipe(1, 32, 2, 16, 0.0, optimizer="muon", learning_rate=0.02, steps=150)
SHARED = {"boundary": "classic", "depths": [50, 10], "control_stop": 0.2, "held_out": 8}
SHARED["limit"] = None


def plans(arms, word_depths=(), longer_epochs=0):
    extra = {"word_depths": word_depths, "longer_epochs": longer_epochs}
    return lineup.plan({"main": None, **arms}, RECIPE, **SHARED, **extra)


def test_an_arm_changes_only_what_it_names():
    found = plans({"control": {"shuffled": True, "seed": 1, "depths": [10]}}, [7], 3)
    assert [(p.arm, p.rule, p.depth, p.stop, p.recipe.seed, p.recipe.steps) for p in found] == [
        ("main", "classic", 10, 1, 0, 150),
        ("main", "classic", 50, 1, 0, 150),
        ("control", "classic", 10, 0.2, 1, 150),
        ("within words", "within words", 7, 1, 0, 150),
        ("3 epochs", "3 epochs", 50, 1, 0, None),
    ]
    assert lineup.chosen(found, ["control", "pairs"], ["pairs"]) == [found[2]]
    assert neighbours.tokenisers(found) == (["classic", "word"], [7, 10, 50])


def test_a_misspelt_arm_or_setting():
    with pytest.raises(InputError, match="Did you mean 'shuffled'"):
        plans({"control": {"shufled": True}})
    with pytest.raises(InputError, match="Did you mean 'main'"):
        lineup.chosen(plans({}), ["mian"])


@pytest.fixture(scope="module")
def overfitted(speeches):
    plan = plans({"small": {"early_stop": True, "depths": [10]}})[-1]
    return lineup.fit(plan, speeches[:2], speeches[500:520])


def test_an_early_stop_comes_before_overfitting(overfitted):
    run, docs = overfitted.run, overfitted.held_out
    losses = [evaluation.score(run, docs, s).means.per_token.loss for s in (overfitted.step, None)]
    assert overfitted.step < run.total_steps and losses[0] < losses[1] - 0.1
    seen = overfitted.seen(150)
    assert seen["passes"] == 150 * 8 * 16 / len(run.training_ids())
    assert seen["characters"] == seen["passes"] * sum(map(len, overfitted.docs))


def test_the_baselines_are_scored_on_the_transformers_tokens(overfitted):
    run = overfitted.run
    ids = bpe.encode(run.tokenizer, overfitted.held_out[:2])[0]
    ids = ids[: (len(ids) - 1) // 16 * 16 + 1]
    cases = {"bigram": (2, None), "kneser_ney": (5, None), "windowed": (5, 16)}
    known, size = run.training_ids(), run.tokenizer.get_vocab_size()
    expected = {
        name: ngrams.kneser_ney(known, ids, n, size, window=window)[1:].mean()
        for name, (n, window) in cases.items()
    }
    assert model_entropy.baselines(overfitted, 1, 4)[1] == pytest.approx(expected)


def test_a_lead_is_paired_by_document(overfitted):
    found, score = rivals.of(overfitted), evaluation.score(overfitted.run, overfitted.held_out)
    assert found.groupby("document").size().tolist() == score.documents.tokens.tolist()
    loss = score.means.per_token.loss
    assert rivals.leads(found, score)["lead_over_windowed"] == pytest.approx(
        found.windowed.mean() - loss
    )
    each = score.documents.loss / score.documents.tokens
    shadow = found.assign(windowed=each[found.index].to_numpy() + 0.01)  # always just behind
    row = rivals.leads(shadow, score)
    assert [row["lead_over_windowed"], row["lead_over_windowed_margin"]] == pytest.approx([0.01, 0])
    assert row["lead_over_kneser_ney_margin"] > 0.01


def test_rivals_without_training_are_those_of_the_trained_model(overfitted):
    texts = {None: (overfitted.docs, overfitted.held_out)}
    (row,) = rivals.without_training([overfitted.plan], texts)
    (expected,) = model_entropy.baselines(overfitted, 1)
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_each_reading_is_divided_by_the_entropy_of_its_own_text():
    row = {"predictive": 2, "generated": 4, "softmax_eq16": 10, "generated_eq16": 12}
    rows = pd.DataFrame([row | {"corpus_eq17_stable": 8, "exact_zipf": 6}])
    found = [model_entropy.ratios(rows, g).loc[0, list(model_entropy.READINGS)] for g in (0, 1)]
    assert np.array(found).tolist() == [[4, 3, 5], [2, 1.5, 3]]


def test_equal_text_is_the_least_that_any_depth_saw():
    rows = [(1, 0, 9), (1, 5, 7), (1, 10, 6), (2, 0, 9), (2, 1, 4), (2, 100, 2)]
    progress = pd.DataFrame(rows, columns=["depth", "characters", "loss"])
    assert model_entropy.at_equal_text(progress, ["loss"]).loss.tolist() == pytest.approx([6, 3])


def test_heads_are_matched_by_their_place_in_a_layer():
    rows = [(1, 1, 0.9, 2), (1, 2, 0.2, 2), (2, 1, 0.1, 3), (2, 2, 0.8, 1)]
    moments = pd.DataFrame(rows, columns=["depth", "head", "mean", "variance"])
    steady = local_attention.steady(moments.assign(layer=1, quantity="weight"))
    assert steady.to_numpy().tolist() == [[True, True], [True, False]]


def test_a_fall_must_exceed_its_margin():
    rows = pd.DataFrame({"depth": [3, 2, 1], "mean": [1.0, 2.0, 3.0]})
    assert local_attention.falls(rows.assign(mean_margin=0.7), "mean")
    assert not local_attention.falls(rows.assign(mean_margin=0.8), "mean")


def test_every_depth_gives_the_same_number_of_tokens(speeches):
    docs, depths = speeches[:50], [0, 200]
    tokens = neighbours.length(docs, "none", depths, 10**9)
    (_, shallow, one), (_, deep, size) = neighbours.streams(docs, "none", depths, tokens)
    assert len(shallow) == len(deep) == tokens and one == 1
    assert size * tokens == pytest.approx(sum(map(len, docs)))
