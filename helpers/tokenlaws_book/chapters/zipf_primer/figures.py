"""Chapter 1's figures, tables and computed passages."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.zipf_primer.experiment import PRESSES, SIMULATED_TYPES, TRUE_EXPONENT
from tokenlaws_book.display import quote
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import counting_plots as counting
from tokenlaws_book.shared.word_counts import HEADINGS, RANGES, ROUGHLY, TABLE_2, settings

exhibits = Exhibits()
FAVOURITE = "20newsgroups"  # the corpus that the paper finds the most Zipfian


@exhibits.table(
    "The size of each text, with the mean length of a document in words.",
    finding="Our copies beside the paper's Table 2, whose figures are approximate.",
    digits=0,
    headings=HEADINGS,
)
def corpora(run: Record) -> pd.DataFrame:
    return run["corpora"].merge(TABLE_2, how="left").dropna(axis=1, how="all")


@exhibits.figure(
    "Dots are word counts, the same in both panels. Each dashed line spans the ranks that it was "
    "fitted to.",
    "Word counts against rank on logarithmic axes, twice, with dashed fitted lines.",
    finding="All four corpora are near Zipf's law in the middle ranks, and steeper overall.",
)
def four_corpora(run: Record) -> Axes:
    left, right = figures.panels(2, height=4, sharey=True)
    figures.rank_frequency(run["ranks"], run["middle_ranks"], "corpus", left)
    figures.rank_frequency(run["ranks"], run["all_ranks"], "corpus", right)
    left.set_title("Fitted to ranks 10 to 1,000")
    right.set(title="Fitted to all ranks", ylabel="")
    for ax in (left, right):  # inside, a legend would hide the steeper lines
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), frameon=False)
    return left


@exhibits.text()
def answer(run: Record) -> str:
    every, middle = run["all_ranks"].exponent, run["middle_ranks"].exponent
    reviews = run["sizes"].query("corpus == 'imdb'").exponent
    passes = settings(run["sizes"], FAVOURITE).groupby("ranks").passes
    tried, passed = passes.size()["all ranks"], passes.sum()
    return f"""
Over ranks 10 to 1,000 the four exponents run from **{middle.min():.2f} to {middle.max():.2f}**.
Over all ranks they run from **{every.min():.2f} to {every.max():.2f}**, and by changing only the
amount of text and what counts as a word, we can give IMDB anything from {reviews.min():.2f} to
{reviews.max():.2f}. With a line through all ranks, {passed["all ranks"]} of the {tried} such
settings that we tried give the paper's picture: every exponent within {ROUGHLY} of 1, and 20
Newsgroups the nearest. Over the middle ranks, {passed["ranks 10 to 1,000"]} do.
"""


@exhibits.table(
    "The least-squares exponent of each whole corpus, over two ranges of rank.",
    digits=3,
    headings={"middle": "ranks 10 to 1,000", "middle_r": "R²", "all": "all ranks", "all_r": "R²"},
)
def exponents(run: Record) -> pd.DataFrame:
    table = run["all_ranks"][["corpus"]].copy()
    for name in ("middle", "all"):
        columns = run[f"{name}_ranks"][["exponent", "exponent_margin", "r_squared"]]
        table[[name, f"{name}_margin", f"{name}_r"]] = columns
    return table


@exhibits.text()
def exponents_said(run: Record) -> str:
    middle, top = run["middle_ranks"].set_index("corpus").exponent, run["top"].over_line
    return f"""
Over the middle ranks, the exponent nearest to 1 is that of {quote((middle - 1).abs().idxmin())}.
The paper puts the commonest words above the Zipf line. Of the top three words of our four corpora,
{np.sum(top < 1)} of {len(top)} lie below the line through the middle ranks.
"""


@exhibits.table(
    f"A setting is a word rule and a size. It passes if every exponent is within {ROUGHLY} of 1, "
    "and 20 Newsgroups is the nearest in four draws of five.",
    finding="The paper's picture appears under some settings, and seldom over all ranks.",
    live=False,
    headings={"ranks": "line through", "tried": "settings", "near": "near 1", "passed": "pass"},
)
def settings_passed(run: Record) -> pd.DataFrame:
    tried = settings(run["sizes"], FAVOURITE).assign(near=lambda rows: rows.gap <= ROUGHLY)
    counted = {"tried": ("passes", "size"), "near": ("near", "sum"), "passed": ("passes", "sum")}
    return tried.groupby("ranks").agg(**counted)


@exhibits.text()
def settings_said(run: Record) -> str:
    tried = settings(run["sizes"], FAVOURITE).query("ranks == 'all ranks'")
    best = tried.loc[tried.gap.idxmin()]
    return f"""
