"""What is checked in a corpus before anything is said of it."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import regex

from tokenlaws import heaps, words

LEAST_DOCUMENTS, _LEAST_EFFECTIVE = heaps.LEAST_DOCUMENTS, 5
MATTERS = 0.01
"""Copies matter where they hold this share of the words."""
FOLLOWS = {
    "copies": "the figures that follow leave those out",
    "nothing else": "too little is left to predict from or compare, and the figures are as given",
    "few": "the margins go by passages, and speak only for these texts, not for others like them",
    "uneven": "the margins are wide, and may still be too narrow",
    "cut": "there is no growth curve, prediction or comparison, and the rest is of the list alone",
    "scripts": "one word rule serves them all, and the figures are a mixture",
    "markup": "tag names and entities count as words, unless they are removed with strip_html=True",
    "numbered": "the text has them as words, unless it is read with format='tsv', header=False "
    "and column=2",
    "alike": "those words are counted again in each document",
    "wrapped": "the documents are scraps and the margins too narrow, unless they are read "
    "with unit='paragraph'",
    "elision": "l'homme is one word and homme another, unless they are cut with rule='elision'",
    "clustered": "the margins of the prediction and of the Heaps exponent may be too narrow",
    "backtest": "the prediction has a wider margin, and should not be quoted",
    "missed": "the margin of the prediction is wider by as much",
}
"""For each kind of caution, in the order in which they are said, what follows from it."""

_MARKUP = re.compile(r"</\w+>|<\w+ ?/>|<(?:br|p|hr)>|&(?:amp|lt|gt|quot|nbsp|#\d+|#x[\da-f]+);")
_NUMBERED = re.compile(r"\s*\d+\t").match
_ELIDED = re.compile(r"\b(?:[ldjcns]|qu|(?:de|a|ne|da|su)ll|un)['’][aeiouhàâéèêîô]", re.IGNORECASE)
_SCRIPTS = {
    **{name: rf"\p{{{name}}}" for name in ("Latin", "Cyrillic", "Greek", "Arabic", "Hebrew")},
    **{name: rf"\p{{{name}}}" for name in ("Devanagari", "Bengali", "Tamil", "Thai", "Hangul")},
    "Chinese or Japanese": r"[\p{Han}\p{Hiragana}\p{Katakana}]",
    "other scripts": r"(?![\p{Common}\p{Inherited}])\p{L}",
}


@dataclass(frozen=True)
class Caution:
    """A ``finding`` on one corpus, as a clause. Its ``kind`` is a key of ``FOLLOWS``."""

    corpus: str
    kind: str
    finding: str


def spread(docs: Sequence[str]) -> Sequence[str]:
    """Up to 500 documents from all over a corpus, whose opening may be unlike the rest."""
    return docs[:: len(docs) // 500 + 1]


def _stretches(docs: Sequence[str]) -> list[str]:
    """Up to a million characters from all over a corpus, one string for each document read."""
    some = spread(docs)
    each = 2000 // len(some)  # stretches of 500 characters
    return [
        "\n".join(doc[at : at + 500] for at in range(0, len(doc), max(len(doc) // each, 500)))
        for doc in some
    ]


def copies_matter(text: words.Encoded, found: pd.DataFrame) -> bool:
    """Whether the copies that ``copies.find`` gave are enough to change a statistic."""
    return bool(found.words.sum() >= MATTERS * len(text.ids))


def _scripts(sample: str) -> str | None:
    """The scripts that each hold a tenth of the letters, if there are several."""
    letters: Counter[str] = Counter()
    script = regex.compile("|".join(f"({pattern})" for pattern in _SCRIPTS.values())).match
    for character, times in Counter("" if sample.isascii() else sample).items():
        if character.isalpha() and (found := script(character)):
            letters[list(_SCRIPTS)[found.lastindex - 1]] += times
    shares = [(name, n / letters.total()) for name, n in letters.most_common()]
    large = [f"{share:.0%} {name}" for name, share in shares if share >= 0.1]
    return f"the letters are {' and '.join(large)}" if len(large) > 1 else None


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether most lines are nearly as long as the longest, and stop inside a sentence."""
    margin = np.quantile([len(line) for line in lines], 0.95)
    full = [line for line in lines if 0.8 * margin <= len(line) and line.rstrip()[-1:].isalpha()]
    return margin < 120 and len(full) > 0.4 * len(lines)


