"""Small charts: as SVG that takes its ink from the page, and as files for a paper.

On the page the legend is HTML, so that the browser shapes the names, in any script. In a file, a
name that matplotlib's font may not have is replaced by the corpus's number.
"""

import io
import re
from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

_AXES = {  # The columns along each axis, and the axes' labels.
    "zipf": ("rank", "count", "Rank of the word", "Occurrences"),
    "growth": ("tokens", "types", "Words read", "Distinct words"),
    "bpe_compression": ("types", "characters_per_token", "Distinct tokens", "Characters per token"),
    "temperature": ("temperature", "ratio", "Temperature", "Distinct words ÷ the reference’s"),
    "sizes": ("words", "ratio", "Words of each", "Distinct words ÷ the reference’s"),
}
FILES = [f"figure_{name}.{kind}" for name in _AXES for kind in ("svg", "pdf")]
_INK = "#000000"
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", _INK, "#888888")
_DASHES = {"solid": "-", "dashed": "--", "dotted": ":"}
_DRAWABLE = re.compile(r"(?!_)[0-9A-Za-zÀ-ſΑ-Ρα-ωЁА-яё_ .,()+/-]{1,40}").fullmatch
_LOOK = {"font.size": 9.5, "axes.spines.top": False, "axes.spines.right": False}


class Charts:
    """Draws a line for each corpus in a table. A corpus keeps its colour in every chart."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = list(names)
        self._drawn: dict[str, pd.DataFrame] = {}

    def look(self, corpus: str) -> tuple[str, str]:
        """A corpus's colour, and the style of its line as CSS names it."""
        dashes, colour = divmod(self._names.index(corpus), len(_COLOURS))
        return _COLOURS[colour], [*_DASHES][dashes % len(_DASHES)]

    def _draw(self, name: str, kind: str, for_page: bool) -> bytes:
        from matplotlib import style, ticker
        from matplotlib.figure import Figure

        table, content = self._drawn[name], io.BytesIO()
        x, y, x_label, y_label = _AXES[name]
        fonts = {"pdf.fonttype": 42, "svg.fonttype": "none" if for_page else "path"}
        with style.context(["default", _LOOK | fonts | {"svg.hashsalt": name}]):
            figure = Figure((3.7, 2.8))
            ax = figure.add_axes((0.17, 0.17, 0.79, 0.79), xlabel=x_label, ylabel=y_label)
            if y == "ratio":
                ax.axhline(1, color=_INK, linewidth=0.6)
            if name == "temperature":
                bars = [table.ratio - table.ratio_low, table.ratio_high - table.ratio]
                ax.errorbar(table[x], table[y], bars, fmt="o-", color="#3b8fc4", ms=4, capsize=2)
                ax.set_ylim(bottom=0)
            else:
                for corpus, rows in table.groupby("corpus", sort=False):
                    colour, dashes = self.look(corpus)
                    label = (
                        corpus if _DRAWABLE(corpus) else f"Corpus {self._names.index(corpus) + 1}"
                    )
                    if name == "sizes":  # a forecast is dotted
                        band = rows[x], rows.ratio_low, rows.ratio_high
                        ax.fill_between(*band, color=colour, alpha=0.12, linewidth=0)
                        ax.plot(rows[x], rows[y], ":", color=colour, linewidth=1)
                        rows = rows[rows.factor <= 1]
                    ax.plot(rows[x], rows[y], _DASHES[dashes], color=colour, label=label)
                    if "fitted" in rows:
                        ax.plot(rows[x], rows.fitted, "--", color=_INK, linewidth=0.8)
                if name != "bpe_compression":
                    ax.set(xscale="log", yscale="linear" if y == "ratio" else "log")
                ax.minorticks_off()  # they would take most of the time to draw
                for axis in (ax.xaxis,) if y == "ratio" else (ax.xaxis, ax.yaxis):
                    axis.set_major_formatter(ticker.EngFormatter(sep=""))
                if not for_page:
                    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
            undated = {"Date" if kind == "svg" else "CreationDate": None}
            box = None if for_page else "tight"
            figure.savefig(
                content, format=kind, transparent=for_page, metadata=undated, bbox_inches=box
            )
        return content.getvalue()

    def svg(self, name: str, table: pd.DataFrame) -> Markup:
        """One of the charts, for the page."""
        self._drawn[name] = table
        svg = self._draw(name, "svg", for_page=True).decode()
        # What is left out here would repeat ids, restyle the page, or name other sites.
        svg = re.sub(r"(?s)^.*?</metadata>|<style.*?</style>|(?<=<g) id=\S+\"", "", svg)
        opening = '<svg class="chart" viewBox="0 0 266.4 201.6" role="img" aria-label="{3} by {2}">'
        return Markup(opening.format(*_AXES[name]) + svg.replace(_INK, "currentColor"))

    def files(self) -> dict[str, bytes]:
        """Each chart of the page as SVG and as PDF, by file name."""
        return {
            f"figure_{name}.{kind}": self._draw(name, kind, for_page=False)
            for name in self._drawn
            for kind in ("svg", "pdf")
        }
