"""Corpora side by side: at equal numbers of words, at equal document lengths, and word by word."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from tokenlaws import description, entropy, heaps, uncertainty, words, zipf
from tokenlaws.description import BETA, TYPES, Text
from tokenlaws.heaps import trials
from tokenlaws.support import seeds
from tokenlaws.support.errors import InputError, check_integer

__all__ = ["compare"]

UNEQUAL = 1.1
"""Documents differ in length if one corpus's mean is this many times another's."""
ONE_LANGUAGE = 0.15
"""Texts in one language usually have a larger :func:`overlap`."""


def _exponent(counts: Any) -> float:
    enough = np.count_nonzero(counts) >= description.MIDDLE[0] + 2
    return zipf.fit_ols(counts, description.MIDDLE).exponent if enough else np.nan


def _row(text: words.Encoded, size: int, seed: int) -> dict[str, float]:
    part = text.sample(size, seed)
    if size < 20 * text.lengths.mean() or len(part.lengths) < 10:
        step = min(100, size // 20)
        text = part = replace(part, lengths=np.diff([*range(0, size, step), size]))
    row = heaps.estimate(text, [size], seed=seed).iloc[0].to_dict()
    for name, statistic in (("exponent", _exponent), ("entropy", entropy.shannon)):
        row[name] = statistic(part.counts())
        row[f"{name}_margin"] = uncertainty.margin(part, statistic, seed=seed)
    return row


def compare(
    corpora: Mapping[str, Iterable[str]],
    size: int | None = None,
    rule: str = "words",
    seed: int = 0,
) -> pd.DataFrame:
    """Corpora side by side, each at the same number of words.

    Args:
        corpora: Each corpus's documents, under its name.
        size: The words to take from each, at least 100. The default is all of the smallest.
        rule: One of ``words.RULES``. Every document is kept.
        seed: Seeds the samples and the margins.

    Returns:
        One row a corpus: ``tokens`` (the size), ``types``, Heaps' ``beta``, ``singletons``, Zipf's
        ``exponent`` over ranks 10 to 1,000, ``entropy`` in nats a word, and the ``rule``. A column
        ``x_margin`` is the half-width of a 95% interval on ``x``.
    """
    if not isinstance(corpora, Mapping) or not corpora:
        raise InputError('Expected documents by name, such as {"human": docs, "model": others}.')
    texts = {name: words.encode(docs, rule, min_words=1) for name, docs in corpora.items()}
    least = min(len(text.ids) for text in texts.values())
    if least < 100:
        raise InputError(f"The smallest corpus has {least} words, and a comparison needs 100.")
    check_integer("size", size := least if size is None else size, 100, least)
    table = pd.DataFrame.from_dict({n: _row(t, size, seed) for n, t in texts.items()}, "index")
    names = ("types", "beta", "singletons", "exponent", "entropy")
    table = table[["tokens", *(name + end for name in names for end in ("", "_margin"))]].round(3)
    whole = list(table.filter(regex="tokens|types|singletons"))
    table[whole] = table[whole].round().astype(int)
    return table.assign(rule=rule).rename_axis("corpus")


def _at_size(sample: Any, size: int, seed: int) -> pd.DataFrame:
    """The statistics of ``size`` words. Documents too long to give twenty are cut into passages."""
    part: Any
    if isinstance(sample, words.Encoded):
        part = sample.sample(size, seed)
        if size < 20 * sample.lengths.mean() or len(part.lengths) < 10:
            sample = part = part.passages(longer_than=0)
    else:
        sample = part = trials.part(sample, size, seed)
    table = description.with_margins(part, seed).set_index("statistic")
    grown = description.growth(sample, seed, size).iloc[0]
    table.loc[BETA] = grown.beta, grown.beta_margin
    table.loc[TYPES] = grown.types, grown.types_margin
    return table.reset_index()


def _table(texts: Sequence[Text], samples: Sequence[Any], size: int, seed: int) -> pd.DataFrame:
    parts = [
        _at_size(sample, size, seed).assign(corpus=text.name, rule=text.rule, tokens=size)
        for text, sample in zip(texts, samples, strict=True)
    ]
    columns = ["corpus", "rule", "tokens", "statistic", "value", "value_margin"]
    return pd.concat(parts, ignore_index=True)[columns]


def equal_words(texts: Sequence[Text], seed: int) -> pd.DataFrame:
    """Each ``corpus``'s statistics, in a sample of as many ``tokens`` as the smallest has."""
    return _table(texts, [text.sample for text in texts], min(text.size for text in texts), seed)


