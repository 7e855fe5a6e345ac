"""An executed notebook as the site shows it, and as a reader downloads it."""

import base64
import copy
import hashlib
import re
from pathlib import Path
from typing import Any

from tokenlaws_book.build.execute import PLUMBING, tags
from tokenlaws_book.display import Picture, caption

_PROMPTS = {"solution": "a solution", "hide-input": "the code", "hide-cell": "the set-up"}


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


def for_download(source: Any, executed: Any) -> Any:
    """The chapter's own cells, with their outputs, and no trace of the machine that ran them."""
    book, ran = copy.deepcopy(source), {cell.id: cell for cell in executed.cells}
    for cell in book.cells:
        if cell.cell_type == "code" and cell.id in ran:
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
        if things := [thing for tag, thing in _PROMPTS.items() if tag in marks]:
            prompts = {"code_prompt_show": f"Show {things[0]}", "code_prompt_hide": "Hide"}
            cell.metadata["mystnb"] = prompts
        if marks & {*PLUMBING, "recorded"}:
            marks.add("remove-input" if cell.outputs else "remove-cell")
        elif not marks & {"remove-input", "remove-cell"}:
            marks |= {"live", "hide-cell"} if "solution" in marks else {"live"}
        cell.metadata["tags"] = sorted(marks)
        for output in (output for output in cell.outputs if "data" in output):
            if "image/png" in output.data and "caption" in cell.metadata:
                _captioned(output, cell)
            if markup := output.data.get("text/html"):
                output.data["text/html"] = linked(markup, figures, "../_static/figures")
    return book
