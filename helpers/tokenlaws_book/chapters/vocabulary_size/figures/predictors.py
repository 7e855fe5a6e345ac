"""The best size for n-grams and for one transformer, and the cheap rules that try to find it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws_book.chapters.vocabulary_size import model_size, plots
from tokenlaws_book.chapters.vocabulary_size import vocabulary_size as study
from tokenlaws_book.chapters.vocabulary_size.vocabulary_size import (
    HEADINGS,
    MIDDLE,
    NGRAM,
    RANDOM,
    TRANSFORMER,
)
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared.boundaries import ACROSS, WITHIN

exhibits = Exhibits()
BY_EXPONENT, BY_FIT, BY_NGRAM = "exponent nearest 1", "highest R²", "lowest 5-gram loss"
TOLERANCES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2)
BANDS = "Bands are 95% margins over the held-out documents, and leave out the luck of training."


def _main(run: Record, model: str | None = None) -> pd.DataFrame:
    """The losses on the chapter's own corpus, or else on the first arm's."""
    losses, own = run["losses"], run.about["parameters"]["corpus"]
    rows = losses[losses.corpus == (own if own in set(losses.corpus) else losses.corpus.iloc[0])]
    return rows[rows.model == model] if model else rows


def _on_main(run: Record) -> str:
    name = _main(run).corpus.iloc[0]
    return run.label_for(*(label for label, one in run.sources.items() if one["name"] == name))


def _without_the_largest(losses: pd.DataFrame) -> pd.DataFrame:
    return losses[losses["size"] < losses["size"].max()]


def _in_percent(found: pd.DataFrame) -> pd.DataFrame:
    regrets = 100 * found.drop(columns="guide")
    return regrets.assign(guide=found.guide.map({True: "yes", False: "no"}))


@exhibits.figure(
    "The 5-gram's held-out loss a byte, above that of the best size in each case, with 95% bands.",
    "Loss against vocabulary size, for each boundary rule and amount of text.",
    finding="Within words the 5-gram forgives a vocabulary that is too large. Across spaces it "
    "does not. With more text, the small sizes fall behind and the large ones catch up.",
    on=_on_main,
)
def ngram_curves(run: Record) -> Axes | None:
    return plots.excess(study.curves(rows)) if len(rows := _main(run, NGRAM)) else None


@exhibits.figure(
    "The 5-gram's best size, against the amount of training text.",
    "Best vocabulary size against bytes of text, a line for each corpus.",
    finding="The best size grows with the text, and faster within words. A whole novel calls for "
    "only some hundreds of entries, or 1,400 in Chinese.",
)
def best_size(run: Record) -> Axes | None:
    rows = run["losses"][run["losses"].model == NGRAM]
    return plots.best(study.best(rows)) if len(rows) else None


@exhibits.text()
def best_size_said(run: Record) -> str:
    losses = run["losses"]
    best, slopes = study.best(losses[losses.model == NGRAM]), study.growth(losses)
    by_rule = best.pivot(index=["corpus", "text"], columns="rule", values="loss")
    crossing = by_rule[ACROSS] / by_rule[WITHIN] - 1
    return f"""
On the reviews and the abstracts, the best size grows as the text to the power
**{slopes[WITHIN]:.2f}** within words, and {slopes[ACROSS]:.2f} across spaces. These are rough,
since our sizes are a factor of two apart. In {np.sum(best["size"] == losses["size"].min())} of
the {len(best)} cases, all of them from the novels, the smallest size that we tried is the best, so
the true best may be smaller still.

