"""Show a chapter's figures, tables and computed passages, from any record of its experiment.

An exhibit is a section of the chapter's ``text.md``. If ``figures.py`` has a function of the same
name, with underscores for hyphens, the section is its caption. The function takes a record, and
returns axes, an Altair chart, a DataFrame or HTML, or None if the run lacks what it needs. Any
other section is a passage of Markdown.
"""

import inspect

import altair as alt
import pandas as pd

from tokenlaws.support.errors import check_choice
from tokenlaws_book import charts, paths, text
from tokenlaws_book.display import Picture, caption, grid
from tokenlaws_book.records import Record


def live(chapter: str) -> list[str]:
    """The exhibits that a reader's own run shows."""
    return [name for name, section in text.of(chapter).items() if section.setting("Live", False)]


def render(chapter: str, name: str, run: Record, recorded: bool) -> tuple[str, Picture | str]:
    """An exhibit's caption and its body. A passage has no caption.

    A caption states a finding only for the ``recorded`` run, which the finding was written for.
    """
    check_choice("exhibit", name, text.of(chapter))
    section = text.of(chapter)[name]
    words = section.fill("Body", run=run)
    draw = getattr(paths.module(chapter, "figures"), name.replace("-", "_"), None)
    if not inspect.isfunction(draw):
        return "", words
    body = draw(run)
    if body is None:
        return "", ""
    if isinstance(body, pd.DataFrame):
        body = grid(body, section.setting("Digits", 3), section.setting("Headings", {}))
    elif isinstance(body, alt.TopLevelMixin):
        body = charts.markup(body.to_dict(), section.fill("Alt"))
    elif not isinstance(body, str):
        body = Picture.of(body, section.fill("Alt"))
    if not recorded:
        return caption(words, run.label), body
    source = section.fill("Source", run=run) or run.label
    return caption(section.fill("Finding", run=run), source, name, words), body
