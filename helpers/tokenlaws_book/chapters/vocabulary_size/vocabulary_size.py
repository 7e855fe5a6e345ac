"""Which size of vocabulary gives a model its lowest loss, and which cheap statistic finds it?

A *case* is one corpus, amount of text, boundary rule and model, with every size that its text can
fill. Half of the held-out documents measure the loss, in nats a byte, and no predictor sees them.
In each case, each predictor picks one size. Its *regret* is the loss there over the lowest loss,
less 1. Seeds are averaged first.

**The rule.** The winner is the predictor with the lowest mean regret over the transformer's cases.
Any within ``TIE`` of that are level with it, and among those the lowest mean regret over the
5-gram's cases decides. (The 5-gram cannot come first as a judge, since it is a predictor too.) A
predictor is *a guide* if, under both models, its mean regret is below that of both baselines: a
size drawn at random, and always the middle size. Zipf's law is a guide if the exponent or R² is.

As elsewhere in the book, a transformer that loses to the 5-gram supports no verdict. A case in
which its best loss is above the 5-gram's best is reported apart, as ``WEAK``. If no case is left,
the 5-gram alone judges, and then its own win shows only that it repeats on new documents.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import entropy, zipf
from tokenlaws.support import ratios
from tokenlaws.support.errors import InputError
from tokenlaws.tokenisers import held_out as tokenisation
from tokenlaws.tokenisers.advice import (  # noqa: F401  released copies find them here
    CLOSE,
    GROWTH,
    ORDER,
    SAMPLE,
    Advice,
    nearest,
    recommend,
)

NGRAM, TRANSFORMER, WEAK = "5-gram", "transformer", "weak transformer"
TIE = 0.001
OFTEN, RARE_SHARE = 100, 0.05  # Gowda and May (2020): 95% of the types occur 100 times or more
TEXT = ["corpus", "rule", "text"]
CASE = ["model", *TEXT]

PREDICTORS: dict[str, Callable[[pd.DataFrame], Any]] = {
    "exponent nearest 1": lambda sizes: (sizes.exponent - 1).abs().idxmin(),
    "highest R²": lambda sizes: sizes.r_squared.idxmax(),
    "highest Rényi efficiency": lambda sizes: sizes.renyi_efficiency.idxmax(),
    "most compression": lambda sizes: sizes.bytes_per_token.idxmax(),
    "rarest tokens": lambda sizes: max(sizes.index[sizes.rarest >= OFTEN], default=sizes.index[0]),
    "lowest 5-gram loss": lambda sizes: sizes.validation.idxmin(),
}
"""Each takes the statistics of one case, indexed by rising size, and picks a size."""

MIDDLE, RANDOM = "always the middle size", "a size at random"
HEADINGS = {
    "size": "entries",
    "text": "bytes of text",
    "loss": "nats a byte",
    "size_ngram": "the 5-gram's entries",
    "loss_ngram": "its nats a byte",
    "guide": "a guide?",
}
VERSUS = ["rule", "text", "size", "loss", "size_ngram", "loss_ngram"]
REGRETS = {model: f"regret with the {model} (%)" for model in (TRANSFORMER, NGRAM, WEAK)}


def statistics(ids: Any, text: int) -> dict[str, float]:
    """What the predictors read from the tokens of ``text`` bytes of training text."""
    counts = np.bincount(ids)
    line = zipf.fit_ols(counts)
    return {
        "exponent": line.exponent,
        "r_squared": line.r_squared,
        "renyi_efficiency": entropy.renyi_efficiency(counts),
        "bytes_per_token": text / len(ids),
        "rarest": float(np.quantile(counts[counts > 0], RARE_SHARE, method="lower")),
    }


def by_document(losses: Any, lengths: Any) -> Any:
    """Each document's nats, from those of its tokens."""
    return np.diff(np.append(0, np.cumsum(losses))[np.append(0, np.cumsum(lengths))])


def tabulate(
    rows: list[dict[str, Any]], held_out: Sequence[str], validate: bool = True
) -> pd.DataFrame:
    """One case's rows, with each one's ``nats`` by document turned into losses a byte.

    ``validation`` is from the first half of the documents, and ``loss`` from the second.
    Without ``validate``, they all go to ``loss``.
    ``excess_margin`` is the 95% margin of a row's loss over the lowest, on the same documents.
    """
    table, sizes = pd.DataFrame(rows), in_bytes(held_out)
    nats, half = np.column_stack(table.pop("nats")), len(held_out) // 2 if validate else 0
    if validate:
        table["validation"] = nats[:half].sum(0) / sizes[:half].sum()
    table["loss"] = nats[half:].sum(0) / sizes[half:].sum()
    table["excess_margin"] = ratios.with_margin(nats[half:], nats[half:, [table.loss.argmin()]])[1]
    return table