def _opening(docs: Sequence[str]) -> tuple[str, str] | None:
    """How nine documents in ten start, if they do so alike: any number passes for any other."""
    if len(docs) < LEAST_DOCUMENTS:
        return None
    if sum(bool(_NUMBERED(doc)) for doc in docs) >= 0.9 * len(docs):
        return "numbered", "the lines start with a number and a tab"
    starts = [re.findall(r"\w+", re.sub(r"\b\d+\b", "0", doc[:200]))[:12] for doc in docs]
    for length in range(12, 0, -1):
        ((start, times),) = Counter(tuple(each[:length]) for each in starts).most_common(1)
        if times >= 0.9 * len(docs) and len(start) == length:
            same = "word, or a number" if length == 1 else f"{length} words, apart from numbers"
            return "alike", f"nearly all documents start with the same {same}"
    return None


def _of_writing(docs: Sequence[str], rule: str | None) -> Iterator[tuple[str, str]]:
    stretches = _stretches(docs)
    sample = "\n".join(stretches)
    if mixed := _scripts(sample):
        yield "scripts", mixed
    tagged = [len(_MARKUP.findall(stretch)) for stretch in stretches]
    if 10 * np.count_nonzero(tagged) > len(tagged) and sum(tagged) > len(sample) / 5000:
        yield "markup", "the text holds HTML"
    if opening := _opening(spread(docs)):
        yield opening
    if "one document per line" in getattr(docs, "notes", ()) and _is_wrapped(spread(docs)):
        yield "wrapped", "the lines look wrapped"
    if rule == "words" and len(_ELIDED.findall(sample)) > len(sample) / 1000:
        yield "elision", "words are elided as in French or Italian"


def of_copies(name: str, text: words.Encoded, found: pd.DataFrame) -> list[Caution]:
    """A caution, if the copies that ``copies.find`` gave matter."""
    verb = "is an exact or near copy" if len(found) == 1 else "are exact or near copies"
    share = f"{found.words.sum() / len(text.ids):.0%} of the words"
    finding = f"{len(found):,} of {len(text.lengths):,} documents ({share}) {verb} of another"
    return [Caution(name, "copies", finding)] * copies_matter(text, found)


def of_documents(name: str, docs: Sequence[str], text: words.Encoded) -> list[Caution]:
    """The other cautions on documents, given their words, not cut into passages."""
    found, number, shares = [], len(text.lengths), text.lengths / len(text.ids)
    if number < LEAST_DOCUMENTS:
        few = "is only one document" if number == 1 else f"are only {number} documents"
        found.append(("few", f"there {few} to go by"))
    elif shares @ shares > 1 / _LEAST_EFFECTIVE:
        found.append(("uneven", f"one document holds {shares.max():.0%} of the words"))
    return [Caution(name, *pair) for pair in (*found, *_of_writing(docs, text.rule))]


def sentences(
    found: Iterable[Caution], listed: Callable[[list[str]], Any] = ", ".join, **follows: str
) -> Iterator[tuple[str, list[tuple[Any, str]], str]]:
    """For each kind: the corpora, ``listed`` by what was found in them, and what follows."""
    kinds: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in FOLLOWS}
    for caution in found:
        kinds[caution.kind][caution.finding].append(caution.corpus)
    for kind, findings in kinds.items():
        if findings:
            parts = [(listed(names), finding) for finding, names in findings.items()]
            yield kind, parts, follows.get(kind, FOLLOWS[kind])


def warn(found: Iterable[Caution], **follows: str) -> None:
    """One warning for each kind of caution, from the line that called this function's caller."""
    for _, parts, then in sentences(found, ", ".join, **follows):
        said = "; in ".join(f"{names}, {finding}" for names, finding in parts)
        warnings.warn(f"In {said}, so {then}.", stacklevel=3)
