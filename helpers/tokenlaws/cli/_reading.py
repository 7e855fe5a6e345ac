"""What the subcommands that read a user's corpus share: their flags, and how they speak."""

import argparse
import functools
import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from tokenlaws.corpora import READING, Reading
from tokenlaws.support import errors
from tokenlaws.support.errors import InputError

_SWITCHES = {
    "header": "a table's first row is data",
    "clean": "keep HTML, links and reasoning blocks, which are otherwise left out",
}


def add(
    command: Any, more_formats: str = "", limit: str = "sample N documents from each source"
) -> None:
    """Add the reading flags to a subcommand."""
    group = command.add_argument_group("reading", argument_default=argparse.SUPPRESS)
    for field in fields(Reading):
        name, text = field.name, field.metadata["help"]
        if name in _SWITCHES:
            off = errors.flag(name, False)
            group.add_argument(off, dest=name, action="store_false", help=_SWITCHES[name])
        elif field.type is bool:
            group.add_argument(errors.flag(name), action="store_true", help=text)
        else:
            text += more_formats if name == "format" else ""
            group.add_argument(errors.flag(name), type=int if field.type is int else str, help=text)
    group.add_argument("--limit", type=int, metavar="N", help=limit)


def given(options: argparse.Namespace) -> dict[str, Any]:
    """The reading flags as keywords of ``corpora.load``. Commands clean unless told not to."""
    names = (*READING, "limit")
    return {"clean": True} | {key: value for key, value in vars(options).items() if key in names}


def line(text: object) -> str:
    """One line, in which a name from a user's file cannot steer the terminal."""
    printable = "".join(character if character.isprintable() else " " for character in str(text))
    return printable.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)


def note(*texts: object) -> None:
    """Tell the user each text on standard error."""
    for text in texts:
        print(line(text), file=sys.stderr)


def typed(command: str, given: dict[str, Any]) -> str:
    """The command again, with ``~`` for the home folder, since the page may be passed on."""
    parts = ["tokenlaws", command, *given["sources"]]
    for name, value in given.items():
        flag = errors.flag("tokenizer" if name == "tokenizers" else name)
        if isinstance(value, bool):
            parts += errors.flag(name, value).split()
        elif name == "temperature":
            parts += [flag, *map(str, value)]
        elif name != "sources":
            for one in value if isinstance(value, list) else [value]:
                parts += [flag, str(one)]
    home = os.path.join(os.path.expanduser("~"), "")
    return shlex.join(f"~/{p[len(home) :]}" if p.startswith(home) else p for p in parts)


@contextmanager
def relayed() -> Iterator[None]:
    """Say each warning once, as one line."""
    say = functools.cache(note)
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_, **__: say(str(message))
        yield


@contextmanager
def plainly() -> Iterator[None]:
    """Make each mistake one line that names flags. Warnings only repeat what the page says."""
    try:
        with errors.command_line(), warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except InputError as error:
        raise InputError(line(error)) from None
