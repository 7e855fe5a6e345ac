"""What a reader of a notebook, and of the site, is shown."""

import json
import re

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from tokenlaws import figures
from tokenlaws.figures import _style
from tokenlaws_book import records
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


def test_only_depths_are_coloured_and_labelled_as_depths():
    rows = pd.DataFrame({"x": 1, "y": 1, "seed": [0, 1], "depth": [100, 1000]})
    seeds, depths = (figures.lines(rows, "x", "y", by).lines for by in ("seed", "depth"))
    assert [(line.get_label(), line.get_color()) for line in seeds] == list(
        zip("01", _style.PALETTE, strict=False)
    )
    assert [line.get_label() for line in depths] == ["100 merges", "1,000 merges"]


def test_shuffled_text_keeps_its_colour_and_no_two_lines_share_one():
    first, second = (figures.colours(n) for n in (["a", "shuffled control"], ["shuffled words"]))
    assert first["shuffled control"] == second["shuffled words"]
    assert len(set(figures.colours(["imdb", "across spaces", "other"]).values())) == 3


@pytest.mark.filterwarnings("error")  # matplotlib warns of each empty box
def test_a_label_in_any_script_is_drawn_without_boxes():
    figures.style()
    rows = pd.DataFrame({"x": 1, "y": 1, "corpus": ["红楼梦", "ภาษา", "\U0010fffd $a^$"]})
    figures.lines(rows, "x", "y", "corpus").figure.canvas.draw()


def test_slider_tokens_cannot_end_the_script():
    ranks = pd.DataFrame({"depth": [0], "rank": [1], "count": [1]})
    page = figures.depth_slider(ranks, ranks[["depth"]], ranks.assign(token="</script><!--"))
    assert page.count("</script>") == 1 and "<!--" not in page
    assert json.loads(re.search(r"frames = (.*);", page)[1])[0]["tokens"] == ["</script><!--"]
