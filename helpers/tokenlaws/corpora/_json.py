"""Records from JSON and JSON Lines files."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pandas as pd

from tokenlaws.corpora import _records
from tokenlaws.corpora._columns import matches
from tokenlaws.corpora._lines import Lines
from tokenlaws.corpora._options import Options, Row
from tokenlaws.corpora._values import is_one_chat
from tokenlaws.support.errors import InputError


def _parsed(text: Lines) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.apart(), start=1):
        try:
            skipped = number <= text.options.skip_rows
            yield f"line {number}", json.loads(line) if line.strip() and not skipped else None
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"line {number} is not JSON ({error}). JSON Lines has one object on each line; "
                "format='json' reads an array."
            ) from None


def read_lines(text: Lines, options: Options) -> Iterator[Row]:
    """The rows of a JSON Lines file."""
    return _records.documents(_parsed(text), options)


def _items(whole: Any) -> list[Any]:
    """The records of a JSON value: an array, an array under one key, or pandas' columns."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) and not is_one_chat(whole) else [whole]
    nested = [value for value in whole.values() if isinstance(value, list | dict)]
    lists = [value for value in nested if value and isinstance(value, list)]
    named = [whole[list(whole)[i]] for i in matches(list(whole), None)]
    if any(map(is_one_chat, lists)) or any(isinstance(value, str) for value in named):
        return [whole]
    if len(lists) == 1 and isinstance(lists[0][0], dict):
        return lists[0]
    if len(nested) == len(whole) and len({(type(value), len(value)) for value in nested}) == 1:
        table = pd.DataFrame(whole, dtype=object)
        by_id = not named and not lists and matches(list(table.index), None)
        return (table.T if by_id else table).to_dict("records")
    return [whole]


def _for_column(whole: Any, options: Options) -> list[Any]:
    """The records; or the whole value as one, for an expression that starts at the file's top."""
    items = _items(whole)
    names = {
        name for item in items[: _records.LOOK_AHEAD] if isinstance(item, dict) for name in item
    }
    path = _records.as_path(options.column, list(names))
    for records in (items, [whole]) if path else ():
        with suppress(InputError):  # if both fail, reading the items says why
            if path and path.finds_text(records):
                return records
    return items


def read(text: Lines, options: Options) -> Iterator[Row]:
    """The rows of a ``.json`` file, which may hold one value or one a line."""
    first = list(islice(filter(str.strip, text.apart()), 2))
    try:
        json.loads(first[0] if len(first) == 2 else "")
    except (ValueError, RecursionError):
        try:
            whole = json.loads(text.whole() if first else "null")
        except UnicodeError:
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not JSON ({error}).") from None
        items = enumerate(_for_column(whole, options), 1)
        return _records.documents(((f"item {i}", row) for i, row in items), options)
    return read_lines(text, options)
