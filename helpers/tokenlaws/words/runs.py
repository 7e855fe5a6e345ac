"""Runs of words (n-grams) within documents, found in time proportional to the text.

The runs of a corpus are an encoded corpus too, in which each "word" is a run. So whatever counts
words also counts runs. A run is known by a 64-bit key. Among ten million different runs, two share
a key about once in 400,000 texts.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np
import pandas as pd

from tokenlaws import words
from tokenlaws.support.errors import listed

_ODD = np.uint64(0x9E3779B97F4A7C15)
EVERY = slice(None)
Encoder = Callable[[list[str], str], words.Encoded]
IN_PLACE: Encoder = partial(words.encode, min_words=0)


def encode_together(
    groups: Iterable[Iterable[str]],
    rule: str,
    encode: Encoder = IN_PLACE,
) -> list[words.Encoded]:
    """Groups of documents with one vocabulary, so that their runs compare. None is dropped."""
    lists = [listed(group) for group in groups]
    whole = encode(list(chain(*lists)), rule)
    edges = accumulate(map(len, lists), initial=0)
    return [whole.take(slice(start, end)) for start, end in pairwise(edges)]


def of(text: words.Encoded, length: int) -> words.Encoded:
    """The runs of ``length`` words in each document. The ``vocabulary`` holds their keys."""
    marks = pd.util.hash_array(np.arange(1, len(text.vocabulary) + 1))[text.ids]
    keys = marks.copy()
    for ahead in range(1, min(length, len(keys))):
        keys *= _ODD
        keys[:-ahead] += marks[ahead:]
    whole_runs = replace(text, ids=keys).take(EVERY, np.maximum(text.lengths - length + 1, 0))
    ids, vocabulary = pd.factorize(whole_runs.ids)
    return words.Encoded(ids.astype(np.int32), whole_runs.lengths, vocabulary)
