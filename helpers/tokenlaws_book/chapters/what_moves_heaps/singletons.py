"""Sort a text's singletons, the words that occur once, into kinds."""

from collections.abc import Collection, Iterable
from functools import cache

import numpy as np
import pandas as pd
import regex
import wordfreq

from tokenlaws import words
from tokenlaws_book.shared.heaps_paper import RULE

KINDS = ["markup", "own_subject", "other_subjects", "non_words"]
_MARKUP = regex.compile(r"[<>{}\\|=_^#@~*]|\]\(|://|www\.")


@cache
def word_list() -> dict[str, float]:
    """The English words and names of ``wordfreq``, about 320,000, most frequent first."""
    return wordfreq.get_frequency_dict("en", "large")


def kind(written: str, known: Collection[str]) -> str:
    """What a word is, judged as it was written, before its punctuation was deleted.

    A compound is real if all its runs of letters are, and so is a number. ``known`` holds the runs
    of letters in human text on the subject.
    """
    if _MARKUP.search(written):
        return "markup"
    strange = [part for part in words.split(written, "letters") if part not in known]
    if not strange:
        return "own_subject"
    return "other_subjects" if all(part in word_list() for part in strange) else "non_words"


def by_kind(docs: Iterable[str], known: Collection[str]) -> pd.DataFrame:
    """The singletons of each kind in the first 1,000, 2,000, 4,000 ... ``tokens``.

    The 95% margins take documents to be independent, and not words.
    """
    text = pd.DataFrame(
        (
            (number, written, word)
            for number, doc in enumerate(docs)
            for written in doc.split()
            for word in words.split(written, RULE)
        ),
        columns=["document", "written", "word"],
    )
    rows, size = [], 1000
    while size <= len(text):
        once = text.head(size).drop_duplicates("word", keep=False)
        lengths = text.document.head(size).value_counts()
        counts = pd.crosstab(once.document, once.written.map(lambda written: kind(written, known)))
        counts = counts.reindex(lengths.index, columns=KINDS, fill_value=0)
        residuals = counts - np.outer(lengths / size, counts.sum())
        margins = 1.96 * np.sqrt((residuals**2).sum())
        rows.append({"tokens": size, **counts.sum(), **margins.add_suffix("_margin")})
        size *= 2
    return pd.DataFrame(rows)
