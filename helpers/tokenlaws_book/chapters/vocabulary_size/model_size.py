"""Does the best size of vocabulary move with the model, as Tao and others (2024) say?

Their law is that the best output layer (entries times width) grows as the weights outside the
embeddings to the power 0.83, when training takes 144 operations for each such weight squared. We
train models of three widths on one text at every size, each with just that budget.

**The rules**, which were fixed before these models were trained. We had seen two other models: one
of two layers and width 64, and one of four layers and width 256. Both did best a byte at about
eight times the law's size. They are shown, and take no part in a verdict.

There are two ``SCORES``. Ours is the loss a byte, and it alone decides the advice. Theirs is the
loss a token, less a unigram model's. The law gets a verdict under each.

A model's *optimum* is the bottom of the parabola, in ln(size), through its lowest mean score and
the two beside it. If the lowest is at an end of the list, that end stands in, and the optimum is
not *bracketed*. Its 95% interval comes from finding it again in many draws of noise. Each mean is
disturbed by the spread between the model's seeds, itself drawn to allow for how few they are, and
by the margin over the documents between the best size and its neighbours.

- **Direction.** The slope of ln(optimum) on ln(weights) holds if its interval is above 0, and fails
  if it is below.
- **Exponent.** It fails if the interval leaves out 0.83. It holds if the interval has 0.83 and
  leaves out 0.5, which is what a size that never moved would give.
- **Level.** The geometric mean of the optimum over the law's size holds if its interval is within
  a factor of ``FACTOR`` of 1, and fails if it is wholly outside that.

Anything else is undecided. The exponent and the level use only bracketed optima, and need two.

A rule *picks well* for a model if its regret in loss a byte is at most ``WELL``, and no more than
that of either baseline: always 3,000 entries, and a size at random. Zipf's fit is read in three
ways: the highest R², the exponent nearest 1, and the smallest size whose R² is within ``LEVEL`` of
the highest, a tolerance that had suited the four-layer model. ``recommend`` is judged beside them.

Models this small will lose to the 5-gram, and are hundreds of times smaller than any that the law
was fitted to. So a verdict says whether the law reaches down to them, and cannot refute it.
"""

from typing import Any

import numpy as np
import pandas as pd

from tokenlaws.support import seeds
from tokenlaws.tokenisers import size_law
from tokenlaws_book.chapters.vocabulary_size import vocabulary_size as sizes

FACTOR, WELL, LEVEL = 2, 0.01, 0.1
SCORES = {"loss": "loss a byte", "normalised": "Tao's normalised loss"}
UNIGRAM, LEVELS_OFF, ADVISED = "1-gram", "R² levels off", "tokenisers.recommend"
ZIPF = ["highest R²", LEVELS_OFF, "exponent nearest 1"]
MODEL = ["layers", "width", *sizes.TEXT]
_DRAWS = 4000


def blocks(layers: Any, width: Any) -> Any:
    """The weights of a transformer's matrices, outside its embeddings."""
    return 12 * layers * width**2


def with_unigram(trained: pd.DataFrame, losses: pd.DataFrame) -> pd.DataFrame:
    """The ``trained`` rows whose tokens a unigram model had too, with its loss as ``unigram``."""
    own = losses[losses.model == UNIGRAM].groupby([*sizes.TEXT, "size"]).loss.mean()
    return trained.merge(own.rename("unigram").reset_index())


def curves(trained: pd.DataFrame) -> pd.DataFrame:
    """For each model and size: both mean scores, and each one's ``excess`` over its lowest.

    That of the ``loss`` is a share of the lowest, and that of the ``normalised`` is in nats.
    """
    columns = ["loss", "unigram", "bytes_per_token", "exponent", "r_squared"]
    groups = trained.groupby([*MODEL, "size"])
    found = groups[columns].mean().assign(seeds=groups.size()).reset_index()
    found["normalised"] = _scored(found, "normalised", found.loss)
    lowest = found.groupby(MODEL)[list(SCORES)].transform("min")
    return found.assign(
        loss_excess=found.loss / lowest.loss - 1,
        normalised_excess=found.normalised - lowest.normalised,
    )


def _scored(curve: pd.DataFrame, score: str, losses: Any) -> Any:
    if score == "loss":
        return losses
    return (losses - curve.unigram.to_numpy()) * curve.bytes_per_token.to_numpy()


def bottom(entries: Any, scores: Any) -> Any:
    """For each row of ``scores``, the bottom of the parabola round its lowest point."""
    logs, lowest = np.log(np.asarray(entries, float)), np.argmin(scores, axis=1)
    inside, found = (lowest > 0) & (lowest < len(logs) - 1), logs[lowest]
    three = lowest[inside, None] + [-1, 0, 1]
    x, y = logs[three], np.take_along_axis(scores[inside], three, axis=1)
    slopes, middles = np.diff(y) / np.diff(x), (x[:, 1:] + x[:, :-1]) / 2
    found[inside] = middles[:, 0] - slopes[:, 0] * np.diff(middles)[:, 0] / np.diff(slopes)[:, 0]
    return np.exp(found)