Over all ranks, the setting with the smallest gap is the rule *{quote(best.rule)}* on
{best.documents:,.0f} documents, where the farthest exponent is {best.gap:.3f} from 1. That is the
result of a search, and shows only that the paper's picture can be had.
"""


def _by_size(run: Record, column: str) -> list[Axes] | None:
    if (rows := run["sizes"].dropna(subset=column)).empty:
        return None
    rules = rows.groupby("rule", sort=False)
    axes = figures.panels(len(rules), height=2.6, sharex=True, sharey=True)
    for (rule, own), ax in zip(rules, axes, strict=True):
        counting.draws(own, "documents", column, "corpus", ax is axes[0], ax)
        counting.target(ax, 1, ROUGHLY).set_title(f"Word rule: {rule.replace('_', ' ')}")
        ax.set_ylabel(f"Exponent, {RANGES[column]}")
        ax.label_outer()
    entries = axes[0].get_legend_handles_labels()
    axes[0].legend().remove()  # inside, it would hide a corpus
    axes[0].figure.legend(*entries, loc="outside upper center", ncols=4, frameon=False)
    return axes


@exhibits.figure(
    f"The exponent over all ranks, by word rule and size. Dots are draws; grey is 1 ± {ROUGHLY}.",
    "Four plots of the exponent against the number of documents, one for each word rule.",
    finding="Under every word rule the exponent grows with the text, and does not settle at 1.",
)
def sizes(run: Record) -> list[Axes] | None:
    return _by_size(run, "exponent")


@exhibits.figure(
    f"The exponent over ranks 10 to 1,000, from the same draws. Grey is 1 ± {ROUGHLY}.",
    "Four plots of the middle ranks' exponent against the number of documents.",
    finding="Over the middle ranks the exponent settles, and the word rule matters little.",
)
def middle_sizes(run: Record) -> list[Axes] | None:
    return _by_size(run, "middle_exponent")


@exhibits.figure(
    f"Four estimators of a true exponent of {TRUE_EXPONENT} (dotted). Bands span 95% of single "
    "estimates.",
    "Estimated exponent against sample size. Least squares over all ranks starts far too low.",
    finding="Least squares over all ranks is the most biased in small samples.",
    on=lambda run: f"{run.kind} on samples from {SIMULATED_TYPES:,} simulated types",
)
def estimators(run: Record) -> Axes:
    ax = figures.lines(run["bias"], "tokens", "estimate", "estimator", "x", marker="o")
    ax.axhline(TRUE_EXPONENT, color="0.4", linestyle=":")
    ax.set(xlabel="Sample size (tokens)", ylabel="Estimated exponent")
    return ax


@exhibits.table(
    "Power-law fits, with a bootstrap interval for α. The last row is Clauset's counts.",
    digits=2,
    headings=HEADINGS,
)
def power_law(run: Record) -> pd.DataFrame:
    return run["power_law"]


@exhibits.text()
def power_law_said(run: Record) -> str:
    tested = run["power_law"].merge(run["corpora"])
    return f"""
The test rejects an exact power law for {np.sum(tested.p < 0.1)} of the {len(tested)} corpora.
Where it does not, the fit has kept only the commonest
{(tested["tail"] / tested.types)[tested.p >= 0.1].max():.0%} of the types or fewer, and a lognormal
fits those as well. So in no corpus does one power law cover the whole vocabulary.
"""


@exhibits.table(
    "The test of Moby Dick, with α fitted in two ways.",
    finding="Fitting α on a grid of 0.01 brings p down to the published 0.49.",
    on=lambda run: f"{run.kind} on Clauset's counts of Moby Dick",
    digits=4,
    headings=HEADINGS,
)
def moby_dick(run: Record) -> pd.DataFrame:
    return run["moby_dick"]


@exhibits.table(
    "Eq. 18, the measured slope of the steps, and least squares over all ranks.",
    finding="The steps follow Eq. 18 for every alphabet, and least squares misses it.",
    on=lambda run: f"{run.kind} on {PRESSES:,} simulated key presses for each alphabet",
    headings=HEADINGS | {"gap": "off by (%)"},
)
def typing(run: Record) -> pd.DataFrame:
    table = run["typing"].copy()
    table.insert(4, "gap", (100 * (table.steps / table.eq18 - 1)).map("{:+.1f}".format))
    return table
