"""What every reader shares: how to read, and what it has to report."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from tokenlaws.support.errors import InputError, check_choice, check_integer

T = TypeVar("T")
Row = tuple[str, str]
"""A document, and its value in the column ``by``. Either may be empty."""

ENDINGS = {
    ".txt": "txt",
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".json": "json",
    ".md": "md",
    ".markdown": "md",
    ".xlsx": "xlsx",
}
_SURROGATE = re.compile("[\ud800-\udfff]")
FORMATS = tuple(dict.fromkeys(ENDINGS.values()))


@dataclass
class Options:
    """The arguments of ``corpora.load`` that reach a reader, and what it reports.

    Attributes:
        most: The size limit.
        columns_read: The columns or expressions that gave text, in order.
        by_read: The name of the column that gave labels.
        sample: The first records of the latest file, in which to look for text if none is found.
    """

    most: int
    column: str | int | None = None
    unit: str = "line"
    encoding: str = "utf-8"
    format: str | None = None
    header: bool = True
    role: str | None = None
    sheet: str | None = None
    skip_rows: int = 0
    strip_html: bool = False
    clean: bool = False
    by: str | int | None = None
    columns_read: dict[str, None] = field(default_factory=dict)
    by_read: str | None = None
    sample: list[Any] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _tallies: dict[str, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.unit = self.unit or "line"
        check_choice("unit", self.unit, ("line", "paragraph", "file"))
        if self.format is not None:
            check_choice("format", self.format, FORMATS)
        for name, switch in (("header", self.header), ("strip_html", self.strip_html)):
            if not isinstance(switch, bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {switch!r}.")
        check_integer("skip_rows", self.skip_rows)
        for name, value in (("column", self.column), ("by", self.by)):
            if not isinstance(value, str | None):
                check_integer(f"{name}, if it is not a name,", value, 1)
        try:
            "".encode(self.encoding)
        except (LookupError, TypeError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Try encoding='cp1252'."
            ) from None

    @property
    def column_read(self) -> str | None:
        """The column or path that gave the text. Files that differ give theirs, with commas."""
        return ", ".join(self.columns_read) or None

    def skip(self, rows: Iterable[T]) -> Iterator[T]:
        """A file's rows, without the first ``skip_rows``."""
        rest = iter(rows)
        self.tally("row(s) passed over, as asked", sum(1 for _ in islice(rest, self.skip_rows)))
        return rest

    def mended(self, text: str) -> str:
        """The text with surrogate pairs joined, and U+FFFD for a half of one, as a cut leaves."""
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
            text, broken = _SURROGATE.subn("\ufffd", text)
            self.tally("broken character(s) replaced", broken)
        return text

    def note(self, remark: str) -> None:
        if remark not in self.notes:
            self.notes.append(remark)

    def tally(self, things: str, number: int = 1) -> None:
        """Add to a note that begins with a count, such as "3 line(s) passed over"."""
        if not number:
            return
        place, before = self._tallies.get(things, (len(self.notes), 0))
        self._tallies[things] = place, before + number
        self.notes[place : place + 1] = [f"{before + number:,} {things}"]
