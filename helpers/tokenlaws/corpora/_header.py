"""Find a table's header among its first rows, beneath any titles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from tokenlaws.corpora._columns import is_identifier, matches
from tokenlaws.corpora._options import Options
from tokenlaws.support.errors import InputError

SEARCH_LINES = 30


@dataclass(frozen=True)
class Header:
    """A row that might be the header. It takes the lines from ``start`` up to ``end``."""

    names: list[str]
    separator: str
    start: int = 0
    end: int = 0
    fits_next_row: bool = True
    may_be_data: bool = False


def width(row: Sequence[str]) -> int:
    """The number of filled cells."""
    return sum(bool(cell.strip()) for cell in row)


def _could_follow(row: list[str], above: Sequence[list[str]]) -> bool:
    """Whether the rows above look like titles. If not, "review" or "text" here is only a value."""
    widest = max(map(width, above), default=0)
    alone = widest == 1 and [cell.strip().casefold() for cell in row] == ["text"]
    set_apart = widest < width(row) or not width(above[-1]) or alone
    return not widest or (set_apart and not any(cell.strip().isdigit() for cell in row))


def _heads_prose(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether sentences follow a cell such as "text". Were it a value, they would be short."""
    for place in matches(row, None):
        sizes = [len(cells[place].encode()) for cells in below if width(cells[place : place + 1])]
        if sizes and median(sizes) >= 20:
            return True
    return False


def _may_be_data(row: list[str], above: Sequence[list[str]]) -> bool:
    """Whether the rows above could as well be a header and documents, which would then be lost."""
    filled = [cells for cells in above if width(cells)]
    if len(filled) < 2 or any(width(cells) != width(row) for cells in filled):
        return False
    title = filled[0][0].strip()
    if title.startswith("#") or ":" in title:  # a comment, or "Exported: 1 May"
        return False
    if len(row) == 1 and row[0].strip().casefold() == "text" and all(" " in c[0] for c in filled):
        return False
    told_apart = not title.isidentifier() or any(is_identifier(cell) for cell in row if cell)
    return bool(width(above[-1])) or not told_apart


def candidates(rows: Sequence[list[str]], ends: Sequence[int], separator: str) -> Iterator[Header]:
    """The rows that could be a header. ``ends`` is the last line of each."""
    for i, row in enumerate(rows):
        if width(row) and _could_follow(row, rows[:i]):
            fits = len(next(filter(width, rows[i + 1 :]), row)) == len(row)
            doubt = _may_be_data(row, rows[:i]) and not _heads_prose(row, rows[i + 1 :])
            yield Header(row, separator, (0, *ends)[i], ends[i], fits, doubt)


def choose(rows: list[Header], options: Options) -> Header:
    """The first row that names a text column, unless it is a title such as "Review".

    Where no row names one, the widest is returned so that the error can quote it.
    """
    if not rows:
        raise InputError(f"there is no header in the first {SEARCH_LINES} lines.")
    rows = sorted(rows, key=lambda header: (header.start, -len(header.names)))
    wanted = None if str(options.column).isdigit() else options.column
    named = [header for header in rows if matches(header.names, wanted)]
    rivals = named[:1] + [header for header in named if header.fits_next_row]
    best = max(rivals or rows, key=lambda header: width(header.names))
    if rivals and best.may_be_data and wanted is None:
        raise InputError(
            f"it is unclear which column holds the text: the header could be line "
            f"{rows[0].start + 1} ({rows[0].names[0][:40]!r}) or line {best.start + 1} "
            f"({best.names[0][:40]!r}). Name the text column with column=...."
        )
    return best


def numbered(size: int, separator: str) -> Header:
    """What stands in for the header of a table that has none."""
    return Header([str(number + 1) for number in range(size)], separator)
