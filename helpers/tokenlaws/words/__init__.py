"""Cut documents into words by a named rule, and count or number them.

Every function of this package that is given documents and no rule uses ``auto``, and keeps every
document that has a word. ``auto`` means the rule ``words``, or ``unicode`` for a script in which
``words`` would fail (see :func:`rule_for`). A result names the rule that was applied.

Every rule first drops invisible hints (soft hyphens, joiners and variation selectors), spells out
ligatures (*ﬁ*), reads *‘* and *ʼ* between letters as apostrophes, composes accents (NFC) and
lower-cases, with Turkish *İ* as *i*. All but ``ascii`` keep combining marks inside words.

``words``
    Runs of letters and digits, with inner apostrophes: *don't*, *1984*.
``elision``
    As ``words``, but a French or Italian elision is a word of its own: *l'*, *homme*, *dell'*,
    *arte*. *Aujourd'hui*, *quelqu'un* and English contractions stay whole.
``letters``
    Runs of letters: *don*, *t*.
``whitespace``
    Whatever stands between spaces, punctuation included.
``delete_punctuation``
    Delete punctuation and symbols, then split on spaces: *t-cell* becomes *tcell*. This is the
    rule of the Heaps paper (Lai, Randhawa and Sheridan 2023). See ``heaps.paper_cleaning``.
``space_punctuation``
    Turn punctuation and symbols into spaces: *t*, *cell*.
``ascii``
    Decompose (NFKD) and drop what is not ASCII, then delete punctuation, as that paper's released
    code does. It erases Russian or Chinese.
``characters``
    As ``words``, but in scripts written without spaces each character is one word.
``unicode``
    Unicode's word breaks (UAX 29), from ICU, whose dictionaries find the words of Chinese,
    Japanese, Thai, Lao, Khmer and Burmese. Inner marks stay: *3.14*, *u.s.a*, Hebrew abbreviations.
"""

import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray

from tokenlaws.support import seeds
from tokenlaws.support.counts import Ids, Integers, tally
from tokenlaws.support.errors import (
    InputError,
    check_choice,
    check_documents,
    check_integer,
    checked,
    option,
)
from tokenlaws.words import _engine, _rules
from tokenlaws.words._rules import UNSPACED as UNSPACED

__all__ = ["RULES", "Encoded", "count", "encode", "lacks_spaces", "rule_for", "split"]

RULES = tuple(_rules.RULES)
"""The names of the word rules."""


def split(text: str, rule: str = "auto") -> list[str]:
    """The words of one text.

    Args:
        text: One string.
        rule: One of :data:`RULES`, or ``auto``.

    Returns:
        The words, in order.

    Example:
        >>> from tokenlaws import words
        >>> words.split("Don’t re-read it!")
        ["don't", 're', 'read', 'it']
        >>> words.split("Aujourd'hui l'homme", "elision")
        ["aujourd'hui", "l'", 'homme']
    """
    chosen = _rules.RULES[_resolved(rule, [checked(text)])]
    return chosen.find(chosen.clean(text))


