"""HTML, links and reasoning are left out, and nothing else is."""

import inspect
import urllib.parse

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from tokenlaws import cleaning

HARMONY = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>"


@pytest.mark.parametrize(
    ("text", "reply", "reasoning"),
    [
        ("<think>\nHm.\n</think>\n\nYes.", "Yes.", "Hm."),
        (" <thinking>Hm.</thinking>Yes.", "Yes.", "Hm."),
        ("[THINK]Hm.[/THINK]Yes.", "Yes.", "Hm."),
        ("<think>Hm, and then", "", "Hm, and then"),
        ("<think></think>Yes.", "Yes.", ""),
        ("Hm.\n</think>\n\nYes.", "Yes.", "Hm."),
        ("Well.\n<think>Hm.</think>\nYes.", "Well.\nYes.", "Hm."),
        (HARMONY + "Yes.<|return|>", "Yes.", "Hm."),
        ("<|channel|>analysis<|message|>Hm.", "", "Hm."),
        ("<|channel|>final<|message|>Yes.", "Yes.", ""),
        ("analysisHm.assistantfinalYes.", "Yes.", "Hm."),
    ],
)
def test_reasoning_is_set_apart(text, reply, reasoning):
    assert cleaning.split_reasoning(text) == (reply, reasoning)
    assert cleaning.clean(text) == (reply, {"reasoning": 1})


def test_a_prompt_may_have_opened_the_block():
    assert cleaning.split_reasoning("Hm.</think>Yes.", opened=True) == ("Yes.", "Hm.")
    assert cleaning.split_reasoning("Hm, and", opened=True) == ("", "Hm, and")


@pytest.mark.parametrize(
    "text",
    [
        "The tag </think> ends a block.",
        "Models write <think> and </think> around their reasoning.",
        "It ends so:\n```\n</think>\n```",
        "analysis of variance",
        "If a<b or c>d, then p<0.05 and q>3.",
        "Use List<b> or vector<int>, or write to <ada@example.org>.",
        "The end.<|endoftext|>",
        "AT&T, R&D; and size=1&copy=2",
        "Write `<br>` or\n```html\n<p>https://example.org &amp;</p>\n```",
        'const url = "https://example.org";\nreturn <div>{a &amp; b}</div>;\n',
        inspect.getsource(urllib.parse.urlsplit),
        "# Copyright Al\n# See https://example.org/licence for the terms.\n",
        '"""Reads a page.\n\nSee https://example.org for more\non <b>this</b>.\n"""\nimport os\n',
        'function(a){return "<br>"+a}',
        "  Awww. So sweet. ",
    ],
)
def test_other_text_is_untouched(text):
    assert cleaning.clean(text) == (text, {})


@pytest.mark.parametrize(
    ("text", "plain", "left_out"),
    [
        ("Good.<br /><br />Bad.", "Good. Bad.", {"HTML": 1}),
        ("un<b>believ</b>able &amp; p<0.05 <none>", "unbelievable & p<0.05 <none>", {"HTML": 1}),
        ("<td>a</td><td>b</td>", "a b", {"HTML": 1}),
        ("<script>if (a<b) go()</script><!-- no --><p>Hi", "Hi", {"HTML": 1}),
        ('<a href="https://example.org">Here</a>', "Here", {"HTML": 1}),
        ("See https://t.co/a1, or (www.example.org/b).", "See, or ().", {"links": 2}),
        ("[The map](https://example.org/a) helps", "[The map] helps", {"links": 1}),
        ("见https://example.org/a。然后", "见。然后", {"links": 1}),
    ],
)
def test_html_and_links_are_left_out_and_counted(text, plain, left_out):
    assert cleaning.clean(text) == (plain, left_out)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["p", "div", "li", "h2"]), st.text("ab é<>&")), min_size=1)
)
def test_the_words_of_a_page_are_those_that_another_parser_finds(blocks):
    soup = BeautifulSoup("", "html.parser")
    for name, text in blocks:
        soup.append(soup.new_tag(name, string=text))
    assert cleaning.strip_html(str(soup)).split() == soup.get_text(" ").split()
