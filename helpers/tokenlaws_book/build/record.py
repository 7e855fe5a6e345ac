"""Run a chapter at full size, and store its tables as package data."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from tokenlaws.support.errors import InputError
from tokenlaws_book import paths, profiles, records
from tokenlaws_book.build import execute


def _file_name(arm: str) -> str:
    return "".join(c if c.isalnum() else "_" for c in arm) + ".json"


def record(script: Path, parameters: dict[str, Any]) -> None:
    """Record one chapter. If it has ``arms``, each gets a file, and its other arms stay."""
    out = Path(tempfile.mkdtemp(prefix="tokenlaws-")) / f"{script.stem}.ipynb"
    lesson = any("experiment" in execute.tags(cell) for cell in execute.notebook(script).cells)

    def needed(tags: set[str]) -> object:
        """In a released notebook, or a reader's own, the experiment is spread over the cells."""
        return tags & execute.PLUMBING if lesson else not tags & {"recorded", "solution"}

    execute.run(script, out, {**parameters, "profile": "recorded"}, needed)
    run, folder = records.read(out), paths.RECORDED / script.stem
    if "arms" in run.about["parameters"]:
        _store_arms(run, folder, script)
        folder.with_suffix(".json").unlink(missing_ok=True)
    else:
        records.write(run, folder.with_suffix(".json"))
        shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(out.parent)  # kept after a failure, since the error names it


def _store_arms(run: records.Record, folder: Path, script: Path) -> None:
    """Write the arms that were run, and delete those that the chapter does not have."""
    tables = {name: table for name, table in run.tables.items() if len(table)}
    if bare := [name for name, table in tables.items() if "arm" not in table]:
        raise InputError(f"{script.stem} has arms, so its table {bare[0]!r} needs an arm column.")
    known = profiles.read(paths.profile(script.parents[1], script.stem))
    made = {arm for table in tables.values() for arm in table.arm}
    arms = {*made, *(known["quick"] | known["recorded"])["arms"], *run.about.get("parts", ())}
    files = set(map(_file_name, arms))
    if len({name.lower() for name in files}) < len(arms):
        raise InputError(f"Two arms of {script.stem} differ only in punctuation or case.")
    for arm in made:
        own = {name: table[table.arm == arm] for name, table in tables.items()}
        part = records.Record(
            run.about, run.numbers, {name: t for name, t in own.items() if len(t)}
        )
        records.write(part, folder / _file_name(arm))
    for path in folder.glob("*.json"):
        if path.name not in files:
            path.unlink(missing_ok=True)
