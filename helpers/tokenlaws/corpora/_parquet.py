"""Records from a Parquet file, of which only the columns that are needed are read."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from tokenlaws.corpora import _offers, _records
from tokenlaws.corpora._columns import NoText, find, matches
from tokenlaws.corpora._lines import LONG, too_long
from tokenlaws.corpora._options import Options, Row


def _textual(schema: pa.Schema) -> list[str]:
    """The columns of conversations; failing that, those of strings."""
    kinds = {column.name: str(column.type) for column in schema}
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    chats = [name for name, kind in kinds.items() if "role: " in kind or "from: " in kind]
    chats = [name for name in chats if "list<" in kinds[name][:20]]
    flat = [c.name for c in schema if "string" in kinds[c.name] and not pa.types.is_nested(c.type)]
    return chats or [name for name in flat if name not in index]


def _classes(schema: pa.Schema) -> _records.Classes:
    """The names of classes, which the ``datasets`` library keeps beside their numbers."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            name: list(map(str, about["names"]))
            for name, about in features.items()
            if isinstance(about, dict) and about.get("_type") == "ClassLabel"
        }
    return {}


def _needed(schema: pa.Schema, options: Options) -> list[str]:
    """The columns that the options may mean, or that an expression may read."""
    names, places = schema.names, set()
    if options.column is None:
        places = set(matches(names, None) or map(names.index, _textual(schema)))
    for wanted in (one for one in (options.column, options.by) if one is not None):
        places |= set(find(names, wanted))
        if _records.as_path(wanted, names):
            every = any(sign in str(wanted) for sign in "*@\\")
            places |= {i for i, name in enumerate(names) if every or name in str(wanted)}
    return [names[place] for place in sorted(places)]


def read(file: IO[bytes], options: Options) -> Iterator[Row]:
    """The rows of a Parquet file."""
    table = pq.ParquetFile(file)
    schema, about = table.schema_arrow, table.metadata
    groups = map(about.row_group, range(about.num_row_groups))
    longest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    if longest > options.most:
        raise too_long(options)
    size = min(2048, LONG // (longest + 1) + 1)

    def records(columns: list[str], size: int) -> Iterator[dict[str, Any]]:
        for batch in table.iter_batches(size, columns=columns):
            yield from batch.to_pylist()

    def sample(columns: list[str]) -> list[dict[str, Any]]:
        found = islice(records(columns, min(size, _records.LOOK_AHEAD)), options.skip_rows, None)
        return [dict.fromkeys(schema.names) | row for row in islice(found, _records.LOOK_AHEAD)]

    needed = _needed(schema, options)
    wordy = [column.name for column in schema if "string" in str(column.type)]
    named = bool(matches(schema.names, options.column))
    if not (head := sample(needed if named else list({*wordy, *needed}))):
        return
    picker = _records.Picker(head, options, _textual(schema), _classes(schema))
    try:
        picker.choose(head[0])
        where, empty = f"column {picker.name or options.column!r}", True
        for record in options.skip(records(needed, size)):
            rows = picker.rows(record, where)
            empty = empty and not any(text.strip() for text, _ in rows)
            yield from rows
        if empty:
            options.sample = sample(wordy)
    except NoText as error:
        raise error.advised(_offers.advice(sample(wordy))) from None