def lengths_differ(texts: Sequence[Text]) -> bool:
    means = [text.encoded.lengths.mean() for text in texts if text.encoded is not None]
    return len(means) > 1 and max(means) > UNEQUAL * min(means)


def _rotated(text: words.Encoded, seed: int) -> words.Encoded:
    """Each document begun at a random word. Openings are more alike than the rest of a text."""
    ends = np.cumsum(text.lengths)
    cuts = ends - 1 - seeds.stream(seed, "rotation").integers(text.lengths)
    parts = np.split(text.ids, np.column_stack([cuts, ends]).ravel()[:-1])
    return replace(text, ids=np.concatenate([parts[i ^ 1] for i in range(len(parts))]))


def equal_lengths(texts: Sequence[Text], seed: int) -> pd.DataFrame | None:
    """As :func:`equal_words`, on random stretches of equal lengths; None if too little is left."""
    kept = {text: _rotated(text.encoded, seed) for text in texts if text.encoded is not None}
    matched = heaps.match_lengths(list(kept.values()), seed)
    size, documents = len(matched[0].ids), len(matched[0].lengths)
    types = min(len(text.counts()) for text in matched)
    if size < description.LEAST_WORDS or types < description.LEAST_TYPES:
        return None
    return _table(list(kept), matched, size, seed).assign(documents=documents)


def side_by_side(table: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """Two corpora's rows of such a table, and the ``difference``: the second less the first."""
    a, b = (
        table[table.corpus == name].set_index("statistic")[["value", "value_margin"]]
        for name in (first, second)
    )
    gap = (b - a).assign(value_margin=np.hypot(a.value_margin, b.value_margin))
    sides = {"first": a, "second": b, "difference": gap}
    return pd.concat([t.set_axis([n, f"{n}_margin"], axis=1) for n, t in sides.items()], axis=1)


def differences(table: pd.DataFrame) -> pd.DataFrame:
    """Each ``corpus`` less each earlier ``baseline`` whose words were cut by the same rule.

    ``clear`` says whether the difference is larger than its 95% margin.
    """
    pairs = table.merge(table, on=["rule", "tokens", "statistic"], suffixes=("_before", ""))
    order = {name: place for place, name in enumerate(table.corpus.unique())}
    pairs = pairs[pairs.corpus.map(order) > pairs.corpus_before.map(order)]
    found = pairs[["corpus", "corpus_before", "tokens", "statistic"]].assign(
        difference=pairs.value - pairs.value_before,
        difference_margin=np.hypot(pairs.value_margin, pairs.value_margin_before),
        clear=lambda rows: rows.difference.abs() > rows.difference_margin,
    )
    return found.rename(columns={"corpus_before": "baseline"}).reset_index(drop=True)


def _shares(texts: Sequence[Text]) -> dict[str, pd.Series]:
    """Each word's share of its corpus. A spectrum has no words."""
    return {t.name: t.counts / t.size for t in texts if t.counts.index.name == "word"}


def overlap(texts: Sequence[Text]) -> pd.DataFrame:
    """For each pair, the ``shared`` part of their text: Σ min(p, q) over their words' shares."""
    rows = [
        (first, second, np.minimum(*p.align(q, join="inner")).sum())
        for (first, p), (second, q) in combinations(_shares(texts).items(), 2)
    ]
    return pd.DataFrame(rows, columns=["baseline", "corpus", "shared"])


def distinctive(texts: Sequence[Text], top: int = 12) -> pd.DataFrame:
    """The words that most set each corpus apart from the others, with their rates in 10,000 words.

    A word with the share p ``here`` and a lower mean share q ``elsewhere`` has the ``score``
    (p ln(p/m) + q ln(q/m)) / 2, with m = (p + q) / 2: its part of the Jensen-Shannon divergence, in
    nats. Every corpus weighs the same, whatever its size. A word must occur five times.
    """
    shares, found = _shares(texts), []
    if len(shares) < 2:
        return pd.DataFrame(columns=["corpus", "word", "here", "elsewhere", "score"])
    total = pd.concat(shares.values()).groupby(level=0).sum()
    for text in (text for text in texts if text.name in shares):
        p = shares[text.name][text.counts >= 5]
        q = ((total[p.index] - p) / (len(shares) - 1)).clip(lower=0)
        score = (special.rel_entr(p, (p + q) / 2) + special.rel_entr(q, (p + q) / 2)) / 2
        rows = pd.DataFrame({"corpus": text.name, "here": 1e4 * p, "elsewhere": 1e4 * q})
        found.append(rows.assign(score=score)[p > 1.0001 * q].nlargest(top, "score"))
    return pd.concat(found).reset_index()[["corpus", "word", "here", "elsewhere", "score"]]
