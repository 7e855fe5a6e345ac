"""Sampling error for any statistic of word counts."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import stats

from tokenlaws import words
from tokenlaws.support import seeds
from tokenlaws.support.counts import tally
from tokenlaws.support.errors import InputError, check_integer

__all__ = ["margin"]


def margin(
    corpus: words.Encoded | Iterable[str],
    statistic: Callable[[Any], Any],
    splits: int = 12,
    seed: int = 0,
) -> Any:
    """A 95% margin for ``statistic(counts)``, from how it differs between halves of the documents.

    Resampling with replacement would lose rare words, and so shift most of these statistics. The
    margin takes the variance to halve when the text doubles. It says nothing about bias.

    Args:
        corpus: At least ten documents, which are taken to be independent and are cut by the rule
            ``words``. Or the result of ``words.encode``.
        statistic: Takes an array of counts, some of them zero, and gives one number or several.
        splits: The number of random halvings.
        seed: Seeds them.

    Returns:
        Half the interval's width, in the statistic's units: one number for each that it gives.

    Example:
        >>> from tokenlaws import corpora, entropy, uncertainty
        >>> docs = corpora.load("sotu", limit=500)
        >>> print(f"{entropy.shannon(docs):.2f} ± {uncertainty.margin(docs, entropy.shannon):.2f}")
        6.50 ± 0.03
    """
    check_integer("splits", splits, 2)
    if not isinstance(corpus, words.Encoded):
        corpus = words.encode(corpus, "words", min_words=1)
    documents, size = len(corpus.lengths), len(corpus.vocabulary)
    if documents < 10:
        raise InputError("The corpus is too small: intervals need 10 documents.")
    draws, total, gaps = seeds.stream(seed, "margin"), tally(corpus.ids, size), []
    for _ in range(splits):
        chosen = np.repeat(draws.permutation(documents) % 2 == 0, corpus.lengths)
        half = tally(corpus.ids[chosen], size)
        gaps.append(np.subtract(statistic(half), statistic(total - half)))
    return stats.t.ppf(0.975, splits) * np.sqrt(np.mean(np.square(gaps), axis=0)) / 2
