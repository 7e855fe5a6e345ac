import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError
from tokenlaws.tokenisers import advice
from tokenlaws_book import exhibits, experiments, records
from tokenlaws_book.chapters.vocabulary_size import analysis, experiment, transformer

CHAPTER = "10_vocabulary_size"
SIZES = [300, 3000, 30000]


def cases(ngram, neural=None):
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
    losses = {analysis.NGRAM: ngram, analysis.TRANSFORMER: neural}
    return pd.concat(shared.assign(model=name, loss=loss) for name, loss in losses.items() if loss)


def settings(**changes):
    return experiments.settings(CHAPTER, "ci", **changes)


def test_each_rule_picks_as_it_says_and_regret_is_relative():
    chosen = analysis.choices(cases([2.4, 2.2, 2.0])).set_index("predictor")
    assert chosen.pick[list(analysis.RULES)].tolist() == [
        300,
        300,
        300,
        3000,
        30000,
        3000,
        30000,
        3000,
    ]
    regrets = chosen.regret[["exponent nearest 1", analysis.MIDDLE, analysis.RANDOM]]
    assert regrets.tolist() == pytest.approx([0.2, 0.1, 0.1])


def test_r_squared_levels_off_at_the_first_size_near_its_highest():
    sizes = pd.DataFrame({"r_squared": [0.5, 0.9, 0.95]}, SIZES)
    assert analysis.RULES["R² levels off"](sizes) == 3000


def test_zipfs_law_is_a_guide_where_the_losses_follow_it_and_not_otherwise():
    for losses, zipfian in (([1.0, 1.1, 1.2], True), ([1.2, 1.1, 1.0], False)):
        regrets = analysis.regrets(cases([2 * loss for loss in losses], losses))
        assert analysis.guides(regrets)["highest R²"] == zipfian


def test_a_transformer_judges_unless_it_is_weak():
    def guides(losses):
        return analysis.guides(analysis.regrets(cases([2.0, 2.2, 2.4], losses)))

    assert not guides([1.2, 1.1, 1.0]).any()
    assert guides([3.2, 3.1, 3.0])["highest R²"]


def test_no_rule_sees_the_documents_that_judge():
    rows = pd.DataFrame({"nats": [[2, 2, 9, 9], [4, 4, 6, 6]]})
    table = experiment.per_byte(rows, ["ab", "é", "abc", "漢"])
    assert (table.validation.tolist(), table.loss.tolist()) == ([1, 2], [3, 2])
    assert analysis.by_document(np.arange(5), [2, 0, 3]).tolist() == [1, 0, 9]


def test_the_advice_follows_the_recorded_winner():
    losses = records.load(CHAPTER)["losses"]
    regrets = analysis.regrets(losses)
    assert list(regrets.index[analysis.guides(regrets)]) == ["lowest 5-gram loss"]
    slopes = analysis.growth(losses)
    expected = {"word": slopes["within words"], "none": slopes["across spaces"]}
    assert pytest.approx(expected, abs=0.05) == advice.GROWTH


@pytest.mark.slow
def test_a_run_reads_its_own_table_and_draws_what_it_has(tmp_path, speeches):
    pd.DataFrame({"text": "no", "said": speeches[:120]}).to_csv(path := tmp_path / "a.csv")
    own = {"corpus": str(path), "column": "said", "sizes": [300, 400], "shares": [1]}
    arms = {"trigram": {"order": 3}, "5-gram": {"sizes": [300], "boundaries": ["word"]}}
    run = experiments.run(CHAPTER, "ci", arms=arms, **own)
    assert len(run.sources) == 1 and run["losses"].text.min() > 10_000

    def drawn():
        return [
            name for name in exhibits.live(CHAPTER) if exhibits.render(CHAPTER, name, run, False)[0]
        ]

    assert drawn() == ["curves", "ranking"]
    run.tables["losses"] = run["losses"].query("model == '3-gram'")
    assert drawn() == ["curves"]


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
        settings(**changes)


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_transformer_learns_a_markov_source_and_cannot_see_ahead(cache, monkeypatch):
    steps = np.random.default_rng(0).choice(2, 21_001)
    walk = (np.cumsum(steps) % 8).astype(np.int32)
    arm = settings(work=150_000, width=16, context=8).plan["transformer"]
    text = (arm, 1, 4_000, 8, walk[:20_000], walk[20_000:], np.array([1, 500, 500]))
    found = transformer.score(*text)
    assert sum(found["nats"]) / 1001 == pytest.approx(np.log(2), abs=0.02)
    (stored,) = cache.glob("sizes/*.parquet")
    monkeypatch.delattr("tokenlaws.models.budget.losses")
    assert transformer.score(*text) == found
    stored.write_bytes(stored.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        transformer.score(*text)


@pytest.mark.slow
def test_losses_in_format_1_are_found_under_their_keys(cache):
    arm, ids = settings().plan["transformer"], np.arange(100, dtype=np.int32)

    def measured(text):
        for key in ("160a2f930e64398332a8", "3858741621e30e6f4603"):  # float32, and bfloat16
            (cache / "sizes" / f"{key}.json").write_text(text)
        return transformer.score(arm, 1, 4000, 300, ids, ids[:3], np.array([1, 2]))

    (cache / "sizes").mkdir(parents=True)
    assert measured('{"nats": [1.0, 2.0], "seconds": 0.0}')["nats"] == [1, 2]
    for damaged in ("{", "{}", '{"nats": [null], "seconds": 1}'):
        with pytest.raises(InputError, match="damaged"):
            measured(damaged)
