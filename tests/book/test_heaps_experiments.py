"""The experiments of chapters 6 and 7 and their exhibits, with a stand-in for the model."""

import html

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from test_emulated import Written

from tokenlaws import InputError
from tokenlaws_book import claims, exhibits, experiments, records
from tokenlaws_book.chapters.heaps_gpt_neo import experiment as heaps_gpt_neo
from tokenlaws_book.chapters.what_moves_heaps import experiment as what_moves_heaps
from tokenlaws_book.chapters.what_moves_heaps import fair_tests

SIX, SEVEN = "06_heaps_gpt_neo", "07_what_moves_heaps"
pytestmark = pytest.mark.slow


def looping(docs):
    """Each document's first half, twice."""
    return Written(" ".join(doc.split()[: len(doc.split()) // 2] * 2) for doc in docs)


@pytest.fixture
def reviews(tmp_path, speeches):
    """A file that can be read only with its options."""
    path = tmp_path / "reviews.csv"
    pd.DataFrame({"text": "no", "body": speeches[:300]}).to_csv(path, index=False)
    return {"corpus": str(path), "column": "body", "limit": 100}


def drawn(chapter, run):
    """The live exhibits that a run has, as markup."""
    shown, before = {}, plt.get_fignums()
    for name, one in exhibits.of(chapter).items():
        if one.live and (body := one.render(run)) is not None:
            shown[name] = html.unescape(one.caption(run, False) + str(body))
    assert plt.get_fignums() == before
    return shown


def test_chapter_6_finds_that_a_looping_model_has_fewer_words(monkeypatch, reviews):
    monkeypatch.setattr(heaps_gpt_neo, "rewrite", lambda docs, _: {"loop": looping(docs)})
    run = experiments.run(SIX, "ci", **reviews)
    assert run.numbers["model_types"] < 0.8 * run.numbers["human_types"]
    assert run.numbers["model_singletons"] == 0
    assert (run["orders"].spread > run["orders"].formula).all()
    assert "Live run on reviews" in drawn(SIX, run)["equal-length"]


def test_chapter_7_sets_a_model_beside_its_controls(monkeypatch, reviews):
    monkeypatch.setattr(what_moves_heaps, "generate", lambda docs, *_: looping(docs))
    arms = {"loop": None, "same": {"human": reviews["corpus"]}, "other": {"human": "sotu"}}
    run = experiments.run(SEVEN, "ci", arms=arms, scored=0, **reviews)
    facts, shown = run["arms"].set_index("arm"), drawn(SEVEN, run)
    assert facts.repetition["loop"] > 0.25 > facts.human_repetition["loop"]
    assert run.numbers["types loop"] < 0.8 * run.numbers["types human"]
    assert run.numbers["types same"] == pytest.approx(run.numbers["types human"], rel=0.15)
    assert set(run["gaps"].arm) == {"loop"} and "losses" not in shown
    assert "Live run on reviews" in shown["faster"] and "Controls: " in shown["faster"]
    assert "Follows the law" not in shown["controls"], "a few thousand words cannot decide that"


def test_chapter_7_runs_on_controls_alone_and_on_one_part(reviews):
    settings = {"arms": {"list": {"closed_list": 500}}, "scored": 0, **reviews}
    shown = drawn(SEVEN, experiments.run(SEVEN, "ci", **settings))
    assert "six-decodings" in shown and not {"repeats", "chat"} & set(shown)
    assert list(experiments.run(SEVEN, "ci", only=["human"], **settings).tables) == ["human"]


@pytest.mark.parametrize(
    ("chapter", "changes"), [(SIX, {"models": ["a", "a"]}), (SEVEN, {"only": ["gready"]})]
)
def test_a_mistake_stops_a_run_before_it_starts(chapter, changes):
    with pytest.raises(InputError):
        experiments.settings(chapter, **changes)


@pytest.mark.parametrize(
    ("claim", "exhibit", "number"),
    [("H1", "human-sets", "0.610"), ("H2", "controls", "0.9972"), ("H3", "faster", "22,900")],
)
def test_a_claims_exhibit_shows_its_deciding_number(claim, exhibit, number):
    assert number in claims.table().set_index("id").measured[claim]
    assert f"<td>{number}" in exhibits.of(SEVEN)[exhibit].render(records.load(SEVEN))


def test_a_short_arm_changes_no_other_arms_bursts():
    run = records.load(SEVEN)
    before, short = (
        fair_tests.paired_bursts(run),
        run["taylor"].query("arm == 'news' and tokens < 9000"),
    )
    run.tables["taylor"] = pd.concat([short.assign(arm="short"), run["taylor"]])
    assert fair_tests.paired_bursts(run).drop("short").equals(before)


def test_every_recorded_arm_has_the_same_tables():
    run = records.load(SEVEN)
    for table in ("estimates", "kinds", "taylor"):
        assert set(run[table].arm) == set(run["arms"].arm)
