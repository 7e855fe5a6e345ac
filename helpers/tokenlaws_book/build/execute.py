"""Turn a chapter's script into a notebook, and run it through papermill."""

import re
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
import yaml

from tokenlaws.support.errors import InputError
from tokenlaws_book import batch

FOLDED = {"install", "begin", "recorded", "solution"}
# Colab hides a subprocess's output, so pip's complaint has to go into the error.
_SET_UP = """\
# @title Install the package in Colab
import os
import subprocess
import sys

if "google.colab" in sys.modules:
    url = os.environ.get("TOKENLAWS_REPOSITORY", "ADDRESS")
    command = [sys.executable, "-m", "pip", "install", "-q", f"tokenlaws[lessons] @ git+{url}"]
    if (pip := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"The package did not install:\\n{pip.stderr}")
"""


def tags(cell: Any) -> set[str]:
    return set(cell.metadata.get("tags", ()))


def notebook(script: Path) -> Any:
    """The script as a notebook without outputs. Cell ids are fixed, so that copies compare.

    Colab and JupyterLab ignore the site's tags, so a folded cell gets their own marks too.
    """
    book = jupytext.read(script)
    book.metadata["jupytext"] = {
        "formats": "ipynb,py:percent",
        "cell_metadata_filter": "tags,caption,alt,-all",
    }
    for number, cell in enumerate(book.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code" and FOLDED & tags(cell):
            cell.metadata.update(cellView="form", jupyter={"source_hidden": True})
    return book


def addressed(script: Path) -> str:
    """The script's text, with the set-up cell for the repository that ``_config.yml`` names."""
    config = yaml.safe_load((script.parents[1] / "_config.yml").read_text(encoding="utf-8"))
    cell = _SET_UP.replace("ADDRESS", config["repository"]["url"])
    before = rf"(?ms)^{_SET_UP.splitlines()[0]}\n.*?(?=\n+# %%)"
    return re.sub(before, lambda _: cell.rstrip(), script.read_text(encoding="utf-8"))


def sync(script: Path) -> None:
    """Bring the set-up cell and the committed ``.ipynb`` into line with their sources."""
    script.write_text(addressed(script), encoding="utf-8")
    nbformat.write(notebook(script), script.with_suffix(".ipynb"))


def blank_solutions(script: Path) -> None:
    """Put an empty cell in place of each solution, in a script and in its notebook."""
    solution = r'(?ms)^# %% [^\n]*tags=\["solution"\].*?(?=\n+# %%|\Z)'
    text = re.sub(solution, "# %%\n# Your answer here.", script.read_text(encoding="utf-8"))
    script.write_text(text, encoding="utf-8")
    sync(script)


def run(script: Path, out: Path, parameters: dict[str, Any]) -> None:
    """Execute a chapter into ``out``, from the folder above ``notebooks/``."""
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        batch.execute(notebook(script), out.resolve(), parameters, cwd=script.parents[1])
    except papermill.PapermillExecutionError as error:
        reason = f"{error.ename}: {error.evalue}"
        raise InputError(f"{script.stem} failed. {reason}\nIts notebook is {out}.") from None
    except RuntimeError as error:  # the kernel died, or never started
        raise InputError(f"{script.stem} failed: {error}. It may be out of memory.") from None
