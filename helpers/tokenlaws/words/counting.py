"""The one way in which a statistic tells documents from counts, and takes either."""

from collections.abc import Callable, Iterable, Mapping, Set, Sized
from itertools import chain, islice
from typing import Any

import numpy as np

from tokenlaws import words
from tokenlaws.support.counts import Counts
from tokenlaws.support.errors import InputError
from tokenlaws.support.errors import listed as listed

Text = Iterable[str] | words.Encoded
"""Documents, or an encoded corpus."""
Sample = Counts | words.Encoded
"""A corpus that is already cut into words: counts, a frequency spectrum, or an encoded corpus."""
Countable = Sample | Iterable[str]
"""Any of those."""


def _is_text(item: object) -> bool:
    if not isinstance(item, str):
        return False
    try:
        float(item)
    except ValueError:
        return True
    return False


def _check_rule(sample: Sample, rule: str | None) -> None:
    if rule not in (None, "auto", rule_of(sample)):
        raise InputError(
            "This corpus is already cut into words. Give the rule to words.encode or words.count."
        )


def rule_of(result: object) -> str | None:
    """The word rule that made an encoded corpus, counts or a table, if it is known."""
    if isinstance(result, words.Encoded):
        return result.rule
    return getattr(result, "attrs", {}).get("rule")


def word_list(given: Iterable[str]) -> list[str]:
    """Refuse what would be misread: a string as its letters, or counts as their distinct words."""
    if isinstance(given, list):
        return given
    unordered = isinstance(given, Mapping | Set) or hasattr(type(given), "columns")
    if unordered or isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError("Expected a list of words in their order. Pass words.split(text).")
    return list(given)


def encoded(corpus: Text, rule: str = "auto") -> words.Encoded:
    """An encoded corpus as it is, or documents cut into words."""
    if isinstance(corpus, words.Encoded):
        _check_rule(corpus, rule)
        return corpus
    return words.encode(corpus, rule)


def as_sample(
    given: Any, rule: str = "auto", cut: Callable[[Iterable[str], str], Sample] = words.encode
) -> Sample:
    """Documents ``cut`` into words. Anything else stays as it is, for the statistic to check.

    Strings that are mostly numerals are counts, as a CSV reader gives them. So a heading left among
    them is an error, and does not turn them into documents. A stream is read once.
    """
    is_table = isinstance(given, Mapping) or hasattr(type(given), "columns")
    if np.iterable(given) and not is_table and not isinstance(given, str | bytes):
        rest = iter(given)
        head = list(islice(rest, 100))
        if not isinstance(given, Sized):
            given = chain(head, rest)
        if 2 * sum(map(_is_text, head)) > len(head):
            return cut(given, rule)
        if not isinstance(given, Sized):
            given = list(given)
    _check_rule(given, rule)
    return given


def counted(given: Countable) -> Counts:
    """Counts as they are, or the counts of documents under the default word rule."""
    sample = as_sample(given, cut=words.count)
    return sample.counts() if isinstance(sample, words.Encoded) else sample
