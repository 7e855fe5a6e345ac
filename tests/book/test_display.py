"""What a reader of a notebook, and of the site, is shown."""

import re

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from tokenlaws import corpora, figures
from tokenlaws_book import exhibits, records
from tokenlaws_book.released import notebook


@pytest.fixture
def live():
    InteractiveShell.instance()
    live = notebook.Chapter("toy", {"profile": "quick"})
    live["t"] = pd.DataFrame({"x": [1, 2], "y": [111, 1]})
    about = {"parameters": {"profile": "recorded"}, "corpora": {"big (copy)": ""}}
    live.recorded = records.Record(about, tables={"t": live["t"] * 2})
    yield live
    InteractiveShell.clear_instance()


def shown(action):
    with capture_output() as captured:
        action()
    return captured.outputs


@pytest.mark.parametrize(("site", "front", "back"), [("", "111", "222"), ("1", "222", "111")])
def test_a_notebook_leads_with_its_own_run_and_the_site_with_the_recorded(
    live, monkeypatch, site, front, back
):
    monkeypatch.setenv("TOKENLAWS_SITE", site)
    first, second = (o.data["text/html"] for o in shown(lambda: live.table("t", "m", name="a")))
    assert front in first and 'id="a"' in first and "<details" not in first
    assert back in second and "id=" not in second and second.startswith("<details")
    assert ("Recorded run on big" in first) == bool(site)


def test_a_figure_is_a_png_with_alt_text(live):
    outputs = shown(
        lambda: live.show(lambda run: figures.lines(run["t"], "x", "y"), "m", "A line.")
    )
    assert outputs[1].metadata["image/png"]["alt"] == "A line."
    assert 'alt="A line."' in outputs[2].data["text/html"]


def test_prose_on_the_recorded_run_is_marked_in_a_notebook(live):
    own, stored = (
        shown(lambda run=run: notebook.say("One.\n\nTwo.", run))[0].data["text/markdown"]
        for run in (live, live.recorded)
    )
    assert own == "One.\n\nTwo." and "recorded run, not from yours" in stored
    assert all(line.startswith(">") for line in stored.splitlines())


def test_a_table_has_words_for_headings_and_whole_counts(live):
    frame = pd.DataFrame({"types": [901.0], "types_margin": 52.128, "b": 0.5, "b_margin": 0.0126})
    (output,) = shown(lambda: notebook.table(frame, "m", "s", headings={"types": "Words"}))
    cells = re.findall(r"<t[hd]\b[^>]*>(.*?)<", output.data["text/html"].replace("&nbsp;", " "))
    assert cells == ["Words", "b", "901 ± 52", "0.500 ± 0.013"]


def test_a_value_that_rounds_to_zero_has_no_sign(live):
    frame = pd.DataFrame({"share": [-0.001, -0.01]})
    (output,) = shown(lambda: notebook.table(frame, "m", "s", digits=2))
    assert re.findall(r"<td\b[^>]*>(.*?)<", output.data["text/html"]) == ["0.00", "-0.01"]


def test_a_released_loading_cell_can_run_again(live):
    def load(text):
        InteractiveShell.instance().user_ns |= {
            "live": live,
            "docs": corpora.Corpus([text], "a", "a (file)", []),
        }
        InteractiveShell.instance().run_cell("live.uses(docs);", store_history=True).raise_error()

    for _ in range(2):
        load("one text")
    assert live.label == "Live run on a (file)" and "t" in live.tables
    load("another")
    assert live.label == "Live run on a (file)" and not live.tables


def test_a_released_notebook_shows_a_table_of_the_readers_own(live):
    live["mine"] = pd.DataFrame({"x": [333]})
    (output,) = shown(lambda: live.table("mine", "m"))
    assert "333" in output.data["text/html"] and "Live run" in output.data["text/html"]


def test_a_finding_stands_before_its_key_and_only_on_the_recorded_run(live):
    shelf = exhibits.Exhibits()

    @shelf.table("Dots are draws.", finding="It rises.")
    def my_table(run):
        return run["t"]

    stored, own = (
        shelf["my-table"].caption(*pair) for pair in ((live.recorded, True), (live, False))
    )
    assert (
        re.search("It rises.*Dots are draws.*Recorded run on big", stored) and "my-table" in stored
    )
    assert "It rises" not in own and re.search("Dots are draws.*Live run", own)
