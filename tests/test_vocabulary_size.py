import json

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, bpe, ngrams
from tokenlaws.tokenisers import held_out as tokenisation
from tokenlaws_book import paths, records
from tokenlaws_book import profiles as _profiles
from tokenlaws_book.studies import size_arms
from tokenlaws_book.studies import vocabulary_size as study

CHAPTER = "10_vocabulary_size"
SIZES = [300, 3000, 30000]


def cases(ngram, transformer=None):
    """One made-up text, with these losses at the three sizes."""
    shared = pd.DataFrame(
        {
            "size": SIZES,
            "exponent": [1, 1.2, 1.3],
            "r_squared": [0.99, 0.9, 0.8],
            "renyi_efficiency": [0.1, 0.9, 0.1],
            "bytes_per_token": [1, 2, 3],
            "rarest": [5, 100, 99],
            "validation": [3, 2, 1],
        }
    ).assign(corpus="made up", rule="within words", text=1, excess_margin=0)
    losses = {study.NGRAM: ngram, study.TRANSFORMER: transformer}
    return pd.concat(shared.assign(model=name, loss=loss) for name, loss in losses.items() if loss)


def settings(**changes):
    known = _profiles.read(paths.profile(paths.sources(), CHAPTER))
    return _profiles.resolve(known, "ci", changes)


@pytest.fixture(scope="module")
def recorded():
    return records.load(CHAPTER)["losses"]


def test_each_predictor_picks_as_it_says_and_regret_is_relative():
    found = study.choices(cases([2.4, 2.2, 2.0])).set_index("predictor")
    assert found.pick[list(study.PREDICTORS)].tolist() == [300, 300, 3000, 30000, 3000, 30000]
    regrets = found.regret[["exponent nearest 1", study.MIDDLE, study.RANDOM]]
    assert regrets.tolist() == pytest.approx([0.2, 0.1, 0.1])


def test_zipfs_law_wins_where_the_losses_follow_it_and_not_otherwise():
    for losses, zipfian in (([1.0, 1.1, 1.2], True), ([1.2, 1.1, 1.0], False)):
        ranking = study.ranking(cases([2 * loss for loss in losses], losses))
        assert (ranking.index[0] == "exponent nearest 1") == zipfian
        assert ranking.guide["highest R²"] == zipfian


def test_the_transformer_decides_unless_it_is_weak_or_level():
    def winner(transformer):
        return study.ranking(cases([2.2, 2.0, 2.4], transformer)).index[0]

    assert winner([1.0, 1.1, 1.2]) == "exponent nearest 1"
    assert winner([3.0, 3.1, 3.2]) == "highest Rényi efficiency"
    assert winner([1.0, 1.0005, 1.2]) == "highest Rényi efficiency"
    assert not study.ranking(cases([2.2, 2.0, 2.4], [1.0, 1.1, 1.2])).guide.any()


def test_no_predictor_sees_the_documents_that_judge():
    rows = [{"nats": [2, 2, 9, 9]}, {"nats": [4, 4, 6, 6]}]
    found = study.tabulate(rows, ["ab", "é", "abc", "漢"])
    assert (found.validation.tolist(), found.loss.tolist()) == ([1, 2], [3, 2])
    assert study.by_document(np.arange(5), [2, 0, 3]).tolist() == [1, 0, 9]


def test_the_advice_follows_the_recorded_winner(recorded):
    ranking = study.ranking(recorded)
    assert ranking.index[0] == "lowest 5-gram loss"
    assert list(ranking.index[ranking.guide]) == ["lowest 5-gram loss"]
    assert study.TRANSFORMER in ranking
    slopes = study.growth(recorded)
    expected = {"word": slopes["within words"], "none": slopes["across spaces"]}
    assert pytest.approx(expected, abs=0.05) == study.GROWTH


def test_the_advice_is_the_lowest_loss_and_grows_with_the_text(monkeypatch, speeches):
    fitted = tokenisation.fit(speeches)
    advice = study.recommend(fitted)
    assert advice.size == advice.table["size"][advice.table.loss.idxmin()]
    assert advice.low <= advice.size <= advice.high
    tokenizer = fitted.run.to_tokenizer(size=advice.size)
    ids, asked = (bpe.encode(tokenizer, docs)[0] for docs in (fitted.training, fitted.held_out))
    nats = ngrams.kneser_ney(ids, asked, 5, advice.size).sum()
    assert advice.table.loss.min() == pytest.approx(nats / len("".join(fitted.held_out).encode()))
    monkeypatch.setattr(study, "SAMPLE", 20_000)
    scaled = study.recommend(fitted)
    assert scaled.size > scaled.table["size"][scaled.table.loss.idxmin()]
    assert "all of it calls for" in scaled.reason


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arms": {"a": {"ordre": 3}}}, "Did you mean 'order'"),
        ({"arms": {"a": {"model": "lstm"}}}, "Unknown model"),
        ({"only": ["5gram"]}, "Unknown arm"),
        ({"shares": [2]}, "a share must"),
        ({"sizes": [100]}, "a size must"),
        ({"boundaries": ["classic"]}, "Unknown boundary"),
    ],
)
def test_bad_settings_are_refused_before_any_work(changes, message):
    with pytest.raises(InputError, match=message):
        size_arms.settle(settings(**changes))


def test_equal_computation_is_what_torch_counts():
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from tokenlaws.models import budget, training

    recipe = training.Recipe(layers=2, width=64, heads=1, context=16, batch_size=2)
    for size in (300, 3000):
        model = training.build(size, recipe)
        with FlopCounterMode(display=False) as counter:
            model(torch.zeros((2, 16), dtype=torch.long)).logits.sum().backward()
        steps = budget.within(recipe, size, 1000 * counter.get_total_flops()).steps
        assert steps == pytest.approx(1000, rel=0.03)


def test_a_transformer_learns_a_markov_source_and_cannot_see_ahead(cache):
    steps = np.random.default_rng(0).choice(2, 21_001)
    walk = (np.cumsum(steps) % 8).astype(np.int32)
    arm = size_arms.settle(settings(work=150_000, width=16, context=8))["transformer"]
    text = (arm, 1, 4_000, 8, walk[:20_000], walk[20_000:], np.array([1, 500, 500]))
    found = size_arms.measure(*text)
    assert sum(found["nats"]) / 1001 == pytest.approx(np.log(2), abs=0.02)
    (stored,) = cache.glob("sizes/*.json")
    stored.write_text(json.dumps({"nats": [7]}))
    assert size_arms.measure(*text)["nats"] == [7]
    stored.write_text("{")
    with pytest.raises(InputError, match="damaged"):
        size_arms.measure(*text)
