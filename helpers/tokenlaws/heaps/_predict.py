"""The vocabulary of more text than there is."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats

from tokenlaws import words
from tokenlaws.heaps import _doubts
from tokenlaws.heaps._average import missed, presence
from tokenlaws.heaps._text import Sample, Text, as_sample, offsets, rule_of
from tokenlaws.support.counts import Counts, grouped, tally
from tokenlaws.support.errors import InputError

TESTED_FACTOR, TESTED_TOKENS = 100, 1000
# The method's own error, as a share of the types, for each (ln of the factor)². In backtests on
# eight corpora these were the 95th percentiles at the worst factor, net of sampling, rounded up.
METHOD_ERROR = {"tokens": 0.02, "documents": 0.03, "passages": 0.03}
_MOST_CLUSTERING = 6  # abstracts and a novel's paragraphs stay below this, and mail often does not
_CHECKS = np.array([2, 10])
_LAST_DOUBLINGS = np.array([[0.25], [0.5], [1]])


@dataclass(frozen=True, eq=False)
class _Seen:
    """A corpus of ``length`` words in ``total`` units. So many ``types`` are in ``values`` units.

    ``clustering`` multiplies the variance that independent words would have. ``reach`` is the
    number of standard errors in a 95% margin beyond the corpus.
    """

    values: Any
    types: Any
    total: int
    length: int
    unit: str = "tokens"
    clustering: float = 1
    reach: float = 1.96
    doubts: dict[str, str] = field(default_factory=dict)

    def met(self, shares: Any) -> Any:
        """For each row of the spectrum, the chance that a word is in a share of the units."""
        return 1 - missed(self.values, shares * self.total, self.total)


def _bend(types: Any, factor: Any) -> Any:
    """ln(types) at ``factor`` times the text, from the types in a quarter, a half and all of it."""
    quarter, half, whole = types
    slopes = np.log2([half / quarter, whole / half])
    before, last = special.logit(np.clip(slopes, 1e-9, 1 - 1e-9))
    # A slope that rises is held instead: carried on, it would make every word new.
    fall = np.minimum((last - before) / np.log(2), -1e-6)
    start = last + fall * np.log(2) / 2  # the last slope belongs to the middle of its doubling
    end = start + fall * np.log(factor)
    return np.log(whole) + (np.logaddexp(0, end) - np.logaddexp(0, start)) / fall


def _by_tokens(counts: Counts) -> _Seen:
    values, types = grouped(counts, whole=True)
    if (total := int(values @ types)) < 4:
        raise InputError("The corpus is too small: a prediction needs 4 words. Use more text.")
    return _Seen(values, types, total, total)


def _by_documents(corpus: words.Encoded) -> _Seen:
    """The documents that hold each word, and how unevenly they bring new ones.

    The clustering is the variance over the mean of the types that one document alone holds, given
    its length. Few documents measure it badly, hence Student's t. Where lengths are uneven, those
    to come may be unlike any here, and the reach is up to twice as long. That rule was chosen on
    abstracts, mail, text messages, source files and a novel.
    """
    source = _doubts.draws(corpus)
    ids, edges, size = corpus.ids, offsets(source.text), len(corpus.vocabulary)
    number = len(edges) - 1
    holders, _ = presence(ids, edges, np.arange(number), size)
    share = ((holders == 1) / np.maximum(tally(ids, size), 1)).astype(np.float32)
    own = np.add.reduceat(share[ids], edges[:-1], dtype=float)
    residuals = own - own.sum() * np.diff(edges) / edges[-1]
    clustering = max(residuals @ residuals / max(own.sum(), 1), 1)
    reach = stats.t.ppf(0.975, source.effective) * (2 - source.effective / number)
    return _Seen(*grouped(holders), number, len(ids), source.unit, clustering, reach, source.doubts)


def _within(seen: _Seen, factor: Any) -> tuple[Any, Any]:
    """The mean curve and its margin, at each ``factor`` of at most 1."""
    met = seen.met(factor[:, None])
    return met @ seen.types, 1.96 * np.sqrt(seen.clustering * (met * (1 - met)) @ seen.types)


def _beyond(seen: _Seen, factor: Any) -> tuple[Any, Any]:
    """The bent curve and its margin, at each ``factor`` over 1."""
    met, types = seen.met(_LAST_DOUBLINGS), seen.types
    known, far = (met @ types)[:, None], factor[:, None]
    logs = _bend(known, far)
    mean = np.exp(logs[:, 0])
    # Each row of the spectrum is a Poisson count: move it by one standard deviation.
    shifts = _bend(known + met * np.sqrt(types), far) - logs
    shifts -= np.log1p(np.sqrt(types) / types.sum())  # the types already seen are certain
    variance = mean**2 * (shifts**2).sum(axis=1) + np.maximum(mean - types.sum(), 0)
    method = mean * METHOD_ERROR[seen.unit] * np.log(factor) ** 2
    return mean, np.hypot(seen.reach * np.sqrt(seen.clustering * variance), method)


def _from_part(seen: _Seen, smaller: float, factor: Any) -> Any:
    """The prediction for ``factor`` times the corpus, from the mean curve of a ``smaller`` part."""
    return np.exp(_bend(seen.met(_LAST_DOUBLINGS / smaller) @ seen.types, smaller * factor))


def _backtest(seen: _Seen, factor: Any, mean: Any) -> tuple[Any, dict[str, str]]:
    """Try the method on an average half and tenth: what to add to the margin, and why.

    It fails if it misses the whole by more than the margin claimed for as long a step. Nothing then
    says which part of the curve to believe, so the margin must hold the parts' predictions too.
    """
    enough = seen.length >= TESTED_TOKENS * _CHECKS
    checks = _CHECKS[enough & (seen.total >= _doubts.LEAST_DOCUMENTS * _CHECKS)]
    errors = np.array([_from_part(seen, check, 1) / seen.types.sum() - 1 for check in checks])
    ahead, allowed = _beyond(seen, checks)
    if not (failed := np.abs(errors) > allowed / ahead).any():
        return 0, {}
    gaps = [np.abs(_from_part(seen, check, factor) - mean) for check in checks]
    doubt = (
        f"The prediction fails its backtest: from 1/{checks[failed][-1]} of this corpus, it misses "
        f"the vocabulary of the whole by {errors[failed][-1]:+.0%}. Its margin has been widened, "
        "and may still not hold. Look for repeated documents, or for rare words that were removed."
    )
    return np.max(gaps, axis=0), {"backtest": doubt}


def _ahead(seen: _Seen, factor: Any) -> tuple[Any, Any, dict[str, str]]:
    """:func:`_beyond`, after the checks that can withdraw or widen it."""
    rows = pd.DataFrame({"count": seen.values, "types": seen.types})
    if seen.unit == "tokens" and _doubts.looks_cut(rows):
        doubt = (
            f"This list looks cut, or its text repeated: no count is below {seen.values[0]:,.0f}. "
            "New words can only be predicted from the rarest ones, so there is no prediction."
        )
        return np.nan, np.nan, {"cut": doubt}
    mean, margin = _beyond(seen, factor)
    extra, doubts = _backtest(seen, factor, mean)
    if seen.clustering > _MOST_CLUSTERING:
        doubts["clustered"] = (
            "A few documents bring many of the new words, as in mail or source code. The text to "
            "come may have kinds of document that this lacks, and then the margin is too narrow."
        )
    if seen.values[0] > 1:
        doubts["closed"] = (
            "Every word comes back, so few new ones are predicted. That is right for a closed "
            "list of words, and wrong if the text is repeated or its rare words were removed."
        )
    return mean, margin + extra, doubts


def _sizes(tokens: ArrayLike) -> Any:
    sizes = np.atleast_1d(np.asarray(tokens))
    numeric = sizes.dtype.kind in "iuf" and sizes.ndim == 1 and len(sizes)
    if not numeric or not np.isfinite(sizes).all() or (sizes < 0).any():
        raise InputError(f"tokens must be a size in words, or a list of them, not {tokens!r:.60}.")
    return sizes


def predict(counts: Sample | Text, tokens: ArrayLike, rule: str | None = None) -> pd.DataFrame:
    """The number of distinct words in more text of the same kind.

    Within the corpus this is the growth curve averaged over all orders. Beyond it the curve's slope
    s, on logarithmic axes, goes on bending: each doubling multiplies s / (1 - s) by the same factor
    as the last one did, but never by more than 1.

    The margin joins sampling error to the method's own, as measured by backtests. Both take the
    corpus to be a random part of the larger text. The opening of a book or of a sorted file is not.
    Nor is a corpus with copies in it, unless what is to come copies it too: drop them first.
    Where a rare document holds a great many new words, the margin falls short: at ten times the
    sample it held for about 80% of samples of source files, and 90% of mail.

    Args:
        counts: Documents or an encoded corpus, if the larger text adds whole documents, as real
            corpora do. Counts or a frequency spectrum, if it adds words at random. For a corpus
            that grows by documents, counts predict too few types, by more than their margin: a
            third too few at ten times a set of abstracts.
        tokens: One size or several, in words.
        rule: The word rule for documents. The default is ``words``.

    Returns:
        The ``types`` in each number of ``tokens``, with a 95% ``types_margin``. Both are NaN beyond
        a list that :func:`looks_cut`. ``attrs`` has the ``rule``, the ``unit`` that is taken to be
        drawn at random (documents, passages or tokens), and any ``doubts``.

    Warns:
        Doubt: The documents are too few, a few bring many of the new words, the list is cut, the
            method fails on parts of this corpus, or a size is over 100 times the corpus or beyond a
            corpus of fewer than 1,000 words.

    Example:
        >>> from tokenlaws import corpora, heaps
        >>> ahead = heaps.predict(corpora.load("sotu", 300), 200_000)
        >>> list(ahead), ahead.attrs
        (['tokens', 'types', 'types_margin'], {'rule': 'words', 'unit': 'documents', 'doubts': {}})
    """
    sizes, sample = _sizes(tokens), as_sample(counts, rule)
    seen = _by_documents(sample) if isinstance(sample, words.Encoded) else _by_tokens(sample)
    factor, doubts = sizes / seen.length, dict(seen.doubts)
    if factor.max() > (TESTED_FACTOR * 1.01 if seen.length >= TESTED_TOKENS else 1):
        doubts["range"] = (
            f"Predicting {sizes.max():,.0f} words from {seen.length:,} is beyond the tested range: "
            f"up to {TESTED_FACTOR} times a corpus of at least {TESTED_TOKENS:,} words. The margin "
            "may be too narrow."
        )
    mean, margin = _within(seen, np.minimum(factor, 1))
    if (beyond := factor > 1).any():
        mean[beyond], margin[beyond], more = _ahead(seen, factor[beyond])
        doubts |= more
    table = pd.DataFrame({"tokens": sizes, "types": mean, "types_margin": margin})
    return _doubts.noted(table, rule_of(sample), seen.unit, doubts)
