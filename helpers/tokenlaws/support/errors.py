"""The one exception for bad input, the checks that raise it, and how messages name an option."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """A corpus, file or parameter that cannot be used. The message says what to do."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a stack trace, which would only bury the advice.
        return [f"{type(self).__name__}: {self}"]


_command_line = False  # not a context variable, because worker threads write messages too
_FLAGS = {"clean=False": "--as-given", "spectrum=True": "--format spectrum"}


@contextmanager
def command_line() -> Iterator[None]:
    """While a command runs inside this, :func:`option` spells options as flags."""
    global _command_line
    before, _command_line = _command_line, True
    try:
        yield
    finally:
        _command_line = before


def either(python: str, command: str) -> str:
    """The advice that suits the user, where Python and a command differ by more than a flag."""
    return command if _command_line else python


def flag(name: str, value: object = ...) -> str:
    """An option as typed in a POSIX shell: ``--column x``, ``--no-header`` or ``--column``."""
    dashed = name.replace("_", "-")
    if isinstance(value, bool):
        return _FLAGS.get(f"{name}={value}", f"--{dashed}" if value else f"--no-{dashed}")
    if value is ...:
        return f"--{dashed}"
    text = str(value)
    # Double quotes are easier to read than what shlex makes of an apostrophe.
    simple = "'" in text and not set(text) & set('"$`\\!')
    quoted = f'"{text}"' if simple else shlex.quote(text)
    return f"--{dashed}={quoted}" if text.startswith("-") else f"--{dashed} {quoted}"


def option(name: str, value: object = ...) -> str:
    """An option for a message: ``column='x'`` or ``column=...``, or under a command its flag."""
    return either(f"{name}=..." if value is ... else f"{name}={value!r}", flag(name, value))


def _subject(name: str) -> str:
    return either(name, flag(name)) if name.isidentifier() else name


def check_integer(name: str, value: object, least: int = 0, most: int | None = None) -> None:
    """Refuse anything but a whole number from ``least`` to ``most``."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):  # type: ignore[operator]
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{_subject(name)} must be a whole number {span}, not {value!r}.")


def check_number(name: str, value: object, least: float, most: float) -> None:
    """Refuse anything but a real number from ``least`` to ``most``."""
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(
            f"{_subject(name)} must be a number from {least:g} to {most:g}, not {value!r}."
        )


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of ``choices``, and suggest the nearest."""
    if not isinstance(value, str) or value not in choices:
        near = get_close_matches(str(value), list(choices), n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        known = ", ".join(choices)
        raise InputError(f"Unknown {_subject(name)} {value!r}.{hint} Choose from: {known}.")


def as_list(name: str, values: object) -> list[Any]:
    """The items of a list, array or generator. Refuse a single value, or none."""
    items = list(values) if isinstance(values, Iterable) else []
    if not items:
        raise InputError(f"{name} must be a list of at least one value, not {values!r}.")
    return items


def check_documents(docs: object) -> None:
    """Refuse what would be misread: a string as its characters, or a table as its headings."""
    if isinstance(docs, Mapping) or hasattr(docs, "columns"):
        raise InputError("Expected a list of documents, not a table. Pass its text column.")
    if isinstance(docs, str | bytes):
        raise InputError("Expected a list of documents, not one string. Pass [text].")


def checked(doc: object) -> str:
    """A document as it is. Refuse anything but a string."""
    if not isinstance(doc, str):
        raise InputError(f"A document must be a string, not {doc!r:.40}. Drop or convert it.")
    return doc


def listed(docs: Iterable[str]) -> list[str]:
    """Checked documents as a list, which may be empty. A loaded corpus stays what it is."""
    check_documents(docs)
    if not isinstance(docs, Iterable):
        raise InputError(f"Expected a list of documents, not {docs!r:.40}.")
    given = docs if isinstance(docs, list) else list(docs)
    for doc in given:
        checked(doc)
    return given
