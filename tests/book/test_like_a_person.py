"""Chapter 11, with words drawn from Zipf's law in place of the people and of the models."""

import numpy as np
import pandas as pd
import pytest

from tokenlaws import InputError, likeness, words
from tokenlaws_book import exhibits, experiments, paths, records
from tokenlaws_book.build import execute
from tokenlaws_book.chapters.like_a_person import analysis, experiment

CHAPTER = "11_like_a_person"


def zipf(temperature, number, length=70, seed=0):
    odds = np.arange(1, 5001) ** (-1 / temperature)
    rows = np.random.default_rng(seed).choice(5000, (number, length), p=odds / odds.sum())
    return [" ".join(f"w{word}" for word in row) for row in rows]


def test_a_model_is_measured_where_it_crosses_the_people_and_its_tell_is_found(
    tmp_path, monkeypatch
):
    def write(originals, arm, temperature):
        docs = zipf(temperature * (1 + arm["top_k"]), len(originals), 60, seed=1)
        return [
            " ".join([*original.split()[:5], doc.replace("w1 ", "delve ")])
            for original, doc in zip(originals, docs, strict=True)
        ]

    pd.DataFrame({"text": zipf(0.9, 600)}).to_csv(tmp_path / "a.csv", index=False)
    monkeypatch.setattr(experiment, "_write", write)
    monkeypatch.setattr(experiment.heaps_paper, "cost", lambda _: {})
    sizes = {"limit": 200, "human_limit": 600, "temperatures": [0.8, 1.0], "other": "sotu"}
    arms = {"fair": {}, "hot": {"top_k": 1}}
    run = experiments.run(CHAPTER, "ci", corpus=str(tmp_path / "a.csv"), arms=arms, **sizes)

    assert run.numbers["closest temperature, fair"] == pytest.approx(0.9, abs=0.01)
    assert run.numbers["words compared, fair"] == 200 * 60
    assert pd.isna(run.numbers["closest temperature, hot"])
    assert run["curves"].groupby("arm").size().to_dict() == {"fair": 3, "hot": 2}
    fair = analysis.nearest(run).set_index("arm").loc["fair"]
    assert fair.temperature == pytest.approx(0.9, abs=0.02)
    assert fair.distance > fair.distance_margin and fair.tells.startswith("“delve")
    assert fair.marked > 0.9 and fair.human_marked == 0

    controls = run["controls"].query("arm == 'fair'").set_index("text")
    same, other = controls.loc[analysis.SAME], controls.loc[analysis.OTHER]
    assert abs(same.distance) < same.distance_margin and same.marked == 0
    assert other.distance > 0.3
    for name in exhibits.live(CHAPTER):
        assert exhibits.render(CHAPTER, name, run, recorded=False)[1]


def test_the_lessons_divergence_is_the_helpers():
    cells = execute.notebook(paths.sources() / f"notebooks/{CHAPTER}.py").cells
    names = {"words": words}
    exec(next(cell.source for cell in cells if "def divergence" in cell.source), names)
    assert names["divergence"](["a b b"], ["c d d"]) == pytest.approx(1)
    ours, theirs = zipf(0.8, 100), zipf(1, 100, seed=1)
    helper = likeness.distance({"ours": ours}, theirs).iloc[0]
    assert names["divergence"](ours, theirs) == pytest.approx(helper.distance + helper.chance)


def public(folder, name, tables, monkeypatch):
    (folder / name).mkdir()
    rows = pd.concat(pd.DataFrame(table).rename_axis("pair").reset_index() for table in tables)
    rows.to_parquet(folder / name / "train.parquet")
    monkeypatch.setenv("TOKENLAWS_DATA", str(folder))


def test_people_reach_the_human_rate_and_a_cold_model_does_not(tmp_path, monkeypatch):
    cold = zipf(0.7, 300, seed=1)
    cold[1] = f"Here is a story:\n{cold[1]}"
    authors = [{"author": "human", "text": zipf(0.9, 300)}, {"author": "cold", "text": cold}]
    public(tmp_path, "stories", authors, monkeypatch)
    rows = analysis.stories(experiments.run(CHAPTER, "ci", only=["stories"]))
    assert rows.faulty.to_dict() == {"human": 0, "cold": 1}
    assert (rows.beta_gap.abs() > rows.beta_gap_margin).to_dict() == {"human": False, "cold": True}
    assert (rows.distance > rows.distance_margin).to_dict() == {"human": False, "cold": True}


def test_looping_replies_do_not_pass_for_an_effect_of_size(tmp_path, monkeypatch):
    small = zipf(0.9, 180, seed=1) + ["round and round we go " * 100] * 20
    models = [
        {"model": "small", "family": "toy", "billions": 1, "text": small},
        {"model": "large", "family": "toy", "billions": 9, "text": zipf(0.9, 200)},
    ]
    public(tmp_path, "alpaca_eval", models, monkeypatch)
    rows = experiments.run(CHAPTER, "ci", only=["alpaca_eval"])["alpaca_eval"]
    types = rows.pivot(index="replies", columns="text", values="types")
    assert rows.groupby("text").loops.first().to_dict() == {"large": 0, "small": 20}
    assert (types.small / types.large)["as given"] < 0.8
    assert (types.small / types.large)[analysis.FAIR] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"limit": 3}, "limit"),
        ({"temperatures": [-1]}, "temperature"),
        ({"shortest": 9999}, "needed"),
        ({"only": ["storys"]}, "stories"),
    ],
)
def test_a_mistake_stops_the_run_before_any_model(changes, message):
    with pytest.raises(InputError, match=message):
        experiments.run(CHAPTER, "ci", model="no such model", **changes)


def test_every_recorded_text_is_large_and_one_lies_at_the_crossing():
    run = records.load(CHAPTER)
    assert run["curves"].words.min() >= 50_000
    assert analysis.nearest(run).ratio.between(0.95, 1.05).all()
