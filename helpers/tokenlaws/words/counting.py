"""Let a statistic of counts take documents too."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

from tokenlaws import words
from tokenlaws.support.counts import Counts

Countable = Counts | Iterable[str] | words.Encoded
"""Counts, a frequency spectrum, documents, or an encoded corpus."""


def _is_text(item: object) -> bool:
    if not isinstance(item, str):
        return False
    try:
        float(item)
    except ValueError:
        return True
    return False


def counted(given: Any) -> Counts:
    """Counts as they are, or the counts of documents under the default word rule.

    Strings that are mostly numerals are counts, as a CSV reader gives them. So a heading left among
    them is an error, and does not turn them into documents. Documents are read once, in batches.
    """
    if isinstance(given, words.Encoded):
        return given.counts()
    if isinstance(given, str | bytes | Mapping) or hasattr(type(given), "columns"):
        return given
    try:
        rest = iter(given)
    except TypeError:  # the statistic says what it expected
        return given
    head = list(islice(rest, 100))
    if 2 * sum(map(_is_text, head)) > len(head):
        return words.count(chain(head, rest))
    return given if hasattr(given, "__array__") else [*head, *rest]
