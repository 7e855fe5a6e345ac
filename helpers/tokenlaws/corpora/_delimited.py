"""Documents from CSV, TSV and Excel files, as spreadsheets and scripts really write them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

from tokenlaws.corpora import _header, _workbook
from tokenlaws.corpora._columns import label_column, text_column
from tokenlaws.corpora._header import SEARCH_LINES, Header, width
from tokenlaws.corpora._lines import Lines
from tokenlaws.corpora._options import Options, Row
from tokenlaws.support.errors import InputError

SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a separator that never occurs, so that commas are text
_QUOTED = re.compile('"(?:[^"]|"")*+"')


def _find_header(head: list[str], options: Options) -> Header:
    found: list[Header] = []
    for separator in SEPARATORS:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
        found += _header.candidates(rows, ends, separator)
    return _header.choose(found, options)


def _no_header(head: list[str]) -> Header:
    """Split on tabs if the first row has one; else on what gives most rows its number of cells."""
    first = next(filter(str.strip, head), "")
    if "\t" in first:
        return _header.numbered(first.count("\t") + 1, "\t")
    scores = {}
    for separator in SEPARATORS:
        sizes = [len(row) for row in csv.reader(head, delimiter=separator) if width(row)] or [1]
        scores[separator] = (sizes[0] > 1) * sizes.count(sizes[0]), sizes[0]
    best = max(scores, key=scores.__getitem__)
    return _header.numbered(scores[best][1], best)


def _is_unquoted(lines: Iterable[str], tabs: int) -> bool:
    """Whether these are whole rows of plain TSV, in which a quotation mark is only a character."""
    stray = False
    for line in filter(str.strip, lines):
        if line.count("\t") != tabs:
            return False
        cells = () if stray else line.rstrip("\n").split("\t")
        stray |= any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
    return stray


def _quoting(text: Lines, header: Header) -> str | None:
    """The quotation mark of a tab-separated file, or None, judged on all of it."""
    tabs = len(header.names) - 1
    if _is_unquoted(islice(text.apart(), header.end, None), tabs):
        return None
    if _is_unquoted(
        islice(text.apart(), header.end, SEARCH_LINES), tabs
    ):  # but some later row is ragged
        try:
            for _ in csv.reader(islice(text, header.end, None), delimiter="\t", strict=True):
                text.held = 0
        except csv.Error:
            return None
    return '"'


def _tabbed(lines: Iterator[str], text: Lines, header: Header) -> Iterator[list[str]]:
    for line in lines:
        if '"' in line:  # until here, both ways of reading agree
            mark = _quoting(text, header)
            yield from csv.reader(chain([line], lines), delimiter="\t", quotechar=mark, strict=True)
        else:
            yield line.rstrip("\n").split("\t")


def _swallows_rows(cell: str, header: Header) -> bool:
    """Whether the lines of a quoted cell look like the rows that follow a stray quotation mark."""
    if "\n" not in cell or len(header.names) == 1 or not header.separator:
        return False
    if header.separator == "\t":
        return "\t" in cell
    return all(header.separator in line for line in cell.split("\n")[1:] if line) and (
        header.separator in cell
    )


def _documents(rows: Iterable[list[str]], header: Header, options: Options) -> Iterator[Row]:
    names = header.names
    column = text_column(names, options, names if not options.header else ())
    by = label_column(names, options)
    for row in options.skip(rows):
        if not width(row):
            yield "", ""
        elif len(row) <= column or width(row[len(names) :]):
            first = "header" if options.header else "first row"
            raise csv.Error(f"{len(row)} field(s) where the {first} has {len(names)}")
        elif row == names and len(names) > 1 and options.header:
            options.tally("repeated header row(s) passed over")
        else:
            if len(row) < len(names):
                options.tally("row(s) shorter than the header: is a line break unquoted?")
            if _swallows_rows(row[column], header):
                kind = "tabs" if header.separator == "\t" else "separators"
                options.tally(f"row(s) with {kind} and line breaks: is a quotation mark stray?")
            yield row[column], "" if by is None or by >= len(row) else row[by].strip()


def read(text: Lines, options: Options) -> Iterator[Row]:
    """The rows of a CSV or TSV file."""
    csv.field_size_limit(2**31 - 1)  # the default refuses a document of 128 KB
    head = list(islice(text.apart(), SEARCH_LINES))
    if len(head) < SEARCH_LINES and not "".join(head).strip():
        return
    header = _find_header(head, options) if options.header else _no_header(head)
    separator, gaps = header.separator, len(header.names) - 1
    titles = [line for line in head[: header.start] if line.strip(SEPARATORS + ' "\n')]
    options.tally("line(s) above the header passed over", len(titles))
    number = 0

    def body() -> Iterator[str]:
        nonlocal number
        for number, line in enumerate(text, start=1):
            if number > header.end:
                yield line

    rows: Iterator[list[str]]
    if separator == "\t" and gaps:
        rows = _tabbed(body(), text, header)
    else:
        padded = options.header and head[header.start].count(separator + " ") == gaps > 0
        delimiter = separator if gaps else _ONE_COLUMN
        rows = csv.reader(body(), delimiter=delimiter, strict=True, skipinitialspace=padded)
    try:
        yield from _documents(rows, header, options)
    except csv.Error as error:
        problem = str(error).replace(f"'{_ONE_COLUMN}'", "end of line")
        raise InputError(
            f"line {number}: {problem}. Put text that holds a separator, a line break or a "
            "quotation mark in double quotes, and double the marks inside it."
        ) from None


def read_workbook(file: IO[bytes], options: Options) -> Iterator[Row]:
    """The rows of an Excel sheet. The text may be on another, so an error names the others."""
    before = len(options.notes)
    try:
        yield from _sheet(_workbook.cells(file, options), options)
    except InputError as error:
        sheets = [f" This is {note}." for note in options.notes[before:] if "sheet=" in note]
        raise InputError(f"{error}{''.join(sheets)}") from None


def _sheet(rows: Iterator[list[str]], options: Options) -> Iterator[Row]:
    head = list(islice(rows, SEARCH_LINES))
    if len(head) < SEARCH_LINES and not any(map(width, head)):
        return
    size = max((i + 1 for row in head for i, cell in enumerate(row) if cell), default=0)
    header = _header.numbered(size, "")
    if options.header:
        trimmed = [row[:size] for row in head]
        found = _header.candidates(trimmed, range(1, len(head) + 1), "")
        header = _header.choose(list(found), options)
    options.tally("line(s) above the header passed over", sum(map(any, head[: header.start])))
    size = len(header.names)
    body = ((row + [""] * size)[:size] for row in chain(head[header.end :], rows))
    yield from _documents(body, header, options)
