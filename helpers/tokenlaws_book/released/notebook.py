"""``tokenlaws.notebook``, the interface of the notebooks released as 9a0f641 and 1d7d8b3.

Each release opened its chapters with a function of its own, which gives a copy its edition of the
records and profiles. Lessons since then use ``tokenlaws_book.lesson``, and need no edition.
"""

import warnings
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from IPython.display import HTML, display

from tokenlaws import figures
from tokenlaws.support.errors import check_choice, check_integer
from tokenlaws_book import profiles, records
from tokenlaws_book.display import plain_warning, quote, settings_line
from tokenlaws_book.released import EDITIONS, recorded
from tokenlaws_book.released._chapter import Chapter, say, show, table

__all__ = [
    "Chapter",
    "begin",
    "check_choice",
    "check_integer",
    "quote",
    "say",
    "show",
    "start",
    "table",
]

_FILLED = "_tokenlaws_filled"


def _known(name: str, edition: str) -> dict[str, Any]:
    """A reader's own chapter is in no edition."""
    own = EDITIONS / edition / "profiles" / f"{name}.yaml"
    return profiles.of(name, own if own.is_file() else None)


def _forget(namespace: dict[str, Any]) -> None:
    """Take back what an earlier call filled in, unless the parameters cell has been run since."""
    filled = namespace.pop(_FILLED, {})
    if all(namespace.get(key) is value for key, value in filled.items()):
        namespace.update(dict.fromkeys(filled, ...))


def _open(name: str, namespace: dict[str, Any], edition: str) -> Chapter:
    known = _known(name, edition)
    names = [*known["quick"], *profiles.injected(namespace)]
    given = {key: namespace[key] for key in names if namespace.get(key, ...) is not ...}
    parameters = profiles.resolve(known, namespace["profile"], given)
    namespace.update(parameters)
    namespace[_FILLED] = {key: parameters[key] for key in names if key not in given}
    if namespace.get("records") is records:
        theirs = vars(records) | {"load": partial(recorded, edition)}
        namespace["records"] = SimpleNamespace(**theirs)
    figures.style()
    warnings.formatwarning = plain_warning
    display(HTML(settings_line(parameters, given)))
    return Chapter(name, parameters, edition)


def begin(name: str, namespace: dict[str, Any], parts: Sequence[str] = ()) -> Chapter:
    """Fill in a chapter's parameters, show them, and set the book's style.

    Args:
        name: The chapter. Its profiles are in ``profiles/NAME.yaml``, beside the notebook or else
            in the package.
        namespace: The notebook's ``globals()``. Each parameter that is ``...`` there takes the
            value of the profile that ``profile`` names.
        parts: What the chapter can record apart, besides the entries of its ``arms``.
    """
    _forget(namespace)
    chapter = _open(name, namespace, "1d7d8b3")
    chapter.about |= {"parts": list(parts)} if parts else {}
    return chapter


def start(name: str, namespace: dict[str, Any]) -> Chapter:
    """As :func:`begin`, for a notebook whose parameters cell spells out the ``quick`` values.

    A value equal to its default gives way to the profile's, unless papermill set it.
    """
    _forget(namespace)
    passed = profiles.injected(namespace)
    for key, default in _known(name, "9a0f641")["quick"].items():
        if key not in passed and namespace.get(key, default) == default:
            namespace[key] = ...
    return _open(name, namespace, "9a0f641")