def spread(docs: Iterable[str]) -> Sequence[str]:
    """Up to 500 documents to judge a corpus by: from all over a list, or a stream's first."""
    if isinstance(docs, Sequence):
        return docs[:: len(docs) // 500 + 1]
    return list(islice(docs, 500))


def _written_in(script: str, docs: Iterable[str]) -> bool:
    sample = "".join(checked(doc)[:2000] for doc in spread(docs))
    in_script = 0 if sample.isascii() else len(regex.findall(script, sample))
    return in_script > 0 and 3 * in_script > len(regex.findall(r"\p{L}", sample))


def lacks_spaces(docs: Iterable[str]) -> bool:
    """Whether a third or more of the letters belong to scripts written without spaces.

    Args:
        docs: Documents. Up to 500 of them are judged, by their first 2,000 characters.

    Returns:
        True for a text such as Chinese or Thai.

    Example:
        >>> from tokenlaws import words
        >>> words.lacks_spaces(["我们喜欢音乐。"])
        True
    """
    return _written_in(_rules.UNSPACED, docs)


def rule_for(docs: Iterable[str]) -> str:
    """The rule that ``auto`` stands for in these documents, judged as by :func:`lacks_spaces`.

    Args:
        docs: Documents.

    Returns:
        ``unicode`` for scripts without spaces and for Hebrew, which has quotation marks inside
        words. Otherwise ``words``.

    Example:
        >>> from tokenlaws import words
        >>> words.rule_for(["We like music."]), words.rule_for(["我们喜欢音乐。"])
        ('words', 'unicode')
    """
    check_documents(docs)
    return "unicode" if _written_in(rf"{_rules.UNSPACED}|\p{{Hebrew}}", docs) else "words"


def _resolved(rule: str, docs: Sequence[str]) -> str:
    if rule == "auto":
        return rule_for(docs)
    check_choice("word rule", rule, ("auto", *RULES))
    return rule


def _read(docs: Iterable[str], rule: str) -> tuple[_engine.Reader, Iterator[str], str]:
    """A reader, the checked documents, and the rule that the reader applies."""
    check_documents(docs)
    rest = map(checked, docs)
    head = list(islice(rest, 500))
    judged = docs if isinstance(docs, Sequence) else head
    rule = _resolved(rule, judged)
    if rule not in ("characters", "unicode") and lacks_spaces(judged):
        warnings.warn(
            f"This text is written without spaces, so the rule {rule!r} does not find its words. "
            f"Use {option('rule', 'unicode')}, or {option('rule', 'characters')}.",
            stacklevel=3,
        )
    return _engine.Reader(_rules.RULES[rule]), chain(head, rest), rule


def count(docs: Iterable[str], rule: str = "auto") -> pd.Series:
    """Count the words of every document.

    Args:
        docs: Documents, which are read once, so a stream will do.
        rule: One of :data:`RULES`, or ``auto``.

    Returns:
        Counts by word, most frequent first, with ties in alphabetical order. ``attrs["rule"]``
        names the rule.

    Example:
        >>> from tokenlaws import words
        >>> words.count(["The cat sat.", "The end."]).to_dict()
        {'the': 2, 'cat': 1, 'end': 1, 'sat': 1}
    """
    reader, texts, rule = _read(docs, rule)
    found = reader.counts(texts)
    if not len(found):
        raise InputError(f"The corpus has no words under the rule {rule!r}. Try another rule.")
    return _ranked(pd.Series(found, reader.vocabulary).sort_index(), rule)


def _ranked(counts: pd.Series, rule: str | None) -> pd.Series:
    counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
    counts.attrs["rule"] = rule
    return counts.rename("count").rename_axis("word")


@dataclass(frozen=True, eq=False)
class Encoded:
    """A corpus as numbers, at four bytes a word.

    Attributes:
        ids: Every word in order, as its position in ``vocabulary``.
        lengths: The number of words in each document.
        vocabulary: The distinct words.
        dropped: How many documents were too short to keep.
        rule: The word rule that made it, or None if it was put together by hand.
    """

    ids: Ids
    lengths: Integers
    vocabulary: list[str] = field(repr=False)
    dropped: int = 0
    rule: str | None = None

    @cached_property
    def edges(self) -> Integers:
        """Where each document starts in ``ids``, and where the last one ends."""
        return np.append(0, np.cumsum(self.lengths))

    def take(
        self,
        documents: NDArray[np.int64 | np.bool_] | slice,
        lengths: Integers | None = None,
        skip: Integers | int = 0,
    ) -> "Encoded":
        """Some of the documents, or a stretch of each.

        Args:
            documents: Their positions, in the order wanted, or a mask or a slice.
            lengths: How many words to keep of each. The default is all that are left.
            skip: How many words to leave out at the start of each.

        Returns:
            A corpus with the same ``vocabulary``, of which some words may now be absent.
        """
        starts = self.edges[:-1][documents] + skip
        ends = self.edges[1:][documents] if lengths is None else starts + lengths
        parts = [self.ids[start:end] for start, end in zip(starts, ends, strict=True)]
        return replace(self, ids=np.concatenate([self.ids[:0], *parts]), lengths=ends - starts)

    def counts(self) -> pd.Series:
        """Count the words.

        Returns:
            Counts by word, most frequent first. ``attrs["rule"]`` names the rule.
        """
        return _ranked(pd.Series(tally(self.ids, len(self.vocabulary)), self.vocabulary), self.rule)

    def passages(self, longer_than: int = 1000, length: int = 100) -> "Encoded":
        """Where there are fewer than 100 documents, cut the long ones into passages.

        Args:
            longer_than: A document of more words than this is cut.
            length: The number of words in a passage.

        Returns:
            The same words, with new ``lengths``.
        """
        if len(self.lengths) >= 100:
            return self
        cuts = [np.arange(a, b, length) for a, b in pairwise(self.edges) if b - a > longer_than]
        return replace(self, lengths=np.diff(np.unique(np.concatenate([self.edges, *cuts]))))

    def sample(self, tokens: int, seed: int | None = 0) -> "Encoded":
        """Random documents that make exactly ``tokens`` words. The last one is cut to fit.

        Args:
            tokens: The number of words wanted, up to the number that there are.
            seed: Seeds the choice of documents. None takes the first ones instead.

        Returns:
            The sample, with the same ``vocabulary``, of which some words may now be absent.
        """
        check_integer("tokens", tokens, 1, len(self.ids))
        order = np.arange(len(self.lengths))
        if seed is not None:
            order = seeds.generator(seed).permutation(order)
        ends = np.minimum(np.cumsum(self.lengths[order]), tokens)
        lengths = np.diff(ends, prepend=0)
        return self.take(order[lengths > 0], lengths[lengths > 0])


def encode(docs: Iterable[str], rule: str = "auto", min_words: int = 1) -> Encoded:
    """Number the words in one pass, reading about 8 million characters at a time.

    Args:
        docs: Documents, which are read once, so a stream will do.
        rule: One of :data:`RULES`, or ``auto``.
        min_words: A document with fewer words is dropped. With 0, every document keeps its
            position, even if it has no word.

    Returns:
        The corpus as numbers, which are given in order of first appearance.

    Example:
        >>> from tokenlaws import words
        >>> text = words.encode(["The cat sat.", "The end."])
        >>> text.ids.tolist(), text.lengths.tolist(), text.vocabulary
        ([0, 1, 2, 0, 3], [3, 2], ['the', 'cat', 'sat', 'end'])
    """
    check_integer("min_words", min_words)
    reader, texts, rule = _read(docs, rule)
    stored, sizes = array("i"), array("q")
    for documents, found, chunks in reader.batches(texts):
        stored.frombytes(found.tobytes())
        summed = np.bincount(documents - documents[0], chunks).astype(np.int64)
        if documents[0] < len(sizes):  # a long document goes on from the last batch
            summed[0] += sizes.pop()
        sizes.frombytes(summed.tobytes())
    ids, lengths, vocabulary = np.asarray(stored), np.asarray(sizes), reader.vocabulary
    kept = lengths >= min_words
    if not lengths[kept].any():
        raise InputError(
            f"No document has {min_words or 1} or more words under the rule {rule!r}. Use longer "
            "documents, another rule, or a lower min_words."
        )
    text = Encoded(ids, lengths, vocabulary, int((~kept).sum()), rule)
    if lengths[~kept].any():  # some words go, so the others are numbered afresh
        ids, order = pd.factorize(text.take(kept).ids)
        text = replace(text, ids=ids.astype(np.int32), vocabulary=[vocabulary[i] for i in order])
    return replace(text, lengths=lengths[kept])
