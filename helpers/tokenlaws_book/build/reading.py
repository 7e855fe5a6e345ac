"""An executed notebook as the site shows it, and as a reader downloads it."""

import base64
import copy
import hashlib
import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from tokenlaws_book import charts
from tokenlaws_book.build.execute import tags
from tokenlaws_book.display import Picture, caption

_PLUMBING = {"install", "begin", "recorded", "experiment"}  # cells whose code the site leaves out
_FOR_THE_EXPERIMENT = "\n\n# For the experiment"  # the parameters from here on are left out too


def stored(content: bytes, ending: str, static: Path) -> str:
    """Write a file named for its content, and return its path from the folder ``static``."""
    name = f"figures/{hashlib.sha256(content).hexdigest()[:16]}.{ending}"
    (static / name).parent.mkdir(parents=True, exist_ok=True)
    (static / name).write_bytes(content)
    return name


def linked(markup: str, static: Path, address: str) -> str:
    """Move the figures and the charts' libraries out to files in the folder ``static``.

    Each figure links to its full size, for a small screen.
    """

    def figure(image: re.Match[str]) -> str:
        link = f"{address}/{stored(base64.b64decode(image[1]), 'png', static)}"
        return f'<a class="tl-figure" href="{link}"><img src="{link}"{image[2]}></a>'

    def script(inline: re.Match[str]) -> str:
        return f'<script src="{address}/{stored(inline[1].encode(), "js", static)}"></script>'

    markup = re.sub(r'(?s)<script class="tl-vega">(.*?)</script>', script, markup)
    return re.sub(r'<img src="data:image/png;base64,([^"]*)"([^>]*)>', figure, markup)


def for_download(source: Any, executed: Any, experiment: bool) -> Any:
    """The chapter's own cells, with their outputs, and no trace of the machine that ran them."""
    book, ran = copy.deepcopy(source), {cell.id: cell for cell in executed.cells}
    for cell in book.cells:
        skipped = "experiment" in tags(cell) and not experiment
        if cell.cell_type == "code" and cell.id in ran and not skipped:
            cell.execution_count = ran[cell.id].execution_count
            cell.outputs = [out for out in ran[cell.id].outputs if out.get("name") != "stderr"]
    return book


def with_full_links(notebook: str, repository: dict[str, str]) -> str:
    """A notebook's JSON, with its links led to the repository, so that they work from anywhere."""
    folder = f"{repository['url']}/blob/{repository['branch']}/notebooks/"
    relative = r"(?<=\]\()(\.\./book/|\d\d_\w+\.ipynb)"
    return re.sub(relative, lambda link: urljoin(folder, link[0]), notebook)


def _captioned(output: Any, cell: Any) -> None:
    """Give a figure that the lesson drew the ``caption`` and ``alt`` of its cell."""
    if "image/png" in output.data:
        width = output.metadata.get("image/png", {}).get("width", 740)
        body = str(Picture(base64.b64decode(output.data["image/png"]), width, cell.metadata.alt))
    else:
        body = output.data["text/html"].replace(charts.UNDESCRIBED, html.escape(cell.metadata.alt))
    output.data = {"text/html": caption(cell.metadata.caption) + body}
    output.metadata = {}


def for_site(book: Any, static: Path) -> Any:
    """Without its plumbing, with solutions folded, and with live outputs marked as such."""
    book = copy.deepcopy(book)
    for cell in (cell for cell in book.cells if cell.cell_type == "code"):
        marks = tags(cell)
        cell.source = re.sub(r"\A# @title .*\n+", "", cell.source)
        if "parameters" in marks:
            cell.source = cell.source.partition(_FOR_THE_EXPERIMENT)[0]
        elif marks & _PLUMBING:
            marks.add("remove-input" if cell.outputs else "remove-cell")
        elif "solution" in marks:
            marks |= {"live", "hide-cell"}
            prompts = {"code_prompt_show": "Show a solution", "code_prompt_hide": "Hide"}
            cell.metadata["mystnb"] = prompts
        else:
            marks.add("live")
        cell.metadata["tags"] = sorted(marks)
        for output in (output for output in cell.outputs if "data" in output):
            if "caption" in cell.metadata and output.data.keys() & {"image/png", "text/html"}:
                _captioned(output, cell)
            if markup := output.data.get("text/html"):
                output.data["text/html"] = linked(markup, static, "../_static")
    return book