def curves(losses: pd.DataFrame) -> pd.DataFrame:
    """For each case and size: the mean ``loss``, and its ``excess`` over the lowest in the case."""
    means = losses.groupby([*CASE, "size"], sort=False, as_index=False).agg(
        loss=("loss", "mean"), excess_margin=("excess_margin", "max"), seeds=("loss", "size")
    )
    return means.assign(excess=means.loss / means.groupby(CASE).loss.transform("min") - 1)


def best(losses: pd.DataFrame) -> pd.DataFrame:
    """The row of :func:`curves` with the lowest loss in each case."""
    found = curves(losses)
    return found.loc[found.groupby(CASE, sort=False).loss.idxmin()]


def versus(losses: pd.DataFrame) -> pd.DataFrame:
    """Each transformer case at its best size, beside the 5-gram at its own best."""
    found = best(losses)
    own, theirs = (found[found.model == model] for model in (TRANSFORMER, NGRAM))
    both = own.merge(theirs[[*TEXT, "size", "loss"]], on=TEXT, suffixes=("", "_ngram"))
    return both.assign(over_ngram=both.loss / both.loss_ngram - 1)


def growth(losses: pd.DataFrame) -> pd.Series:
    """For each rule, the slope of ln(best size) on ln(text), within corpora, under the 5-gram.

    It is fitted where the advice uses it, from ``SAMPLE`` up.
    """
    cases = best(losses[losses.model == NGRAM])
    cases = cases[cases.text >= SAMPLE]
    logs = np.log(cases[["text", "size"]])
    centred = logs - logs.groupby([cases.rule, cases.corpus]).transform("mean")
    sums = centred.mul(centred.text, axis=0).groupby(cases.rule).sum()
    return sums["size"] / sums.text


def choices(losses: pd.DataFrame) -> pd.DataFrame:
    """For each case and ``predictor``: its ``pick``, the ``best`` size, and the ``regret``."""
    known = losses[losses.model == NGRAM].set_index([*TEXT, "size"]).sort_index()
    rows = []
    for case, curve in curves(losses).groupby(CASE, sort=False):
        excess = curve.set_index("size").excess.sort_index()
        if not all((*case[1:], size) in known.index for size in excess.index):
            raise InputError("Each arm's texts, rules and sizes must be in a 5-gram arm too.")
        sizes = known.loc[case[1:]].loc[excess.index]
        picks = {name: pick(sizes) for name, pick in PREDICTORS.items()}
        picks[MIDDLE] = nearest(excess.index, np.median(tokenisation.SIZES))
        about = dict(zip(CASE, case, strict=True)) | {"best": excess.idxmin()}
        rows += [about | {"predictor": n, "pick": s, "regret": excess[s]} for n, s in picks.items()]
        rows.append(about | {"predictor": RANDOM, "regret": excess.mean()})
    return pd.DataFrame(rows)


def _judged(rows: pd.DataFrame, losses: pd.DataFrame) -> pd.DataFrame:
    """Rows of cases, in which a transformer that loses to the 5-gram is called ``WEAK``."""
    rows = rows.merge(versus(losses)[[*TEXT, "over_ngram"]], how="left")
    rows.loc[(rows.model == TRANSFORMER) & (rows.over_ngram >= 0), "model"] = WEAK
    return rows


def comparable(losses: pd.DataFrame) -> pd.DataFrame:
    """The rows whose text, rule and size a 5-gram had too. The predictors are read from those."""
    return losses.merge(losses.loc[losses.model == NGRAM, [*TEXT, "size"]].drop_duplicates())


def ranking(losses: pd.DataFrame) -> pd.DataFrame:
    """Mean regret under each model, and whether a predictor is a ``guide``. The winner is first."""
    cases = _judged(choices(losses), losses)
    regret = cases.pivot_table("regret", "predictor", "model", sort=False).rename_axis(columns=None)
    judges, baselines = (
        [model for model in (TRANSFORMER, NGRAM) if model in regret],
        [MIDDLE, RANDOM],
    )
    rivals = regret.drop(baselines).sort_values(judges, kind="stable")
    level = rivals[rivals[judges[0]] <= rivals[judges[0]].min() + TIE].sort_values(
        NGRAM, kind="stable"
    )
    order = [*level.index, *rivals.index.drop(level.index), *baselines]
    guide = (regret < regret.loc[baselines].min())[judges].all(axis=1)
    return regret.filter([*judges, WEAK]).assign(guide=guide).loc[order]


def levelling(losses: pd.DataFrame, tolerance: float) -> pd.Series:
    """Mean regret under each judge, of the smallest size within ``tolerance`` of the best R²."""
    fits = losses.groupby([*CASE, "size"], as_index=False).r_squared.first()
    rows = curves(losses).merge(fits).sort_values("size")
    level = rows[rows.r_squared >= rows.groupby(CASE).r_squared.transform("max") - tolerance]
    picks = _judged(level.groupby(CASE).head(1), losses)
    return picks.groupby("model").excess.mean().filter([TRANSFORMER, NGRAM])


def in_bytes(docs: Sequence[str]) -> Any:
    """The length of each document in UTF-8."""
    return np.array([len(doc.encode()) for doc in docs])