Crossing spaces does not pay here. With each rule at its own best size, it has the higher loss on
{np.sum(crossing > 0)} of the {len(crossing)} texts, by {crossing.median():.1%} in the median.
"""


@exhibits.table(
    "Held-out nats a byte, within words, on a quarter of the training text.",
    finding="The longer the n-gram, the less the size matters.",
    on=_on_main,
    live=False,
    headings=HEADINGS,
)
def orders(run: Record) -> pd.DataFrame:
    rows = _main(run)
    case = rows[(rows.rule == WITHIN) & (rows.share == 0.25) & (rows.model != TRANSFORMER)]
    return case.pivot(index="size", columns="model", values="loss")


@exhibits.figure(
    f"A transformer's held-out loss a byte, above that of the best size, at equal work. {BANDS}",
    "Loss against vocabulary size for a small transformer.",
    finding="A four-layer transformer on 32 MB of reviews, and a far smaller one on 2 MB, both do "
    "best between the smallest size and the largest.",
    on=_on_main,
)
def transformer_curves(run: Record) -> Axes | None:
    return plots.excess(study.curves(rows)) if len(rows := _main(run, TRANSFORMER)) else None


@exhibits.table(
    "Each transformer at its best size, beside the 5-gram at its own. One with the higher loss of "
    "the two is weak.",
    on=_on_main,
    headings=HEADINGS,
)
def versus(run: Record) -> pd.DataFrame | None:
    return found[study.VERSUS] if len(found := study.versus(_main(run))) else None


@exhibits.text()
def transformers_said(run: Record) -> str:
    trained, both = _main(run, TRANSFORMER), study.versus(run["losses"])
    seeds = trained.pivot(index=["rule", "text", "size"], columns="seed", values="loss").dropna()
    strong, weak = both[both.over_ngram < 0].set_index("rule"), both[both.over_ngram >= 0]
    steps, gaps = trained[trained.share == 1].steps, (seeds[1] / seeds[0] - 1).abs()
    return f"""
The transformers on all the text have four layers of width 256 and a context of 256 tokens, and take
from {steps.min():,.0f} steps at the largest size to {steps.max():,.0f} at the smallest. They beat
the 5-gram by {-strong.over_ngram.max():.1%} and {-strong.over_ngram.min():.1%}, so they may judge.
Their best sizes are **{strong["size"][WITHIN]:,} entries within words** and
**{strong["size"][ACROSS]:,} across spaces**, and the loss is lower within words. A second seed near
each best size moved the loss by {gaps.max():.1%} at most. That is as large as the step to a
neighbouring size, so read each best size as good to a factor of two.

The two-layer models on a sixteenth of the text lose to the 5-gram by {weak.over_ngram.min():.0%} or
more, and are weak. All four transformers want a larger vocabulary than the 5-gram does on the same
text.
"""


@exhibits.figure(
    "Three statistics of the token counts, and the 5-gram's loss, on the largest text. A ring "
    "marks the size that each picks.",
    "Four panels against vocabulary size: exponent, R², Rényi efficiency and loss.",
    finding="On 32 MB of reviews, within words, the exponent finds the 5-gram's best size. R² "
    "prefers the largest, and Rényi efficiency one of the smallest.",
    on=_on_main,
)
def predictors(run: Record) -> Axes | None:
    if (rows := _main(run, NGRAM)).empty:
        return None
    rows = rows[rows.text == rows.text.max()]
    columns = ["exponent", "r_squared", "renyi_efficiency", "loss"]
    case = rows[rows.rule == rows.rule.iloc[0]].groupby("size")[columns].mean()
    chosen = {"exponent": (case.exponent - 1).abs().idxmin(), "loss": case.loss.idxmin()}
    chosen |= case[["r_squared", "renyi_efficiency"]].idxmax().to_dict()
    return plots.statistics(case.reset_index(), chosen)


@exhibits.figure(
    "A four-layer transformer's held-out loss a byte, at equal work for every size, under two "
    f"boundary rules. {BANDS}",
    "Two U-shaped curves of loss against vocabulary size. The highest R² is at the far right of "
    "both, and the 5-gram's pick is beside the lowest point.",
    finding="R² picks the largest size on offer, and the 5-gram picks one step below the best.",
    on=_on_main,
    live=False,
)
def picks(run: Record) -> Axes:
    rows = _main(run)
    rows = rows[rows.text == rows.text.max()]
    curves, chosen = study.curves(rows[rows.model == TRANSFORMER]), study.choices(rows)
    shown = (chosen.model == TRANSFORMER) & chosen.predictor.isin([BY_EXPONENT, BY_FIT, BY_NGRAM])
    return plots.picks(curves, chosen[shown])


@exhibits.table(
    "The transformer's regret in percent, as a mean over the two boundary rules.",
    finding="The best fit does no better than chance with all seven sizes, and far better without "
    "the largest.",
    on=_on_main,
    live=False,
    digits=1,
    headings={"predictor": "the size picked by"},
)
def fragility(run: Record) -> pd.DataFrame:
    losses = run["losses"]
    offers = {"from all sizes": losses, "without the largest": _without_the_largest(losses)}
    regrets = pd.DataFrame(
        {name: study.ranking(rows)[TRANSFORMER] for name, rows in offers.items()}
    )
    regrets.loc[model_size.LEVELS_OFF] = [
        study.levelling(rows, model_size.LEVEL)[TRANSFORMER] for rows in offers.values()
    ]
    chosen = regrets.loc[[BY_FIT, model_size.LEVELS_OFF, BY_EXPONENT, BY_NGRAM, MIDDLE, RANDOM]]
    return 100 * chosen.rename({MIDDLE: "always 3,000 entries", RANDOM: "chance"})


@exhibits.table(
    "The mean loss that each predictor's choice gives away. The winner is first, and the two "
    "baselines are last.",
    finding="With all seven sizes on offer, the 5-gram's loss is the only guide.",
    digits=2,
    headings=HEADINGS | study.REGRETS,
)
def ranking(run: Record) -> pd.DataFrame | None:
    rows = study.comparable(run["losses"])
    return _in_percent(study.ranking(rows)) if len(rows) else None


@exhibits.text()
def ranking_said(run: Record) -> str:
    losses = run["losses"]
    found, chosen = study.ranking(losses), study.choices(losses[losses.model == NGRAM])
    judged, ngram, weak = (found[model] for model in (TRANSFORMER, NGRAM, study.WEAK))
    fixed = study.curves(losses[losses.model == NGRAM]).groupby("size").excess.mean()
    rarest = chosen[chosen.predictor == "rarest tokens"].pick
    return f"""
