"""The one way to check a stored file.

A file states its format and the SHA-256 of its contents. A reader parses it inside ``reading``, and
hands what it found to ``verify``. So whatever is wrong with any kind of file, the user gets the
same ``InputError``, which names it. Format 1 had no checksum, so its files are only parsed.

A result that fits a table needs only ``cached``::

    def make() -> pa.Table:
        return stored.seal(pa.table({"nats": nats}), {"seconds": seconds})

    table = stored.cached(cache.folder("losses") / f"{cache.key(inputs)}.parquet", make)
    table["nats"].to_pylist(), stored.about(table)["seconds"]

An older file in plain JSON is opened with ``with stored.reading(path): json.loads(...)``.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.parquet as pq

from tokenlaws.support import cache
from tokenlaws.support.errors import InputError

FORMAT = 2


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Report a failure to parse ``path`` as damage. ``errors`` are those of its own parser."""
    errors += (ValueError, KeyError, TypeError, EOFError)
    try:
        yield
    except InputError:
        raise
    except errors as error:
        why = " ".join(str(error).split())
        raise InputError(
            f"{path} is damaged ({why}). Delete it, and the same call makes it again."
        ) from None


def digest(contents: Iterable[Any]) -> str:
    """The SHA-256 of some pieces of bytes, end to end."""
    total = hashlib.sha256()
    for piece in contents:
        total.update(piece)
    return total.hexdigest()


def check_format(path: Path, version: int) -> None:
    """Refuse a format that this release does not know."""
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer tokenlaws. Upgrade to read it.")


def verify(path: Path, version: int, checksum: str | None, contents: Iterable[Any]) -> None:
    """Refuse a newer format, or ``contents`` that have changed."""
    with reading(path):
        check_format(path, version)
        if (version, checksum) != (1, None) and checksum != digest(contents):
            raise ValueError("it does not match its checksum")


def seal(table: pa.Table, facts: dict[str, Any]) -> pa.Table:
    """The table, with the format, some JSON ``facts`` and a checksum of all three as metadata."""
    text = json.dumps({"format": FORMAT, **facts})
    checksum = digest(_contents(table, text))
    return table.replace_schema_metadata({"tokenlaws": text, "sha256": checksum})


def _contents(table: pa.Table, facts: str) -> Iterator[bytes]:
    yield json.dumps([facts, table.to_pydict()]).encode()


def about(table: pa.Table) -> dict[str, Any]:
    """The ``format`` of a sealed table, and its facts."""
    return json.loads(table.schema.metadata[b"tokenlaws"])


def write(table: pa.Table, path: Path) -> None:
    """Store a sealed table as Parquet, atomically, for its owner alone to read."""
    with cache.writing(path), cache.atomic(path) as draft:
        pq.write_table(table, draft, compression="zstd")
        draft.chmod(0o600)


def read(path: Path) -> pa.Table:
    """A stored table. Raises ``InputError`` if it is damaged."""
    data = Path(path).read_bytes()
    with reading(path, OSError, pa.ArrowException):
        table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        table.validate(full=True)
        notes = dict(table.schema.metadata)
        checksum = notes[b"sha256"].decode() if b"sha256" in notes else None
        verify(
            path, about(table)["format"], checksum, _contents(table, notes[b"tokenlaws"].decode())
        )
    return table


def cached(path: Path, make: Callable[[], pa.Table]) -> pa.Table:
    """The table at ``path``. If there is none, one process calls ``make`` while others wait."""
    cache.sweep(path.parent)
    if not path.exists():  # a finished table needs no lock, so its cache may be read-only
        with cache.writing(path), filelock.FileLock(path.with_suffix(".lock")):
            if not path.exists():
                write(make(), path)
    return read(path)
