"""Counts from a frequency list or a frequency spectrum."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from tokenlaws.corpora import _readers, _workbook
from tokenlaws.corpora._columns import as_label
from tokenlaws.corpora._header import SEARCH_LINES
from tokenlaws.corpora._lines import Lines, named_errors, stored
from tokenlaws.corpora._options import Options
from tokenlaws.support.errors import InputError

MAX_TYPES = 100_000_000
_COUNTS = ("count", "counts", "frequency", "freq", "f", "n", "m", "occurrences")
_WORDS = ("word", "words", "type", "token", "term", "lemma", "form")
_CLASS_SIZES = ("vm", "v_m", "types")
# Thousands may be set apart by commas or spaces. A point never does so: 1.234 is refused.
_WHOLE = re.compile(r"\+?(\d{1,15}|\d{1,3}(?:[, \u00a0\u202f']\d{3}){1,4})(\.00?)?")
_EXPONENT = re.compile(r"\d(\.\d+)?[eE]\+(0?\d|1[0-4])")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?%?|")
_QUOTED_CELL = re.compile(r'(?:^|\s)"[^"]+"(?:\s|$)')
_JUDGED = 1000  # the rows by which the layout is judged
_TOTAL = re.compile(r"(grand )?(total|sum)s?:?|", re.IGNORECASE)


def _whole(cell: str) -> int | None:
    if cell.isdecimal() and len(cell) < 16:
        return int(cell)
    if _EXPONENT.fullmatch(cell):  # as R writes 1e+05
        return int(value) if (value := float(cell)).is_integer() else None
    found = _WHOLE.fullmatch(cell)
    return int(re.sub(r"\D", "", found[1])) if found else None


def _rows(path: Path, options: Options) -> Iterable[list[str]]:
    kind, text = _readers.file_format(path), Lines(path, options)
    if kind in ("xlsx", "parquet"):
        with stored(path) as file:
            if kind == "xlsx":
                return list(_workbook.cells(file, options))
            table = pd.read_parquet(file)
        table = table.reset_index(drop=not any(table.index.names))
        values = table.astype(object).where(table.notna(), None).itertuples(False, None)
        return chain([list(map(str, table))], (list(map(as_label, row)) for row in values))
    if kind == "json":
        try:
            pairs = json.loads(text.whole()).items()
        except (ValueError, AttributeError, RecursionError) as error:
            if isinstance(error, UnicodeError):
                raise
            raise InputError('counts in JSON are one object, such as {"the": 12}.') from None
        return chain([["word", "count"]], ([options.mended(w), str(n)] for w, n in pairs))
    head = list(filter(str.strip, islice(text, SEARCH_LINES)))
    for separator in "\t;|,":
        if 2 * sum(separator in line for line in head) > len(head):
            # Between tabs, a lone quotation mark is a word. R and Excel quote whole cells.
            whole_cells = separator != "\t" or not any(line.count('"') % 2 for line in text.apart())
            return csv.reader(text, delimiter=separator, quotechar=whole_cells and '"' or None)
    if 2 * sum(bool(_QUOTED_CELL.search(line)) for line in head) > len(head):  # R's write.table
        lines = (line.strip().replace('\\"', '""') for line in text)
        return csv.reader(lines, delimiter=" ", skipinitialspace=True)
    return map(str.split, text.apart())


def _with_row_names(names: list[str], below: list[list[str]]) -> list[str]:
    """The header, with the cell that R leaves out above its row names."""
    longer = [row for row in below if len(row) == len(names) + 1 and row[-1]]
    # In "of the 12", the extra cell is a second word.
    named = all(_whole(row[0]) is not None or _whole(row[1]) is not None for row in longer)
    return ["", *names] if below and len(longer) == len(below) and named else names


def _numeric(body: list[list[str]]) -> tuple[list[int], int]:
    """The columns that mostly hold whole numbers, and the first that holds words (-1 if none)."""
    columns = list(zip(*body, strict=False))
    numeric = [
        i
        for i, cells in enumerate(columns)
        if 2 * sum(_whole(c) is not None for c in cells) > len(body)
    ]
    wordy = (i for i, cells in enumerate(columns) if not all(map(_NUMBER.fullmatch, cells)))
    return numeric, next((i for i in wordy if i not in numeric), -1)


def _named(names: list[str], choices: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in choices if name in names), None)


def _layout(rows: list[list[str]], options: Options, spectrum: bool | None) -> tuple[int, ...]:
    """The first row of data, and the columns of counts, words and class sizes (-1 if none)."""
    wanted = _COUNTS if options.column is None else (str(options.column).casefold(),)
    for start, row in enumerate(rows[:SEARCH_LINES]):
        names = [cell.casefold() for cell in row]
        if any(_whole(cell) is not None for cell in row):
            break
        below = list(filter(any, rows[start + 1 :]))
        names = _with_row_names(names, below)
        if (counts := _named(names, wanted)) is not None:
            words, sizes = _named(names, _WORDS), _named(names, _CLASS_SIZES)
            if sizes is not None and words is None and spectrum is not False:
                return start + 1, counts, -1, sizes
            if not spectrum:
                other = _numeric(below)[1]
                if other in (-1, counts):  # words that are all numbers, unless they are R's rows
                    ranks = [row[0] for row in below] == [str(n + 1) for n in range(len(below))]
                    rows_only = "rank" in names or (ranks and not names[0])
                    other = 1 - counts if len(names) == 2 and not rows_only else -1
                return start + 1, counts, other if words is None else words, -1
    body = list(filter(any, rows[start:]))
    numeric, words = _numeric(body)
    if len(numeric) == 2 and words == 1 and len(body[0]) == len(rows[max(start - 1, 0)]) + 1:
        numeric = numeric[1:]  # R's row names, under a header that names no usual column
    if spectrum and len(numeric) == 2:
        return start, numeric[0], -1, numeric[1]
    if str(options.column) in [str(i + 1) for i in numeric]:
        return start, int(str(options.column)) - 1, words, -1
    if len(numeric) == 1 and not spectrum and options.column is None:
        return start, numeric[0], words, -1
    raise InputError(
        "it is unclear which column holds whole counts. Give it with column=..., or give "
        "spectrum=True if each row is a count and the number of words that have it."
    )


def _body(
    rows: Iterable[list[str]], start: int, counts: int, words: int, sizes: int
) -> tuple[list[int], list[str], list[int]]:
    """The columns of counts, words and class sizes."""
    found, spelt, types, size = [], [], [], 0
    for line, row in enumerate(islice(rows, start, None), start + 1):
        if not any(row):
            continue
        size = size or len(row)
        count = _whole(row[counts]) if len(row) > max(counts, words, sizes) else None
        many = 1 if sizes < 0 or count is None else _whole(row[sizes])
        if count is None or many is None or any(row[size:]):
            raise InputError(
                f"line {line} ({' '.join(row)[:40]!r}) does not have a whole count where the "
                "others do. Correct or remove it."
            )
        found.append(count)
        if sizes >= 0:
            types.append(many)
        elif words >= 0:
            spelt.append(unicodedata.normalize("NFC", row[words]))
    return found, spelt, types


def _by_word(found: list[int], spelt: list[str], options: Options) -> pd.Series:
    if len(spelt) > 2 and _TOTAL.fullmatch(spelt[-1]) and 2 * found[-1] == sum(found):
        options.note("a row of totals passed over")
        found, spelt = found[:-1], spelt[:-1]
    counts = pd.Series(np.array(found, np.int64), pd.Index(spelt, name="word"), name="count")
    repeated = int(counts.index.duplicated().sum())
    options.tally("repeated word(s) added up", repeated)
    return counts.groupby(level=0, sort=False).sum() if repeated else counts


def read(path: Path, options: Options, spectrum: bool | None) -> pd.Series:
    """Counts, largest first: by word if the file has words."""
    with named_errors(path, options):
        try:
            rows = (list(map(str.strip, row)) for row in _rows(path, options))
            if not any(map(any, head := list(islice(rows, _JUDGED)))):
                raise InputError("it is empty.")
            start, counts, words, sizes = _layout(head, options, spectrum)
            values, spelt, types = _body(chain(head, rows), start, counts, words, sizes)
        except csv.Error as error:
            raise InputError(f"it is not a table of counts ({error}).") from None
        if sum(types) > MAX_TYPES:
            raise InputError(f"the spectrum has more than {MAX_TYPES:,} types.")
        if any(spelt):
            found = _by_word(values, spelt, options)
        else:
            found = pd.Series(np.repeat(np.array(values, np.int64), types or 1), name="count")
        if not found.any():
            raise InputError("it holds no counts above 0.")
    options.note("read as a frequency spectrum" if sizes >= 0 else "read as a frequency list")
    if sizes < 0 and not any(spelt):
        options.note("no column of words was found, so the types are numbered")
    options.tally("line(s) of titles passed over", max(sum(map(any, head[:start])) - 1, 0))
    return found[found > 0].sort_values(ascending=False, kind="stable", ignore_index=not any(spelt))
