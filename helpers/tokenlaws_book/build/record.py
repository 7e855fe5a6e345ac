"""Run a chapter at full size, and store its tables as package data."""

from pathlib import Path
from typing import Any

from tokenlaws.support.errors import InputError
from tokenlaws_book import experiments, paths, records


def record(chapter: str, parameters: dict[str, Any]) -> None:
    """Record one chapter. If it has ``arms``, each gets a file, and its other arms stay."""
    run = experiments.run(chapter, **parameters | {"profile": "recorded"})
    folder = paths.chapter(chapter) / "recorded"
    if "arms" in run.about["parameters"]:
        kept = _store_arms(run, folder)
    else:
        records.write(run, folder / records.WHOLE)
        kept = {records.WHOLE}
    for path in folder.glob("*.json"):
        if path.name not in kept:
            path.unlink()


def _store_arms(run: records.Record, folder: Path) -> set[str]:
    """Write the arms that were run, and return the file names of all that the chapter has."""
    chapter = run.about["chapter"]
    tables = {name: table for name, table in run.tables.items() if len(table)}
    if bare := [name for name, table in tables.items() if "arm" not in table]:
        raise InputError(f"{chapter} has arms, so its table {bare[0]!r} needs an arm column.")
    made = {arm for table in tables.values() for arm in table.arm}
    arms = {*made, *experiments.settings(chapter, "recorded").arms, *run.about.get("parts", ())}
    files = set(map(records.file_name, arms))
    if len({name.lower() for name in files}) < len(arms):
        raise InputError(f"Two arms of {chapter} differ only in punctuation or case.")
    for arm in made:
        own = {name: rows[rows.arm == arm] for name, rows in tables.items() if arm in set(rows.arm)}
        records.write(records.Record(run.about, run.numbers, own), folder / records.file_name(arm))
    return files