def _disturbed(rows: pd.DataFrame, curve: pd.DataFrame, draws: np.random.Generator) -> Any:
    """One model's mean losses, as they are and then in ``_DRAWS`` draws of noise."""
    freedom = len(rows) - len(curve)
    spread = ((rows.loss - rows.groupby("size").loss.transform("mean")) ** 2).sum()
    of_seeds = spread / draws.chisquare(freedom, (_DRAWS, 1)) / curve.seeds.to_numpy()
    first = rows[rows.seed == rows.seed.min()].sort_values("size").reset_index(drop=True)
    margin = first.excess_margin[abs(first.index - first.loss.idxmin()) == 1].mean()
    of_documents = (margin * first.loss.min() / 1.96) ** 2 / 2
    noise = draws.normal(0, np.sqrt(of_seeds + of_documents))
    return curve.loss.to_numpy() + np.vstack([np.zeros(len(curve)), noise])


def optima(trained: pd.DataFrame) -> pd.DataFrame:
    """Each model's ``best`` size by each ``score``, from ``low`` to ``high``, and the ``law``'s.

    A model needs three sizes, and a second seed at one of them. ``draws`` starts with ``best``.
    """
    found = []
    for model, rows in trained.groupby(MODEL):
        about, curve = dict(zip(MODEL, model, strict=True)), curves(rows)
        if len(curve) < 3 or len(curve) == len(rows):
            continue
        losses = _disturbed(rows, curve, seeds.stream(0, f"optimum {rows.width.iloc[0]}"))
        weights = blocks(about["layers"], about["width"])
        about |= {"blocks": weights, "law": size_law.published(weights, rows.width.iloc[0])}
        for score in SCORES:
            draws = bottom(curve["size"], _scored(curve, score, losses))
            low, high = np.quantile(draws[1:], [0.025, 0.975])
            inside = 0 < curve[score].argmin() < len(curve) - 1
            own = {"score": score, "best": draws[0], "low": low, "high": high, "bracketed": inside}
            found.append(about | own | {"draws": draws})
    return pd.DataFrame(found)


def _slope(rows: pd.DataFrame, heights: Any) -> Any:
    return np.polyfit(np.log(rows.blocks.to_numpy(float)), np.log(heights), 1)[0].round(9)


def _verdict(claim: str, low: float, high: float) -> str:
    if claim == "direction":
        holds, fails = low > 0, high < 0
    elif claim == "exponent":
        fails = not low <= size_law.EXPONENT <= high
        holds = not fails and low > 0.5
    else:
        holds, fails = low >= 1 / FACTOR and high <= FACTOR, low > FACTOR or high < 1 / FACTOR
    return "holds" if holds else "fails" if fails else "undecided"


def verdicts(found: pd.DataFrame) -> pd.DataFrame:
    """From :func:`optima`: each ``claim``'s ``value`` and ``verdict``, under each ``score``."""
    judged = []
    for score, rows in found.groupby("score"):
        inner, draws = rows[rows.bracketed], {"direction": _slope(rows, np.stack(rows.draws))}
        if len(inner) >= 2:
            best = np.stack(inner.draws)
            draws["exponent"] = _slope(inner, best * inner[["width"]].to_numpy())
            draws["level"] = np.exp(np.log(best / inner[["law"]].to_numpy()).mean(0))
        for claim in ("direction", "exponent", "level"):
            row = {"score": score, "claim": claim, "verdict": "undecided"}
            if claim in draws:
                low, high = np.quantile(draws[claim][1:], [0.025, 0.975])
                row |= {"value": draws[claim][0], "low": low, "high": high}
                row["verdict"] = _verdict(claim, low, high)
            judged.append(row)
    return pd.DataFrame(judged)


def choices(trained: pd.DataFrame) -> pd.DataFrame:
    """For each model and ``predictor``: its ``pick`` and ``regret``, and if it picks ``well``."""
    found = []
    for model, rows in trained.groupby(MODEL):
        curve = curves(rows).set_index("size")
        picks = {name: sizes.PREDICTORS[name](curve) for name in ZIPF if name != LEVELS_OFF}
        picks[LEVELS_OFF] = curve.index[curve.r_squared >= curve.r_squared.max() - LEVEL][0]
        picks[ADVISED] = sizes.nearest(curve.index, rows.recommended.iloc[0])
        picks[sizes.MIDDLE] = sizes.nearest(curve.index, 3000)
        regrets = {name: curve.loss_excess[picks[name]] for name in [*ZIPF, ADVISED, sizes.MIDDLE]}
        regrets[sizes.RANDOM] = curve.loss_excess.mean()
        bar = min(WELL, regrets[sizes.MIDDLE], regrets[sizes.RANDOM])
        for name, regret in regrets.items():
            own = {"predictor": name, "pick": picks.get(name), "regret": regret}
            found.append(dict(zip(MODEL, model, strict=True)) | own | {"well": regret <= bar})
    return pd.DataFrame(found)
