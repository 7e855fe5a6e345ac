"""The run in progress, shown beside the recorded one."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from tokenlaws.support.errors import InputError
from tokenlaws_book import provenance
from tokenlaws_book.display import Picture, caption, grid, keep, on_site, put, remarks
from tokenlaws_book.experiments import Results
from tokenlaws_book.records import Record
from tokenlaws_book.released import recorded

Corpora = Sequence[str] | Callable[[Record], str]


def _running() -> tuple[str, int]:
    """The cell that is running, by its id or else its text, and the number of this run of it."""
    if not (shell := get_ipython()):
        return "", 0
    request = getattr(shell, "parent_header", {}).get("metadata", {})
    return request.get("cellId") or shell.history_manager.input_hist_raw[-1], shell.execution_count


class Chapter(Results):
    """The record of the run in progress. ``chapter[name] = frame`` keeps a table."""

    def __init__(self, name: str, parameters: dict[str, Any], edition: str = "1d7d8b3") -> None:
        super().__init__()
        self.about |= {"chapter": name, "parameters": parameters}
        self._began, self._edition = provenance.start(), edition
        self._loaded: dict[str, tuple[str, int]] = {}

    @cached_property
    def recorded(self) -> Record:
        """This chapter's recorded run, as it was when the notebook was written."""
        return recorded(self._edition, self.about["chapter"])

    def uses(self, docs: Any) -> Any:
        """Note a corpus's label and fingerprint, show what its reader remarked, and return it."""
        cell, run = _running()
        earlier = {label for label, (c, r) in self._loaded.items() if c == cell and r != run}
        if earlier:  # this cell is being run again
            replaced = {self.about["corpora"].pop(label) for label in earlier}
            for label in earlier:
                del self.about["sources"][label], self._loaded[label]
            if docs.fingerprint not in replaced:
                self.tables.clear()  # they would be credited to the new corpus
        super().uses(docs)
        self._loaded[docs.label] = cell, run
        remarks(docs.name, docs.notes)
        return docs

    def show(
        self,
        draw: Callable[[Record], Any],
        message: str,
        alt: str,
        *,
        finding: str | None = None,
        name: str | None = None,
        on: Corpora = (),
    ) -> None:
        """Draw one figure for this run and for the recorded one, and fold one of them away.

        A notebook puts its reader's own run in front, and the site the recorded one. A run
        of ``only`` some parts draws nothing.

        Args:
            draw: Takes a run, and returns the axes.
            message: A caption that is true of any run.
            alt: What the figure shows, for a reader who cannot see it.
            finding: The caption of the recorded run, if it says more.
            name: An anchor that other pages can link to.
            on: The names of the recorded corpora that it shows, if not all. Or a function that
                gives the source line of either run.
        """
        self._pair(lambda run: Picture.of(draw(run), alt), message, finding, name, on)

    def table(
        self,
        select: str | Callable[[Record], pd.DataFrame],
        message: str,
        *,
        finding: str | None = None,
        name: str | None = None,
        on: Corpora = (),
        digits: int = 3,
        headings: Mapping[str, str] | None = None,
    ) -> None:
        """As :meth:`show`, for a kept table or for the one that ``select`` makes from a run."""

        def render(run: Record) -> str:
            return grid(run[select] if isinstance(select, str) else select(run), digits, headings)

        self._pair(render, message, finding, name, on)

    def _pair(
        self,
        render: Callable[[Record], Picture | str],
        message: str,
        finding: str | None,
        name: str | None,
        on: Corpora,
    ) -> None:
        if self.about["parameters"].get("only"):  # a part lacks most of what a figure compares
            return
        own = message, on(self) if callable(on) else self.label, render(self)
        if self.about["parameters"]["profile"] == "recorded":  # the stored run may be out of date
            put(caption(*own[:2], name), own[2])
            return
        run = self.recorded
        source = on(run) if callable(on) else run.label_for(*(on or run.about["corpora"]))
        try:
            stored = finding or message, source, render(run)
        except InputError:  # a table of the reader's own, which the recorded run does not have
            put(caption(*own[:2], name), own[2])
            return
        front, back = (stored, own) if on_site() else (own, stored)
        summary = "The live run" if on_site() else "The book's recorded run, for comparison"
        put(caption(*front[:2], name), front[2])
        display(HTML(fold(summary, f"{caption(*back[:2])}{back[2]}")))

    def finish(self, **numbers: Any) -> None:
        """Store the headline numbers and the tables in this cell's output, for ``records``."""
        self.numbers |= numbers
        self.about |= provenance.since(self._began)
        keep(self)


def fold(summary: str, markup: str) -> str:
    """Markup behind a line that opens it. The blank lines let it hold Markdown."""
    return f'<details class="tl-fold"><summary>{summary}</summary>\n\n{markup}\n\n</details>'


def say(text: str, run: Record | None = None) -> None:
    """Show Markdown with computed numbers. Pass a user's text through :func:`quote` first.

    Name the ``run`` that the text is about. A notebook then sets the recorded run's apart from its
    reader's own, and the site folds the live run's.
    """
    if isinstance(run, Chapter):
        text = fold("What the live run found", text.strip()) if on_site() else text
    elif run is not None and not on_site():
        marked = f"**From the book's recorded run, not from yours.**\n\n{text.strip()}"
        text = textwrap.indent(marked, "> ", lambda _: True)
    display(Markdown(text))


def show(axes: Any, message: str, alt: str, source: Any, name: str | None = None) -> None:
    """Show a figure under its message and its source: a record, a corpus or a string.

    ``name`` is an anchor that other pages can link to.
    """
    put(caption(message, source, name), Picture.of(axes, alt))


def table(
    frame: pd.DataFrame,
    message: str,
    source: Any,
    name: str | None = None,
    digits: int = 3,
    headings: Mapping[str, str] | None = None,
) -> None:
    """Show a table under its message and source.

    A column ``x_margin`` joins ``x`` after a ±, and values of 100 or more are rounded to whole
    numbers. ``headings`` gives columns the words to show in place of their names.
    """
    put(caption(message, source, name), grid(frame, digits, headings))
