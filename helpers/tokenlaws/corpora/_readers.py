"""Choose a file's reader, and read the formats that hold prose: plain text and Markdown.

Each reader yields every row, empty ones included, so that the caller can count them. Whatever else
a reader passes over or decides, it says in ``notes``.
"""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from tokenlaws.corpora import _delimited, _json, _parquet
from tokenlaws.corpora._lines import COMPRESSION, Lines, named_errors, stored
from tokenlaws.corpora._options import ENDINGS, FORMATS, Options, Row
from tokenlaws.support.errors import InputError
from tokenlaws.support.flags import verbatim

_COUNTED = re.compile(r"\s*(?:\S+[\s,;]+(\d+)|(\d+)(?:[\s,;]+\S+)?)\s*")
_PACKED_PARQUET = re.compile(r"\.parquet\.(gzip|snappy|zstd|br|lz4)$", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n---\n", re.DOTALL)


def file_format(path: Path) -> str | None:
    """The format that the file's ending names, beneath any compression; None if unknown."""
    if path.suffix.lower() in COMPRESSION or _PACKED_PARQUET.search(path.name):
        path = path.with_suffix("")
    return ENDINGS.get(path.suffix.lower())


def read(path: Path, options: Options) -> Iterator[Row]:
    """The rows of one file. Any failure is an ``InputError`` that names the file."""
    kind = options.format or file_format(path)
    with named_errors(path, options):
        if kind is None:
            raise InputError(
                "unknown kind of file. State it with format='txt', or as one of "
                f"{', '.join(FORMATS[1:])}."
            )
        if kind in _BINARY:
            with stored(path) as file:
                if kind == "parquet" and not file.seekable():
                    raise InputError("Parquet cannot be read inside .zst. Decompress it first.")
                yield from _BINARY[kind](file, options)
            return
        text = Lines(path, options)
        for row in _TEXTUAL[kind](text, options):
            text.held = 0
            yield row


def _has_no_columns(options: Options) -> None:
    if options.by is not None:
        raise InputError(f"by={options.by!r} needs a table, and this is plain text.")
    if options.column is not None:
        options.note("plain text has no columns, so all of it was read")


def _looks_counted(lines: list[str]) -> bool:
    """Whether each line is a count, with at most a word. Numbers that only rise are an index."""
    found = [_COUNTED.fullmatch(line) for line in lines]
    counts = [int(match[match.lastindex or 0]) for match in found if match]
    return len(counts) == len(lines) >= 10 and counts != sorted(set(counts))


def _whole(text: Lines, options: Options) -> str:
    return "".join(options.skip(io.StringIO(text.whole()))) if options.skip_rows else text.whole()


def _plain(text: Lines, options: Options) -> Iterator[Row]:
    _has_no_columns(options)
    if _looks_counted([line[:200] for line in islice(text.apart(), 1, 30) if line.strip()]):
        remark = "looks like a frequency list, but was read as text. Read it with corpora.counts"
        warnings.warn(f"{verbatim(text.path.name)} {remark}.", stacklevel=2)
        options.note(f"it {remark}")
    if options.unit == "file":
        yield _whole(text, options), ""
    elif options.unit == "line":
        yield from ((line.removesuffix("\n"), "") for line in options.skip(text))
    else:
        for filled, block in groupby(map(str.strip, options.skip(text)), key=bool):
            if filled:
                paragraph = io.StringIO()  # a list of short lines would take many times their size
                paragraph.writelines(f"{line} " for line in block)
                yield paragraph.getvalue()[:-1], ""
    options.note(f"one document per {options.unit}")


def _markdown(text: Lines, options: Options) -> Iterator[Row]:
    """The prose: paragraphs, list items and table cells, without their markup."""
    from markdown_it import MarkdownIt

    _has_no_columns(options)
    source, found, opened = _whole(text, options), [], ""
    if front := _FRONT_MATTER.match(source):
        options.tally("block(s) of front matter passed over")
        source = source[front.end() :]
    for block in MarkdownIt().enable(["table", "strikethrough"]).parse(source):
        if block.type == "inline" and opened == "heading_open":
            options.tally("heading(s) passed over")
        elif block.type == "inline":
            parts = [part for part in block.children or [] if part.type != "html_inline"]
            found.append("".join(" " if "break" in p.type else p.content for p in parts))
        elif block.type in ("fence", "code_block", "html_block"):
            options.tally("block(s) of code or HTML passed over")
        opened = block.type
    whole = options.unit == "file"
    yield from ((doc, "") for doc in (["\n\n".join(found)] if whole else found))
    options.note(f"one document per {'file' if whole else 'paragraph'}")


_BINARY = {"parquet": _parquet.read, "xlsx": _delimited.read_workbook}
_TEXTUAL = {
    "txt": _plain,
    "md": _markdown,
    "csv": _delimited.read,
    "tsv": _delimited.read,
    "json": _json.read,
    "jsonl": _json.read_lines,
}
