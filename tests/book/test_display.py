"""What a reader of a notebook, and of the site, is shown."""

import html
import re
from types import SimpleNamespace

import altair as alt
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from tokenlaws import InputError, figures
from tokenlaws_book import charts, display, exhibits, paths, records, text

TEXT = """\
Headings: {types: Words}

## my-table
Finding: It rises to {{ peak(run) | fixed }}.

Dots are draws.

Digits: 1

Live: yes

## line
A <line>.

Alt: A line that rises.

## said
The peak is **{{ peak(run) | fixed(1) }}**, or {{ 0.256 | percent }}.

It has two paragraphs.

## misspelt
{{ paek(run) }}
"""


@pytest.fixture
def run(monkeypatch):
    """The run of a toy chapter."""
    module = SimpleNamespace(
        peak=lambda run: run["t"].types.max(),
        my_table=lambda run: run["t"],
        line=lambda run: figures.lines(run["t"], "x", "types"),
    )
    monkeypatch.setattr(paths, "module", lambda *_: module)
    monkeypatch.setattr(text, "of", lambda chapter: text.parse(chapter, TEXT))
    about = {"parameters": {"profile": "recorded"}, "corpora": {"big (copy)": ""}}
    return records.Record(about, tables={"t": pd.DataFrame({"x": [0.25, 2], "types": [1, 1234]})})


def cells(markup):
    return re.findall(r"<t[hd]\b[^>]*>(.*?)<", markup.replace("&nbsp;", " "))


def test_a_finding_stands_before_its_key_and_only_on_the_recorded_run(run):
    stored, table = exhibits.render("toy", "my-table", run, recorded=True)
    assert re.search("rises to 1,234.*Dots are draws.*Recorded run on big", html.unescape(stored))
    assert cells(table) == ["x", "Words", "0.2", "1", "2.0", "1,234"] and 'id="my-table"' in stored
    own, _ = exhibits.render("toy", "my-table", run, recorded=False)
    assert "rises" not in own and "Dots are draws" in own
    assert exhibits.live("toy") == ["my-table"]


def test_a_passage_has_computed_numbers_and_no_caption(run):
    expected = "The peak is **1,234.0**, or 26%.\n\nIt has two paragraphs."
    assert exhibits.render("toy", "said", run, recorded=True) == ("", expected)


def test_a_misspelt_name_is_an_error_and_not_a_gap(run):
    with pytest.raises(InputError, match="Did you mean 'said'"):
        exhibits.render("toy", "siad", run, recorded=True)
    with pytest.raises(Exception, match="'paek' is undefined"):
        exhibits.render("toy", "misspelt", run, recorded=True)


def test_a_figure_is_a_png_with_alt_text(run):
    InteractiveShell.instance()
    with capture_output() as captured:
        display.put(*exhibits.render("toy", "line", run, recorded=True))
    InteractiveShell.clear_instance()
    caption, figure = captured.outputs
    assert "<line>" not in caption.data["text/html"]
    assert figure.metadata["image/png"]["alt"] == "A line that rises."


def test_a_table_joins_margins_and_keeps_counts_whole():
    frame = pd.DataFrame({"types": [901.0], "types_margin": 52.128, "b": 0.5, "b_margin": 0.0126})
    assert cells(display.grid(frame, 3, {})) == ["types", "b", "901 ± 52", "0.500 ± 0.013"]


def test_a_value_that_rounds_to_zero_has_no_sign():
    frame = pd.DataFrame({"share": [-0.001, -0.01]})
    assert cells(display.grid(frame, 2, {})) == ["share", "0.00", "-0.01"]


def test_a_chart_needs_no_network_and_keeps_a_users_text_as_text(browser, tmp_path):
    word = "</script><img src=x onerror=alert(1)>"
    chart = alt.Chart(pd.DataFrame({"word": [word]})).mark_text().encode(text="word")
    (tmp_path / "chart.html").write_text(charts.markup(chart.to_dict()), encoding="utf-8")
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "chart.html").as_uri())
    assert page.locator("svg text").text_content() == word
    assert requests == [page.url]
