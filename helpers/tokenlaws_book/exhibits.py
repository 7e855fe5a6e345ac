"""Each chapter's figures, tables and computed sentences, drawn from any record of its experiment.

A chapter's module is named for it, without its number, and fills one :class:`Exhibits` called
``exhibits``. A lesson and an evidence page show them by name, from the recorded run. A reader's own
run shows all that are ``live``.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from tokenlaws_book.display import Picture, caption, grid
from tokenlaws_book.records import Record

Draw = TypeVar("Draw", bound=Callable[[Record], Any])
Source = Sequence[str] | Callable[[Record], str]


@dataclass(frozen=True)
class Exhibit:
    """``render`` gives a picture or markup, or None if a run lacks what it needs.

    One with no ``key`` is a passage of Markdown, and has no caption.
    """

    name: str
    render: Callable[[Record], Picture | str | None]
    live: bool
    key: str = ""
    finding: str = ""
    on: Source = ()

    def caption(self, run: Record, stored: bool) -> str:
        """Only the ``stored`` run, which the finding was written for, gets it and the anchor."""
        if callable(self.on):
            source = self.on(run)
        else:
            source = run.label_for(*self.on) if stored and self.on else run.label
        if stored and self.finding:
            return caption(self.finding, source, self.name, self.key)
        return caption(self.key, source, self.name if stored else None)


class Exhibits(dict[str, Exhibit]):
    """A chapter's exhibits, in order. Each is named for its function, with hyphens."""

    def _add(self, convert: Callable[[Any], Any], *facts: Any) -> Callable[[Draw], Draw]:
        def add(draw: Draw) -> Draw:
            def render(run: Record) -> Any:
                return None if (made := draw(run)) is None else convert(made)

            name = draw.__name__.strip("_").replace("_", "-")
            self[name] = Exhibit(name, render, *facts)
            return draw

        return add

    def figure(
        self, key: str, alt: str, *, finding: str = "", on: Source = (), live: bool = True
    ) -> Callable[[Draw], Draw]:
        """Register a function that draws a run, and returns the axes.

        Args:
            key: What is plotted and how to read it. True of any run.
            alt: What it looks like, for a reader who cannot see it.
            finding: What it shows in the recorded run. It stands before the key.
            on: The recorded corpora that it shows, if not all. Or a function that gives the source
                line of any run.
            live: Whether a reader's own run shows it too.
        """
        return self._add(lambda axes: Picture.of(axes, alt), live, key, finding, on)

    def table(
        self,
        key: str,
        *,
        finding: str = "",
        on: Source = (),
        live: bool = True,
        digits: int = 3,
        headings: Mapping[str, str] | None = None,
    ) -> Callable[[Draw], Draw]:
        """As :meth:`figure`, for a DataFrame. A column ``x_margin`` joins ``x`` after a ±."""
        return self._add(lambda frame: grid(frame, digits, headings), live, key, finding, on)

    def markup(
        self, key: str, *, finding: str = "", on: Source = (), live: bool = True
    ) -> Callable[[Draw], Draw]:
        """As :meth:`figure`, for HTML."""
        return self._add(str, live, key, finding, on)

    def text(self, *, live: bool = False) -> Callable[[Draw], Draw]:
        """Register Markdown with computed numbers. Pass a user's text through ``quote``."""
        return self._add(str.strip, live)


def of(chapter: str) -> Exhibits:
    """A chapter's exhibits."""
    return import_module(f"tokenlaws_book.chapters.{chapter.partition('_')[2]}.figures").exhibits
