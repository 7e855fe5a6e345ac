"""An executed notebook as the site shows it, and as a reader downloads it."""

import base64
import copy
import hashlib
import re
from pathlib import Path
from typing import Any

from tokenlaws_book.build.execute import tags
from tokenlaws_book.display import Picture, caption

_PLUMBING = {"install", "begin", "recorded", "experiment"}  # cells whose code the site leaves out
_FOR_THE_EXPERIMENT = "\n\n# For the experiment"  # the parameters from here on are left out too


def linked(markup: str, folder: Path, address: str) -> str:
    """Move the figures out to files, and link each to its full size, for a small screen."""

    def store(found: re.Match[str]) -> str:
        png = base64.b64decode(found[1])
        name = f"{hashlib.sha256(png).hexdigest()[:16]}.png"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(png)
        image = f'<img src="{address}/{name}"{found[2]}>'
        return f'<a class="tl-figure" href="{address}/{name}">{image}</a>'

    return re.sub(r'<img src="data:image/png;base64,([^"]*)"([^>]*)>', store, markup)


def for_download(source: Any, executed: Any, experiment: bool) -> Any:
    """The chapter's own cells, with their outputs, and no trace of the machine that ran them."""
    book, ran = copy.deepcopy(source), {cell.id: cell for cell in executed.cells}
    for cell in book.cells:
        skipped = "experiment" in tags(cell) and not experiment
        if cell.cell_type == "code" and cell.id in ran and not skipped:
            cell.execution_count = ran[cell.id].execution_count
            cell.outputs = [out for out in ran[cell.id].outputs if out.get("name") != "stderr"]
    return book


def _captioned(output: Any, cell: Any) -> None:
    """Give a figure that the lesson drew the ``caption`` and ``alt`` of its cell."""
    width = output.metadata.get("image/png", {}).get("width", 740)
    picture = Picture(base64.b64decode(output.data["image/png"]), width, cell.metadata.alt)
    output.data = {"text/html": f"{caption(cell.metadata.caption)}{picture}"}
    output.metadata = {}


def for_site(book: Any, figures: Path) -> Any:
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
            if "image/png" in output.data and "caption" in cell.metadata:
                _captioned(output, cell)
            if markup := output.data.get("text/html"):
                output.data["text/html"] = linked(markup, figures, "../_static/figures")
    return book
