"""Which size of vocabulary gives a model its lowest loss, and which cheap rule finds that size?

A *case* is one corpus, amount of text, boundary rule and model, with every size that its text can
fill. In each case, each rule picks one size. Its *regret* is the share by which the loss there is
above the lowest loss. Seeds are averaged first.

A rule is *a guide* if, under the transformer and under the 5-gram, its mean regret is below that of
both baselines. A transformer that loses to the 5-gram is ``WEAK``, and judges nothing.
"""

from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd

from tokenlaws.tokenisers import advice, held_out, size_law

NGRAM, TRANSFORMER, WEAK = "5-gram", "transformer", "weak transformer"
TEXT = ["corpus", "rule", "text"]
CASE = ["model", *TEXT]
MIDDLE, RANDOM = "always the middle size", "a size at random"
TOLERANCE = 0.1  # of R². It was chosen with the recorded results in view

Rule = Callable[[pd.DataFrame], Hashable]  # from one case's statistics, by rising size, to a size
RULES: dict[str, Rule] = {
    "exponent nearest 1": lambda sizes: (sizes.exponent - 1).abs().idxmin(),
    "highest R²": lambda sizes: sizes.r_squared.idxmax(),
    "R² levels off": lambda sizes: (sizes.r_squared >= sizes.r_squared.max() - TOLERANCE).idxmax(),
    "highest Rényi efficiency": lambda sizes: sizes.renyi_efficiency.idxmax(),
    "most compression": lambda sizes: sizes.bytes_per_token.idxmax(),
    "rarest tokens": lambda sizes: max(sizes.index[sizes.rarest >= 100], default=sizes.index[0]),
    "lowest 5-gram loss": lambda sizes: sizes.validation.idxmin(),
    MIDDLE: lambda sizes: advice.nearest(sizes.index, np.median(held_out.SIZES)),
}


def by_document(losses: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each document's nats, from those of its tokens."""
    return np.diff(np.append(0, np.cumsum(losses))[np.append(0, np.cumsum(lengths))])


def curves(losses: pd.DataFrame) -> pd.DataFrame:
    """For each case and size: the mean ``loss``, and its ``excess`` over the lowest in the case."""
    means = losses.groupby([*CASE, "size"], as_index=False).agg(
        loss=("loss", "mean"), excess_margin=("excess_margin", "max")
    )
    return means.assign(excess=means.loss / means.groupby(CASE).loss.transform("min") - 1)


def best(losses: pd.DataFrame) -> pd.DataFrame:
    """The row of :func:`curves` with the lowest loss in each case."""
    return curves(losses).sort_values("loss").drop_duplicates(CASE).sort_index()


def versus(losses: pd.DataFrame) -> pd.DataFrame:
    """Each transformer at its best size, beside the 5-gram at its own best."""
    cases = best(losses)
    own, ngram = cases[cases.model == TRANSFORMER], cases[cases.model == NGRAM]
    return own.merge(ngram, on=TEXT, suffixes=("", "_ngram"))


def choices(losses: pd.DataFrame) -> pd.DataFrame:
    """For each case and ``predictor``, its ``pick`` and ``regret``.

    The rules read the 5-gram's rows, so only the texts and sizes that a 5-gram had are used.
    """
    statistics = losses[losses.model == NGRAM].drop_duplicates([*TEXT, "size"])
    both = curves(losses).merge(statistics, on=[*TEXT, "size"], suffixes=("", "_ngram"))
    rows = []
    for case, curve in both.groupby(CASE):
        sizes = curve.set_index("size")
        weak = case[0] == TRANSFORMER and sizes.loss.min() >= sizes.loss_ngram.min()
        about = (WEAK if weak else case[0], *case[1:])
        for name, rule in RULES.items():
            rows.append((*about, name, rule(sizes), sizes.excess[rule(sizes)]))
        rows.append((*about, RANDOM, np.nan, sizes.excess.mean()))
    return pd.DataFrame(rows, columns=[*CASE, "predictor", "pick", "regret"])


def regrets(losses: pd.DataFrame) -> pd.DataFrame:
    """Each rule's mean regret in percent, with a column for each model. The best rule is first."""
    means = 100 * choices(losses).pivot_table("regret", "predictor", "model")
    means = means.filter([TRANSFORMER, NGRAM, WEAK]).rename_axis(columns=None)
    return means.sort_values(list(means))


def guides(means: pd.DataFrame) -> pd.Series:
    """Whether each rule of :func:`regrets` beats both baselines under every model that judges."""
    judges = means.filter([TRANSFORMER, NGRAM])
    return (judges < judges.loc[[MIDDLE, RANDOM]].min()).all(axis=1)


def growth(losses: pd.DataFrame) -> pd.Series:
    """For each boundary rule, the slope of ln(the 5-gram's best size) on ln(text), within corpora.

    It is fitted where the advice uses it, on texts larger than the advice's sample.
    """
    cases = best(losses[(losses.model == NGRAM) & (losses.text >= advice.SAMPLE)])
    logs = np.log(cases[["text", "size"]])
    centred = logs - logs.groupby([cases.rule, cases.corpus]).transform("mean")
    sums = centred.mul(centred.text, axis=0).groupby(cases.rule).sum()
    return sums["size"] / sums.text


def between_seeds(losses: pd.DataFrame) -> float:
    """The largest share by which another seed changed a loss."""
    repeats = losses.groupby([*CASE, "size"]).loss
    return float((repeats.max() / repeats.min()).max() - 1)


def by_the_law(losses: pd.DataFrame, layers: int, width: int) -> tuple[float, float, int]:
    """The largest transformer within words: its weights, the law's size, and its own best size."""
    own = losses[(losses.model == TRANSFORMER) & (losses.rule == "within words")]
    row = own.loc[own.loss.idxmin()]
    weights = width * (12 * layers * width + row["size"])
    model = size_law.Model(weights, row.passes * row.text / row.bytes_per_token)
    return weights, model.entries * model.width / width, row["size"]
