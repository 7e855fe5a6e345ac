"""Documents from records, whether they come from JSON, Parquet or the Hub."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from tokenlaws.corpora import _offers, _paths, _values
from tokenlaws.corpora._columns import (
    NoText,
    as_label,
    find,
    is_missing,
    label_column,
    matches,
    text_column,
)
from tokenlaws.corpora._options import Options, Row
from tokenlaws.support.errors import InputError

LOOK_AHEAD = 100
Classes = Mapping[str, Sequence[str]]
"""For each column that stores a class as its number, the classes' names."""


def _could_be_text(row: dict[str, Any]) -> list[str]:
    """A row's conversations; failing that its strings, but for codes beside nested data."""
    if chats := [name for name, value in row.items() if value and _values.is_chat(value)]:
        return chats
    nested = any(isinstance(value, list | dict) for value in row.values())
    return [
        name
        for name, value in row.items()
        if is_missing(value)
        or (isinstance(value, str) and not (nested and value.isascii() and " " not in value))
    ]


def _field(row: dict[str, Any], name: str) -> Any:
    if name in row:
        return row[name]
    found = matches(list(row), name)
    return row[list(row)[found[0]]] if found else None


def as_path(wanted: str | int | None, names: Sequence[str]) -> _paths.Path | None:
    """What was asked for as an expression, if it is one. A real column's name wins."""
    return _paths.Path(str(wanted)) if _paths.is_path(wanted) and not find(names, wanted) else None


class Picker:
    """Takes the documents and their labels from records, by what the first records look like.

    Args:
        sample: The first records.
        options: Its ``column`` and ``by`` may each be a name, a number or an expression.
        textual: The columns that could hold text, where a schema says so.
        classes: The names of numbered classes.
    """

    def __init__(
        self,
        sample: list[Any],
        options: Options,
        textual: Sequence[str] | None = None,
        classes: Classes | None = None,
    ) -> None:
        self.sample, self.options, self._textual = sample, options, textual
        self._objects = [one for one in sample if isinstance(one, dict) and one]
        spellings = {name.casefold(): name for one in self._objects for name in one}
        self._names = list(spellings.values() if textual is None else self._objects[0])
        self.path, self.by_path = (as_path(c, self._names) for c in (options.column, options.by))
        self.name: str | None = None
        self.by: str | None = None
        self._beside: set[str] = set()
        self._shared = None
        if self.path and self.by_path:
            self._shared = _paths.shared(self.path.expression, self.by_path.expression)
        if self._objects and not self.by_path:
            place = label_column(self._names, options)
            self.by = None if place is None else self._names[place]
        self._classes = dict(enumerate((classes or {}).get(self.by or "", ())))

    def choose(self, row: Any) -> None:
        """Settle where the text is. The first object decides, unless its text is missing."""
        options, objects = self.options, self._objects or [row]
        if self.path:
            options.columns_read[self.path.expression] = None
            # What a filter asks for may be rare, so only the end can show that there is none.
            if "[?" not in self.path.expression and not self.path.finds_text(self.sample):
                raise NoText(f"the path {self.path.expression!r} leads to no text.")
            return
        first = list(objects[0])
        names = first if matches(first, options.column) else self._names or first
        textual = _could_be_text(objects[0]) if self._textual is None else self._textual
        self.name = name = names[text_column(names, options, textual)]
        guessed = options.column is None and not matches(names, None)
        if guessed and _offers.outweighed(name, objects):
            raise NoText("it is unclear which column holds the text.")
        self._beside = {key for one in objects if matches(list(one), name) for key in one}

    def rows(self, record: Any, where: str) -> list[Row]:
        """A record's documents, or one empty row."""
        if self._shared:
            items, text, by = self._shared
            found = [
                (doc, by.label(item))
                for item in items.items(record)
                for doc in text.texts(item, where, self.options)
            ]
            return found or [("", "")]
        if self.path:
            docs = self.path.texts(record, where, self.options) or [""]
        else:
            value = self._named(record, where) if isinstance(record, dict) else record
            docs = _values.texts(value, where, self.options)
        label = self._label(record)
        return [(doc, label) for doc in docs]

    def _named(self, row: dict[str, Any], where: str) -> Any:
        if self.name is None:
            self.choose(row)
        name = str(self.name)
        if name not in row and not matches(list(row), name):
            words = [key for key in set(row) - self._beside if " " in str(row[key])]
            if others := words or [list(row)[i] for i in matches(list(row), None)]:
                raise InputError(
                    f"{where} has {min(others)[:40]!r} where other rows have {name!r}. Give the "
                    "text one name."
                )
        return _field(row, name)

    def _label(self, record: Any) -> str:
        if self.by_path:
            return self.by_path.label(record)
        if self.by is None or not isinstance(record, dict):
            return ""
        value = _field(record, self.by)
        if self._classes and not isinstance(value, list):
            return self._classes.get(value, "")  # -1 stands for no label
        return as_label(value)


def picked(rows: Iterable[tuple[str, Any]], picker: Picker) -> Iterator[Row]:
    """The documents in records, each given with its place. A failure says where text is."""
    record, seen = None, False
    try:
        for where, record in rows:
            if picker.path and not seen and record is not None:
                seen = True
                picker.choose(record)
            yield from picker.rows(record, where)
    except NoText as error:
        raise error.advised(_offers.advice([*picker.sample, record])) from None


def documents(
    rows: Iterable[tuple[str, Any]], options: Options, classes: Classes | None = None
) -> Iterator[Row]:
    """The documents in objects, strings or conversations, each given with its place."""
    rest = options.skip(rows)
    head = list(islice(rest, LOOK_AHEAD))
    options.sample = [record for _, record in head if record]
    yield from picked(chain(head, rest), Picker(options.sample, options, classes=classes))
