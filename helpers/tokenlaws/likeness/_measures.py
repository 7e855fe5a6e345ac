"""Measures of diversity, beside their human values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from tokenlaws import cautions, comparison, copies
from tokenlaws.diversity import runs
from tokenlaws.likeness import _sides
from tokenlaws.likeness._statistics import Pair, variance
from tokenlaws.support.errors import InputError

MEASURES = {
    "vocabulary": "Distinct words",
    "mtld": "MTLD",
    "mattr": "MATTR",
    "hdd": "HD-D",
    "distinct_2": "Distinct pairs of words",
    "distinct_3": "Distinct triples of words",
    "repetition_within": "Repetition within a document",
    "repetition_between": "Repetition between documents",
    "copying": "Copying from the originals",
}
"""The measures, each with a plain label."""
_RARE = np.isin([*MEASURES], ["repetition_within", "repetition_between", "copying"])
_NUMBERS = [f"{x}{end}" for x in ("value", "human", "difference") for end in ("", "_margin")]


def _statistics(pair: Pair, size: int, holders: pd.Series) -> Any:
    """For each side, a column for each measure."""
    sides = zip(
        pair.vocabulary(),
        pair.lexical(size),
        *map(pair.spectra, (2, 3, 4)),
        pair.copying(holders),
        strict=True,
    )
    return [
        np.transpose(
            [v, *lexical, two.distinct(), three.distinct(), four.within(), four.between(), c]
        )
        for v, lexical, two, three, four, c in sides
    ]


def _compared(pair: Pair, size: int, holders: pd.Series) -> pd.DataFrame:
    text, human = _statistics(pair, size, holders)
    own, amounts = [variance(text), variance(human)], [len(side.ids) for side in pair.sides]
    # A small sample may by luck have none of the few documents that repeat or copy, and so show no
    # spread. It is granted at least the spread of the larger side.
    small, more = int(np.argmin(amounts)), max(amounts) / min(amounts)
    unseen = _RARE * (1 - 1 / more) * np.maximum(own[1 - small] * more - own[small], 0)
    own[small] = own[small] + unseen
    errors = np.sqrt([*own, variance(text - human) + unseen])
    values, t = [text[0], human[0], text[0] - human[0]], special.stdtrit(pair.freedom, 0.975)
    table = pd.DataFrame(np.stack([values, t * errors], 1).reshape(6, -1).T, columns=_NUMBERS)
    with np.errstate(divide="ignore", invalid="ignore"):
        alone = 2 * special.stdtr(pair.freedom, -np.abs(values[2].round(9)) / errors[2])
    p = comparison.holm(np.nan_to_num(alone, nan=1))
    return table.assign(p=np.where(np.isnan(errors[2]), np.nan, p))


def measures(
    texts: Mapping[Any, Iterable[str]],
    reference: Iterable[str],
    *,
    prompts: Iterable[str] | None = None,
    rule: str = "auto",
    seed: int = 0,
) -> pd.DataFrame:
    """Measures of diversity, each beside its human value in as many words.

    ``vocabulary`` is the number of distinct words. ``mtld``, ``mattr`` and ``hdd`` are those of
    ``diversity``, on the documents joined in random order. ``distinct_2`` and ``distinct_3`` are
    ``diversity.distinct``. ``repetition_within`` is ``overlap.repetition`` over all documents, and
    ``repetition_between`` is ``diversity.shared``. ``copying`` is ``diversity.copied`` from the
    whole reference. Its human value is its chance level: what one human document shares with the
    others. The larger side gives its mean over samples of the smaller one's size.

    Args:
        texts: Each text's documents, under its name.
        reference: Human documents: at least ten, with 100 words.
        prompts: The opening of its original that each document was written from, if it was.
        rule: One of ``words.RULES``.
        seed: Seeds the order of the documents and the jackknife's blocks.

    Returns:
        One row for each ``text`` and ``measure``: its ``value``, the ``human`` one and their
        ``difference``, each with a 95% ``_margin`` from a jackknife over documents. ``p`` has
        Holm's correction for that text's measures, and the difference is ``clear`` below 0.05.
        ``documents`` counts the text's that have words, and ``words`` is the amount compared. The
        numbers are NaN for a text with under ten documents or 100 words, and for runs longer than
        its documents.

    Warns:
        UserWarning: The reference holds copies. It is measured as given.

    Example:
        >>> from tokenlaws import corpora, likeness
        >>> docs = corpora.load("sotu", limit=400)
        >>> stuck = [" ".join(doc.split()[:10] * 20) for doc in docs[200:]]
        >>> table = likeness.measures({"stuck": stuck}, docs[:200]).set_index("measure")
        >>> print(table.loc[["mattr", "copying"], ["value", "human", "clear"]].round(1))
                 value  human  clear
        measure
        mattr      0.3    0.8   True
        copying    0.0    0.0  False
    """
    if not isinstance(texts, Mapping) or not texts:
        raise InputError('Expected documents by name, such as {"model": docs}.')
    sides, tables = _sides.read(texts, reference, prompts, rule, seed), []
    cautions.warn(**sides.warnings())
    holders = runs.of(sides.human.ids, sides.human.lengths, copies.RUN).holders()
    for name, text in sides.texts.items():
        pair = Pair(text, sides.human)
        table = pd.DataFrame(np.nan, range(len(MEASURES)), [*_NUMBERS, "p"])
        if pair.enough:
            table = _compared(pair, len(sides.vocabulary), holders)
        table.insert(0, "measure", [*MEASURES])
        table.insert(0, "text", [name] * len(table))
        clear = table.p < comparison.LEVEL
        tables.append(table.assign(clear=clear, documents=len(text.lengths), words=pair.size))
    table = pd.concat(tables, ignore_index=True)
    table.attrs["rule"] = rule
    return table
