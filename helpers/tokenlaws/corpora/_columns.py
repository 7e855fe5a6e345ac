"""The choice of a table's text column, and of the column that labels its rows."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from tokenlaws.corpora._options import Options
from tokenlaws.support.errors import InputError

TEXT_COLUMNS = ("text", "content", "body", "document", "abstract", "review", "message", "sms")
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|ids|[ug]?uid|pmid|doc_?id|idx|index|key|hash|url|doi)|unnamed.*|__.*__|#|)"
    r"|.*[a-z]I[dD]"
)


class NoText(InputError):
    """The text is not where it was sought. A reader of records can say where it is."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".rstrip())
        self.problem = problem

    def advised(self, advice: str) -> InputError:
        return InputError(f"{self.problem} {advice}" if advice else str(self))


def is_identifier(name: str) -> bool:
    """Whether a column's name marks an id or an index."""
    return bool(_IDENTIFIER.fullmatch(name.strip()))


def matches(names: Sequence[str], wanted: str | int | None) -> list[int]:
    """Positions of the columns called ``wanted``, or by a usual name, ignoring case and padding."""
    if wanted is not None and list(names).count(str(wanted)) == 1:
        return [list(names).index(str(wanted))]
    folded = [name.strip().casefold() for name in names]
    for group in [(str(wanted).strip().casefold(),)] if wanted else [("text",), TEXT_COLUMNS]:
        if found := [i for i, name in enumerate(folded) if name in group]:
            return found
    return []


def find(names: Sequence[str], wanted: str | int | None) -> list[int]:
    """As :func:`matches`, or failing that the column of that number, counted from 1."""
    if isinstance(wanted, str | None) and (found := matches(names, wanted)):
        return found
    return [int(str(wanted)) - 1] if str(wanted) in map(str, range(1, len(names) + 1)) else []


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20])


def text_column(names: Sequence[str], options: Options, textual: Sequence[str] = ()) -> int:
    """The position of the text column: as asked, by a usual name, or the only ``textual`` one."""
    found = find(names, options.column)
    textual = [name for name in textual if not is_identifier(name) and name != options.by]
    if not found and options.column is None and len(textual) == 1:
        found = [list(names).index(textual[0])]
    if len(found) != 1:
        problem = "it is unclear which column holds the text"
        if options.column is not None and not found:
            problem = f"there is no column {options.column!r}"
        advice = "Name one with column=..., or give header=False if that is not a header."
        if {name.strip().casefold() for name in names} & {"vm", "count", "freq", "frequency"}:
            advice = "Name one with column=.... Read a table of counts with corpora.counts."
        if not options.header:
            raise InputError(f"{problem}. Give column=..., a number from 1 to {len(names)}.")
        raise NoText(f"{problem}. The columns are: {_listed(names)}.", advice)
    name = names[found[0]]
    options.columns_read[name] = None
    if options.header and name.strip().casefold() not in ("text", str(options.column).casefold()):
        options.note(f"text taken from the column {name[:40]!r}")
    return found[0]


def label_column(names: Sequence[str], options: Options) -> int | None:
    """The position of the column ``by``, if one was asked for."""
    if options.by is None:
        return None
    if len(found := find(names, options.by)) != 1:
        raise InputError(f"by={options.by!r} must name one of the columns: {_listed(names)}.")
    options.by_read = names[found[0]]
    return found[0]


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_label(value: object) -> str:
    """A stored value as a group's name. A table that has gaps stores the label 1 as 1.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if is_missing(value) else str(value).strip()


def usual_spellings(labels: Counter[str], options: Options) -> dict[str, str]:
    """For each label, the commonest that differs from it only in case, width or a full stop."""
    usual: dict[str, str] = {}
    found = {}
    for label, _ in labels.most_common():
        plain = unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label
        found[label] = usual.setdefault(plain, label)
    if changed := [label for label in found if found[label] != label]:
        example = f"{changed[0][:40]!r} as {found[changed[0]][:40]!r}"
        options.tally(f"label(s) respelt, such as {example}", sum(map(labels.__getitem__, changed)))
    return found