**The 5-gram's loss wins.** With the transformer its choice gives away {judged[BY_NGRAM]:.1%}. Its
regret with the 5-gram shows only that the choice repeats on new documents. The win is narrow:
always taking 3,000 entries gives away {judged[MIDDLE]:.1%}, and there are just two cases. But that
fixed size gives away {ngram[MIDDLE]:.1%} over the 5-gram's {len(rarest)} cases, most of which have
far less text.

**The highest R² is worse than chance under both models**: {judged[BY_FIT]:.1%} against
{judged[RANDOM]:.1%} with the transformer, and {ngram[BY_FIT]:.1%} against {ngram[RANDOM]:.1%} with
the 5-gram. R² mostly keeps rising as merges are added, so it picks one of the largest sizes
whatever the text. Rényi efficiency is as poor overall, though it suits the 5-gram within words.

**The exponent is erratic.** With the transformer it gives away {judged[BY_EXPONENT]:.1%}, no better
than chance, because across spaces it picks the largest size. In its favour, it is the best of the
six for the weak transformers ({weak[BY_EXPONENT]:.1%}), and it beats both baselines for the 5-gram
({ngram[BY_EXPONENT]:.1%}). Yet there, always taking {fixed.idxmin():,} entries, which we know only
with hindsight, gives away {fixed.min():.1%}.

The rule of the rarest tokens comes second. Its good score with the 5-gram is partly luck: it picks
the smallest size in {np.sum(rarest == losses["size"].min())} of the cases, since a small text has
too many rare characters to pass it.
"""


@exhibits.table(
    "The 5-gram's mean regret in percent, for each boundary rule.", live=False, digits=2
)
def ranking_by_rule(run: Record) -> pd.DataFrame:
    losses = run["losses"]
    chosen = study.choices(losses[losses.model == NGRAM])
    regrets = chosen.pivot_table("regret", "predictor", "rule")
    return 100 * regrets.loc[study.ranking(losses).index]


@exhibits.table(
    "The same ranking, with the largest size taken off the list.",
    finding="Without 30,000 entries the exponent is a guide too, and R² beats chance with the "
    "transformer.",
    live=False,
    digits=2,
    headings=HEADINGS | study.REGRETS,
)
def ranking_without_the_largest(run: Record) -> pd.DataFrame:
    return _in_percent(study.ranking(_without_the_largest(run["losses"])))


@exhibits.table(
    "The regret of the smallest size whose R² is within a tolerance of the highest.",
    finding="With a wide enough tolerance, R² does about as well for the transformer as the "
    "5-gram's loss does.",
    live=False,
    digits=2,
    headings=study.REGRETS,
)
def levelling(run: Record) -> pd.DataFrame:
    rows = {tolerance: study.levelling(run["losses"], tolerance) for tolerance in TOLERANCES}
    return 100 * pd.DataFrame(rows).T.rename_axis("tolerance")
