"""Captioned figures and tables that render alike in the book, in Jupyter and in Colab."""

import base64
import html
import io
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, Image, Markdown, display

from tokenlaws_book import records


def on_site() -> bool:
    """Whether ``tokenlaws build`` is running this notebook, for readers who did not run it."""
    return os.environ.get("TOKENLAWS_SITE") == "1"


def quote(text: object) -> str:
    """Escape text so that neither Markdown, HTML nor MathJax acts on it."""
    escaped = re.sub(r"[!-/:-@\[-`{-~\n\r]", lambda match: f"&#{ord(match[0])};", str(text))
    # MathJax looks for its delimiters after entities are decoded, but not across elements.
    return re.sub("&#(36|92);", r"<span>\g<0></span>", escaped)


def caption(message: str, source: Any = None, name: str | None = None, key: str = "") -> str:
    """A message in bold, then any key to what follows, and then where it came from."""
    anchor = f' id="{html.escape(name)}"' if name else ""
    origin = f" <small>{quote(getattr(source, 'label', source))}.</small>" if source else ""
    words = f"<b>{quote(message)}</b> {quote(key)}".rstrip()
    return f'<p class="tl-caption"{anchor}>{words}{origin}</p>'


@dataclass(frozen=True)
class Picture:
    """A finished figure. ``width`` is in pixels on the page."""

    png: bytes
    width: int
    alt: str

    @classmethod
    def of(cls, axes: Any, alt: str) -> "Picture":
        figure, png = np.ravel(axes)[0].figure, io.BytesIO()
        figure.savefig(png, format="png", dpi=150)
        plt.close(figure)
        return cls(png.getvalue(), round(100 * figure.get_figwidth()), alt)

    def __str__(self) -> str:
        data = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        return f'<img src="{data}" width="{self.width}" alt="{html.escape(self.alt)}">'


def put(heading: str, body: Picture | str) -> None:
    """Show a figure or a table's markup under its caption."""
    if isinstance(body, str) or on_site():
        display(HTML(f"{heading}{body}"))
    else:
        display(HTML(heading))
        # As metadata, because Image has no alt argument in Colab's IPython.
        display(Image(body.png, width=body.width, metadata={"alt": body.alt}))


def _cell(value: Any, margin: Any, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, int | float | np.number):
        return "–" if value is None or value is pd.NA else quote(value)
    if np.isnan(value):
        return "–"
    places = 0 if isinstance(value, int | np.integer) or abs(float(value)) >= 100 else digits
    spread = f"&nbsp;±&nbsp;{margin:,.{places}f}" if pd.notna(margin) else ""
    return f"{value:z,.{places}f}{spread}"


def grid(frame: pd.DataFrame, digits: int, headings: Mapping[str, str] | None) -> str:
    """A table's markup."""
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    margins = {f"{column}_margin" for column in frame}
    head, columns = "", []
    for column in (column for column in frame if column not in margins):
        head += f"<th>{quote((headings or {}).get(column, column.replace('_', ' ')))}</th>"
        pairs = zip(frame[column], frame.get(f"{column}_margin", [None] * len(frame)), strict=True)
        columns.append([f"<td>{_cell(*pair, digits)}</td>" for pair in pairs])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    inside = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="tl-table"><table class="dataframe">{inside}</table></div>'


def settings_line(values: Mapping[str, Any], yours: Collection[str]) -> str:
    """A run's parameters as markup, with those that its reader set marked."""
    listed = (
        f"<code>{quote(f'{key} = {value!r}')}</code>{' (yours)' * (key in yours)}"
        for key, value in values.items()
        if key != "profile" and (value is not None or key in yours)
    )
    profile = f"<code>{quote(values['profile'])}</code>"
    return f"<p>Settings, from the profile {profile}: {', '.join(listed)}.</p>"


def remarks(name: str, notes: Sequence[str]) -> None:
    """Show what a corpus's reader passed over or decided."""
    if notes:
        display(Markdown(f"*Reading {quote(name)}: {quote('; '.join(notes))}.*"))


def keep(run: records.Record) -> None:
    """Store a run in this cell's output, where ``records.read`` finds it."""
    note = f"Kept {len(run.numbers)} numbers and {len(run.tables)} tables for records.read."
    display({"text/plain": note}, metadata={"tokenlaws": records.encode(run)}, raw=True)


def plain_warning(message: Warning | str, *_: Any, **__: Any) -> str:
    """A warning without the file and line that raised it."""
    return f"Warning: {message}\n"
