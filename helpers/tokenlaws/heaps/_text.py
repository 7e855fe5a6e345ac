"""From documents to the encoded units over which a vocabulary grows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tokenlaws import words
from tokenlaws.support import seeds
from tokenlaws.support.counts import Counts
from tokenlaws.support.errors import InputError, as_list, check_documents

Text = Iterable[str] | words.Encoded
Sample = Counts | words.Encoded
Integers = NDArray[np.int64]


def paper_cleaning(docs: Iterable[str], rule: str = "delete_punctuation") -> words.Encoded:
    """Documents cleaned as in the Heaps paper (Lai, Randhawa and Sheridan 2023).

    Punctuation is deleted, so *t-cell* becomes *tcell*, and documents of five words or fewer are
    dropped. This finds more distinct words than the default rule does.

    Args:
        docs: Documents.
        rule: The word rule. The paper's released code uses ``ascii``.

    Returns:
        An encoded corpus, which every function of this module takes.

    Example:
        >>> from tokenlaws import heaps
        >>> heaps.paper_cleaning(["T-cell counts rose in the trial.", "Too short."]).vocabulary
        ['tcell', 'counts', 'rose', 'in', 'the', 'trial']
    """
    return words.encode(docs, rule, min_words=6)


def encoded(corpus: Text, rule: str | None = None) -> words.Encoded:
    """A corpus cut into words."""
    if not isinstance(corpus, words.Encoded):
        return words.encode(corpus, rule or "auto")
    if rule not in (None, corpus.rule):
        raise InputError("This corpus is already cut into words. Give the rule to words.encode.")
    return corpus


def offsets(text: words.Encoded) -> Integers:
    """Where each document starts, and where the last one ends."""
    return np.append(0, np.cumsum(text.lengths))


def _are_documents(head: list[Any]) -> bool:
    """Strings are documents, unless most are numerals, as a CSV reader gives counts."""
    return 2 * sum(
        isinstance(s, str) and not s.strip().replace(".", "", 1).isdecimal() for s in head
    ) > len(head)


def as_sample(given: Any, rule: str | None = None) -> Sample:
    """Documents encoded by a ``rule``, which is ``words`` if none is named. Counts stay counts."""
    if isinstance(given, words.Encoded):
        return encoded(given, rule)
    if isinstance(given, str | bytes):
        check_documents(given)
    if isinstance(given, Iterable) and not (
        isinstance(given, Mapping) or hasattr(type(given), "columns")
    ):
        rest = iter(given)
        if _are_documents(head := list(islice(rest, 100))):
            return encoded(chain(head, rest), rule)
        given = [*head, *rest] if rest is given else given
    if rule is not None:
        raise InputError("Counts are already cut into words. Give the rule to words.count.")
    return given


def rule_of(sample: Any) -> str | None:
    """The word rule that made an encoded corpus, counts or a table, if it is known."""
    if isinstance(sample, words.Encoded):
        return sample.rule
    return getattr(sample, "attrs", {}).get("rule")


def match_lengths(texts: Sequence[Text], seed: int = 0) -> list[words.Encoded]:
    """The corpora, cut so that their documents have exactly the same lengths.

    Short documents change subject more often, and so hold more types in as many tokens. Each corpus
    gives as many random documents as the smallest has. They are matched by their rank in length,
    and each keeps as many of its opening words as the shortest of its rank has.

    Args:
        texts: Encoded corpora, or lists of documents, which are cut by the rule ``words``.
        seed: Seeds the choice of documents.

    Returns:
        An encoded corpus for each.
    """
    given = as_list("texts", texts)
    cut = [text if isinstance(text, words.Encoded) else encoded(text) for text in given]
    draws, number = seeds.stream(seed, "match_lengths"), min(len(text.lengths) for text in cut)
    picks = [draws.permutation(len(text.lengths))[:number] for text in cut]
    pairs = [(t, p[np.argsort(t.lengths[p])]) for t, p in zip(cut, picks, strict=True)]
    shortest = np.min([text.lengths[ranked] for text, ranked in pairs], axis=0)
    matched = []
    for text, ranked in pairs:
        kept = np.zeros_like(text.lengths)
        kept[ranked] = shortest
        runs = np.column_stack([kept, text.lengths - kept]).ravel()
        opening = np.repeat(np.tile([True, False], len(kept)), runs)
        matched.append(replace(text, ids=text.ids[opening], lengths=kept[kept > 0]))
    return matched
