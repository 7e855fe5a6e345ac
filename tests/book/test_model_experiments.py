"""The experiments of chapters 4 and 5, under settings that leave some of their tables empty."""

import pytest

from tokenlaws import InputError
from tokenlaws_book import exhibits, experiments

FOUR, FIVE = "04_transformer_entropies", "05_attention_iid"
TINY = {"limit": 60, "depths": [10], "longer_epochs": 0, "steps": 5, "held_out": 2}


@pytest.mark.parametrize(
    ("chapter", "change"), [(FOUR, {"samples": 5}), (FIVE, {"cutoff": 16}), (FIVE, {"lags": [2]})]
)
def test_a_bad_setting_is_refused_before_any_training(chapter, change):
    with pytest.raises(InputError, match=next(iter(change))):
        experiments.settings(chapter, "ci", **change)


@pytest.mark.slow
@pytest.mark.parametrize("main", [{}, {"shuffled": True}])
@pytest.mark.parametrize("chapter", [FOUR, FIVE])
def test_a_single_model_can_be_shown(chapter, main):
    run = experiments.run(chapter, "ci", **TINY, arms={"main": main})
    live = [one for one in exhibits.of(chapter).values() if one.live]
    shown = {one.name: one.caption(run, False) for one in live if one.render(run) is not None}
    assert ("figure-6" in shown or "figure-7" in shown) == (not main)
    assert all("Live run" in caption for caption in shown.values()) and "trends" not in shown


@pytest.mark.slow
def test_a_part_trains_nothing_and_reads_its_corpus_as_told(tmp_path, speeches, cache):
    rows = (f"{number}\t{' '.join(doc.split())}" for number, doc in enumerate(speeches))
    (path := tmp_path / "mine.tsv").write_text("\n".join(["id\tsaid", *rows]), encoding="utf-8")
    run = experiments.run(FIVE, "ci", corpus=str(path), column="said", only=["pairs"])
    assert {name for name, table in run.tables.items() if len(table)} == {"information", "created"}
    assert run["information"].corrected.max() > 5 * run["created"].corrected.max()
    assert not list(cache.glob("models/*"))
    with pytest.raises(InputError, match="sayd"):
        experiments.run(FIVE, "ci", corpus=str(path), column="sayd", only=["pairs"])
