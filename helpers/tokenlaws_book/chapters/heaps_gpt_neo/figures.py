"""Chapter 6: the growth of a model's vocabulary, beside that of its human originals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws.support.errors import InputError
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import emulated
from tokenlaws_book.shared.emulated import HEADINGS, PUBLISHED

exhibits = Exhibits()
_HEADINGS = HEADINGS | {"ratio": "Vocabulary / the humans'", "gap": "β less the humans'"}


def _even(run: Record) -> tuple[pd.Series, pd.Series]:
    """The estimates for the humans and for the first model, at equal size."""
    even = emulated.at_equal_size(run["estimates"], "text")
    return even.loc["human"], even.loc[run["table"].text[1]]


@exhibits.figure(
    "Vocabulary growth on natural and on logarithmic scales, with each fitted law dashed.",
    "Growth curves for the human documents and for the model's, on two scales.",
    finding="Both texts follow Heaps' law, and GPT-Neo's vocabulary grows faster.",
)
def growth(run: Record) -> Axes:
    left, right = figures.panels(2, height=3.3)
    figures.growth(run["curves"], run["table"], "text", log=False, ax=left)
    return figures.growth(run["curves"], run["table"], "text", log=True, ax=right)


@exhibits.text()
def growth_said(run: Record) -> str:
    fits, (human, model) = run["table"], _even(run)
    share = (model.singletons - human.singletons) / (model.types - human.types)
    return f"""
We get β = **{fits.beta[0]:.3f}** for the human abstracts and **{fits.beta[1]:.3f}** for GPT-Neo.
The paper has {PUBLISHED.beta[0]:.3f} and {PUBLISHED.beta[1]:.3f}, from
{PUBLISHED.tokens[0] / fits.tokens[0]:.0f} times as much text. In {human.tokens:,.0f} words each,
the humans use {human.types:,.0f} ± {human.types_margin:,.0f} distinct words and the model
{model.types:,.0f} ± {model.types_margin:,.0f}. Words that occur only once make up {share:.0%} of
that excess.
"""


@exhibits.table(
    "Our fits, to each whole text in the order read. The bound on β is the paper's, at 90%, and "
    "is too narrow. Singletons are words seen once.",
    digits=4,
    headings=HEADINGS,
)
def fits(run: Record) -> pd.DataFrame:
    return run["table"][[*PUBLISHED, "beta_margin"]]


@exhibits.table(
    "The paper's Table 1. Its headings for words and distinct words are put right here.",
    on=lambda run: "Lai, Randhawa and Sheridan (2023)",
    digits=4,
    headings=HEADINGS,
)
def published(run: Record) -> pd.DataFrame:
    return PUBLISHED


@exhibits.text()
def fits_said(run: Record) -> str:
    ours, theirs = (table.singletons / table.types for table in (run["table"], PUBLISHED))
    lengths = run["table"].mean_length
    return f"""
The gap in β has the paper's direction. Singletons make up {ours[1]:.0%} of the model's vocabulary
and {ours[0]:.0%} of the human one, against {theirs[1]:.0%} and {theirs[0]:.0%} in the paper. A
document has {lengths[1]:.0f} and {lengths[0]:.0f} words on average, against its 154 and 173.
"""


@exhibits.table(
    "β over 100 orders of the documents: its real spread, and the bound by the paper's formula.",
    finding="The formula's bound is far too narrow.",
    digits=4,
    headings=HEADINGS,
)
def orders(run: Record) -> pd.DataFrame:
    return run["orders"]


@exhibits.text()
def orders_said(run: Record) -> str:
    wide = run["orders"].spread / run["orders"].formula
    return f"""
Merely reordering the documents moves β by {wide.min():.0f} to {wide.max():.0f} times the formula's
bound.
"""


@exhibits.figure(
    "β fitted up to each size, with its 95% band (left), and the slope over the last doubling of "
    "the text (right).",
    "Fitted and local exponents against text length, for human and model text.",
    finding="β falls as the text grows. At every size, the model's β is the higher.",
)
def drift(run: Record) -> Axes:
    left, right = figures.panels(2, height=3, sharey=True)
    figures.lines(run["estimates"], "tokens", "beta", "text", "x", ax=left, marker=".")
    slopes = run["slopes"][run["slopes"].tokens >= min(1000, run["slopes"].tokens.max() / 2)]
    return figures.lines(slopes, "tokens", "slope", "text", "x", ax=right)


@exhibits.text()
def drift_said(run: Record) -> str:
    small, (human, model) = run["estimates"].iloc[0], _even(run)
    return f"""
The human β is {small.beta:.3f} at {small.tokens:,} words and {human.beta:.3f} at
{human.tokens:,.0f}. A correlation of {run["table"].r[0]:.4f} between the logarithms hid that bend
completely. At {human.tokens:,.0f} words each, β is {human.beta:.3f} ± {human.beta_margin:.3f} for
the humans and {model.beta:.3f} ± {model.beta_margin:.3f} for the model.
"""


@exhibits.table(
    "The texts at equal length, with 95% margins. If an interval holds 0 for the gap in β, or 1 "
    "for the ratio, the run is too small to tell that model from the humans.",
    headings=_HEADINGS,
)
def equal_length(run: Record) -> pd.DataFrame | None:
    try:
        even = emulated.at_equal_size(run["estimates"], "text")
    except InputError:  # no size has ten documents of every text
        return None
    human, models = even.loc["human"], even.drop("human")
    ratio = models.types / human.types
    spread = np.hypot(models.types_margin / models.types, human.types_margin / human.types)
    return even[["tokens", "types", "types_margin", "beta", "beta_margin"]].assign(
        gap=models.beta - human.beta,
        gap_margin=np.hypot(models.beta_margin, human.beta_margin),
        ratio=ratio,
        ratio_margin=ratio * spread,
    )


@exhibits.figure(
    "The growth of singletons (left), and how many words occur once, twice and so on (right).",
    "Singletons against text length, and the number of words at each count.",
    finding="The model's extra words are nearly all rare ones.",
)
def rare_words(run: Record) -> Axes:
    left, right = figures.panels(2)
    figures.lines(run["curves"], "tokens", "singletons", "text", "xy", ax=left)
    figures.lines(run["spectra"], "count", "types", "text", "xy", ax=right, marker=".", ls="")
    right.set_ylabel("Words with that count")
    return left


@exhibits.text()
def rare_words_said(run: Record) -> str:
    human, model = _even(run)
    extra = model - human
    return f"""
At {human.tokens:,.0f} words each, the model has {extra.types:,.0f} more distinct words, and
{extra.singletons / extra.types:.0%} of that excess is singletons.
"""


@exhibits.figure(
    "The human text's vocabulary as a share of what its spectrum predicts.",
    "Two curves, for the text as written and with its words shuffled.",
    finding="Shuffled words follow the formula, and the text as written runs below it.",
)
def expected(run: Record) -> Axes:
    rows = run["expected"].replace("words shuffled", "shuffled words")
    ax = figures.lines(rows, "tokens", "ratio", "order", "x")
    ax.axhline(1, color="0.4", linestyle=":")
    ax.set_ylabel("Vocabulary / expected vocabulary")
    return ax


@exhibits.table(
    "Four routes to the exponent.",
    finding="The rare words give the growth exponent, roughly. The common words do not.",
    digits=2,
    headings=HEADINGS,
)
def routes(run: Record) -> pd.DataFrame:
    return run["routes"]
