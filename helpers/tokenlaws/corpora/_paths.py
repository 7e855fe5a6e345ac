"""JMESPath expressions in place of a column's name."""

import re
from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from tokenlaws.corpora import _values
from tokenlaws.corpora._columns import as_label, is_missing
from tokenlaws.corpora._options import Options
from tokenlaws.support.errors import InputError

_PLAIN = re.compile(r"\w*")


def is_path(name: object) -> bool:
    """Whether this is an expression that says more than a column's bare name."""
    if not isinstance(name, str) or _PLAIN.fullmatch(name.strip()):
        return False
    try:
        jmespath.compile(name)
    except (JMESPathError, RecursionError):
        return False
    return True


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    elif not is_missing(value):
        yield value


class Path:
    """An expression, which is applied to one record at a time."""

    def __init__(self, expression: str) -> None:
        self.expression, self._compiled = expression, jmespath.compile(expression)

    def _search(self, record: Any) -> Any:
        try:
            return self._compiled.search(record)
        except (ValueError, TypeError) as error:  # a function or a comparison met the wrong type
            problem = " ".join(str(error).split())
            problem = problem if len(problem) < 200 else f"{problem[:80]} … {problem[-110:]}"
            raise InputError(f"the path {self.expression!r} fails ({problem}).") from None

    def items(self, record: Any) -> list[Any]:
        """Everything that it yields."""
        return list(_flat(self._search(record)))

    def texts(self, record: Any, where: str, options: Options) -> list[str]:
        """Each string that it yields. A conversation or a text in pieces is read as in a column."""

        def within(value: Any, whole: bool = True) -> Iterator[str]:
            if isinstance(value, str):
                yield value
            elif value and _values.is_chat(value) or whole and _values.is_in_pieces(value):
                yield from _values.texts(value, where, options)
            elif isinstance(value, list):
                for item in value:
                    yield from within(item)
            elif not is_missing(value):
                options.tally("value(s) that are not text passed over")

        return list(within(self._search(record), whole=not self.expression.endswith(("]", "*"))))

    def finds_text(self, records: list[Any]) -> bool:
        """Whether any of these records gives a document."""
        trial = Options(0, role="all")
        return any(any(self.texts(record, "a row", trial)) for record in records)

    def label(self, record: Any) -> str:
        """The one value that it yields, as a group's name."""
        found = self.items(record)
        if len(found) > 1 or any(isinstance(value, dict) for value in found):
            raise InputError(
                "by=... must give one value for each document. Start it as column=... starts, as "
                "with 'posts[].author' and 'posts[].text'."
            )
        return as_label(found[0]) if found else ""


def shared(text: str, by: str) -> tuple[Path, Path, Path] | None:
    """The list that two expressions both run through, and what each takes from an item of it.

    JMESPath drops what is missing, so the results of the whole expressions need not line up.
    """
    for dot in reversed(list(re.finditer(r"(?<=[\]*])\.", text))):
        parts = text[: dot.start()], text[dot.end() :], by[dot.end() :]
        if by.startswith(text[: dot.end()]) and "|" not in parts[1] + parts[2]:
            try:
                return Path(parts[0]), Path(parts[1]), Path(parts[2])
            except JMESPathError:  # the dot is inside a filter or a function
                continue
    return None
