"""Documents from records: JSON, Parquet and the Hub's rows, holding strings or conversations."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tokenlaws.corpora._columns import as_label, is_missing, label_column, matches, text_column
from tokenlaws.corpora._lines import LONG, Lines, too_long
from tokenlaws.corpora._options import Options, Row
from tokenlaws.support.errors import InputError

LOOK_AHEAD = 100
_ROLES = {"gpt": "assistant", "model": "assistant", "bot": "assistant", "human": "user"}


def _is_chat(value: object) -> bool:
    """Whether this is a list of turns, as OpenAI's and ShareGPT's files hold them."""
    return isinstance(value, list) and all(
        isinstance(turn, dict) and ("role" in turn or "from" in turn) for turn in value
    )


def _role(name: object) -> str:
    return _ROLES.get(str(name).casefold(), str(name).casefold())


def _is_one_chat(items: list[Any]) -> bool:
    """Whether a file's items are turns, and not records that happen to have a role or a sender."""
    roles = (_role(item.get("role") or item.get("from")) for item in items)
    return _is_chat(items) and "assistant" in roles


def _texts(value: Any, where: str, options: Options) -> list[str]:
    """A stored value as documents. Missing means empty; other types are not guessed at."""
    if isinstance(value, str) or is_missing(value):
        return [value if isinstance(value, str) else ""]
    if not _is_chat(value):
        raise InputError(
            f"{where} holds {type(value).__name__}, not text. Store it as a string, or name "
            "another column with column=...."
        )
    wanted, found = _role(options.role or "assistant"), []
    options.note(f"one document per {'' if wanted == 'all' else f'{wanted} '}turn")
    for turn in value:
        role, said = (
            _role(turn.get("role") or turn.get("from")),
            turn.get("content") or turn.get("value"),
        )
        if wanted not in (role, "all"):
            options.tally(f"{role[:20]} turn(s) passed over; role={role[:20]!r} reads them")
        elif isinstance(said, list):  # text beside pictures or tool calls
            parts = [part.get("text") if isinstance(part, dict) else part for part in said]
            found.append("\n".join(part for part in parts if isinstance(part, str)))
        else:
            found += _texts(said, where, options)
    return found if value else [""]


def _could_be_text(row: dict[str, Any]) -> list[str]:
    """A row's conversations; failing that its strings, but for codes beside nested data."""
    if chats := [name for name, value in row.items() if value and _is_chat(value)]:
        return chats
    nested = any(isinstance(value, list | dict) for value in row.values())
    return [
        name
        for name, value in row.items()
        if is_missing(value)
        or (isinstance(value, str) and not (nested and value.isascii() and " " not in value))
    ]


def _columns(rows: list[dict[str, Any]], options: Options) -> tuple[str, str | None]:
    """The text's name and the label's. The first row decides, unless its text is missing."""
    every = list({name.casefold(): name for row in rows for name in row}.values())
    names = list(rows[0]) if matches(list(rows[0]), options.column) else every
    name = names[text_column(names, options, _could_be_text(rows[0]))]
    by = label_column(every, options)
    return name, None if by is None else every[by]


def _field(row: dict[str, Any], name: str) -> Any:
    if name in row:
        return row[name]
    found = matches(list(row), name)
    return row[list(row)[found[0]]] if found else None


def documents(rows: Iterable[tuple[str, Any]], options: Options) -> Iterator[Row]:
    """The documents in objects, strings or conversations, each given with its place."""
    rest, name, by, beside = options.skip(rows), None, None, set()
    head = list(islice(rest, LOOK_AHEAD))
    for where, row in chain(head, rest):
        if not isinstance(row, dict):
            yield from ((text, "") for text in _texts(row, where, options))
            continue
        if name is None:
            first = [one for _, one in head if isinstance(one, dict) and one] or [row]
            try:
                name, by = _columns(first, options)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
            beside = {key for one in first if matches(list(one), name) for key in one}
        if name not in row and not matches(list(row), name):
            words = [key for key in set(row) - beside if " " in str(row[key])]
            if others := words or [list(row)[i] for i in matches(list(row), None)]:
                raise InputError(
                    f"{where} has {min(others)[:40]!r} where other rows have {name!r}. Give the "
                    "text one name."
                )
        label = as_label(_field(row, by)) if by else ""
        yield from ((text, label) for text in _texts(_field(row, name), where, options))


def _parsed(text: Lines) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text.apart(), start=1):
        try:
            yield f"line {number}", json.loads(line) if line.strip() else None
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"line {number} is not JSON ({error}). JSON Lines has one object on each line; "
                "format='json' reads an array."
            ) from None


def read_lines(text: Lines, options: Options) -> Iterator[Row]:
    """The rows of a JSON Lines file."""
    return documents(_parsed(text), options)


def _items(whole: Any) -> list[Any]:
    """The records of a JSON value: an array, an array under one key, or pandas' columns."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) and not _is_one_chat(whole) else [whole]
    nested = [value for value in whole.values() if isinstance(value, list | dict)]
    lists = [value for value in nested if value and isinstance(value, list)]
    named = [whole[list(whole)[i]] for i in matches(list(whole), None)]
    if any(map(_is_one_chat, lists)) or any(isinstance(value, str) for value in named):
        return [whole]
    if len(lists) == 1 and isinstance(lists[0][0], dict):
        return lists[0]
    if len(nested) == len(whole) and len({(type(value), len(value)) for value in nested}) == 1:
        table = pd.DataFrame(whole, dtype=object)
        by_id = not named and not lists and matches(list(table.index), None)
        return (table.T if by_id else table).to_dict("records")
    return [whole]


def read_json(text: Lines, options: Options) -> Iterator[Row]:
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
        return documents(((f"item {i}", row) for i, row in enumerate(_items(whole), 1)), options)
    return read_lines(text, options)


def read_parquet(file: IO[bytes], options: Options) -> Iterator[Row]:
    """The rows of a Parquet file."""
    table = pq.ParquetFile(file)
    schema, about = table.schema_arrow, table.metadata
    kinds = {column.name: str(column.type) for column in schema}
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    chats = [name for name, kind in kinds.items() if "role: " in kind or "from: " in kind]
    textual = [
        c.name for c in schema if "string" in kinds[c.name] and not pa.types.is_nested(c.type)
    ]
    textual = chats or [name for name in textual if name not in index]
    name = schema.names[text_column(schema.names, options, textual)]
    by = None if (place := label_column(schema.names, options)) is None else schema.names[place]
    groups = map(about.row_group, range(about.num_row_groups))
    longest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    if longest > options.most:
        raise too_long(options)
    size = min(2048, LONG // (longest + 1) + 1)
    batches = table.iter_batches(size, columns=list({name, by or name}))
    for row in options.skip(row for batch in batches for row in batch.to_pylist()):
        for text in _texts(row[name], f"column {name!r}", options):
            yield text, as_label(row[by]) if by else ""
