"""Chapter 2's figures, tables and computed passages."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from tokenlaws import entropy, figures
from tokenlaws_book.chapters.entropy_derivation import derivation
from tokenlaws_book.chapters.entropy_derivation.experiment import SIMULATED_TYPES
from tokenlaws_book.chapters.entropy_derivation.zipf_entropy import HEADINGS
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import counting_plots as counting
from tokenlaws_book.shared import reading
from tokenlaws_book.shared.word_counts import CORPORA

exhibits = Exhibits()
NEWS = ("20newsgroups",)
STEP_HEADINGS = {"equation": "Eq.", "difference": "left minus right"}


@exhibits.table(
    "The steps from Eq. 6 to Eq. 17, and the formula's error at its worst anchor.",
    finding="The derivation is sound.",
    on=lambda run: f"{run.kind} on symbolic algebra, and ten exactly Zipfian counts",
)
def closed_form(run: Record) -> pd.DataFrame:
    rows = [
        ("Steps that SymPy confirms", f"{run.numbers['equations_checked']}", "all 12"),
        ("Error of Eq. 17 (nats)", f"{run.numbers['identity_error']:.0e}", "under 1e-9"),
    ]
    return pd.DataFrame(rows, columns=["check", "found", "needed"])


@exhibits.table(
    "Each of the paper's steps. A difference of 0 confirms it.",
    on=lambda _: "Computed by SymPy",
    live=False,
    headings=STEP_HEADINGS,
)
def steps(_: Record) -> pd.DataFrame:
    return derivation.steps()


@exhibits.table(
    "Three identities of our own, and two false steps as a control.",
    on=lambda _: "Computed by SymPy",
    live=False,
    headings=STEP_HEADINGS,
)
def other_steps(_: Record) -> pd.DataFrame:
    return derivation.other_steps()


@exhibits.figure(
    "The entropy of two distributions over V types, and an approximation for large V.",
    "Three rising curves of entropy against vocabulary size.",
    finding="A Zipfian entropy grows more slowly than a uniform one: half as fast, in the limit.",
    on=lambda _: "Closed forms",
    live=False,
)
def growth(_: Record) -> Axes:
    types = np.geomspace(10, 10**6, 16).astype(int)
    curves = {
        "uniform: ln V": np.log(types),
        "exact Zipf": [entropy.exact_zipf(size) for size in types],
        "½ ln V + ln ln V": np.log(types) / 2 + np.log(np.log(types)),
    }
    table = pd.DataFrame({"types": types, **curves}).melt("types", value_name="entropy")
    return figures.lines(table, "types", "entropy", "variable", "x")


@exhibits.text()
def answer(run: Record) -> str:
    mean, news = run["subset"].mean(), run["summary"].iloc[0]
    every = run["sizes"][run["sizes"].documents == run["sizes"].documents.max()]
    errors = every.eq17 / every.measured - 1
    return f"""
On fresh draws of {run.about["parameters"]["subset"]:,} posts, split on white space, the formula
gives **{mean.eq17:.2f} nats** at rank 500. The paper has 8.05, and the measured entropy is
{mean.measured:.2f}. On all {every.documents.max():,} posts it is **{errors.min():.0%} to
{errors.max():.0%} too high**, depending on the word rule. Under the rule *words*, the implied
mass is then {news.mass:.2f}.
"""


@exhibits.table(
    "The subsets, held against the paper's numbers for 20 Newsgroups.",
    finding="Fresh draws meet both of the paper's numbers.",
    on=reading.source,
    headings=reading.HEADINGS,
)
def reproduction(run: Record) -> pd.DataFrame | None:
    if run.about["parameters"]["anchor"] != 500:  # the paper's number is for that rank
        return None
    return reading.judge(run["subset"], reading.WORDS)


@exhibits.figure(
    "Eq. 17 at each anchor, on subsets. Grey marks ±10% in the top panel, and the ranks 100 to "
    "2,000 in the middle one.",
    "Three stacked plots against anchor rank. The error and the implied mass have the same shape.",
    finding="On 2,000 posts, Eq. 17 stays within about 10% from rank 100 to 2,000.",
    on=reading.source,
)
def subset_anchors(run: Record) -> list[Axes]:
    return counting.anchors(run["subset_anchors"], "draw", reading.CLOSE, reading.MIDDLE_RANKS)


@exhibits.text()
def reproduction_said(run: Record) -> str:
    mean = run["subset"].mean()
    return f"""
Across the paper's range the error is typically {mean.typical:.0%}, and {mean.worst:.0%} at the
worst anchor. One detail differs: our code puts the flattest stretch at ranks {mean["first"]:,.0f}
to {mean["last"]:,.0f}. This reading is *compatible* with the paper. It is no proof of what the
authors did, and their copy of the posts may differ from our raw one.
"""


@exhibits.figure(
    "Eq. 17 against the size of the text, with a line for each word rule. Dots are draws. Grey "
    "is within 0.2 of the paper's 8.05 for 20 Newsgroups (left), or 10% of the entropy (right).",
    "Two plots against the number of documents, with a line for each word rule.",
    finding="As the text grows, Eq. 17 rises through the paper's value and out of its ±10%.",
    on=NEWS,
)
def sizes(run: Record) -> Axes:
    rows = run["sizes"].assign(rule=run["sizes"].rule.str.replace("_", " "))
    rows["error"] = rows.eq17 / rows.measured - 1
    left, right = figures.panels(2, height=3.3)
    counting.draws(rows, "documents", "eq17", "rule", ax=left)
    counting.draws(rows, "documents", "error", "rule", False, right)
    target, anchor = reading.WORDS["eq17"], run.about["parameters"]["anchor"]
    counting.target(left, target.value, target.tolerance)
    left.set_ylabel(f"Eq. 17 at rank {anchor:,} (nats)")
    counting.target(right, 0, reading.CLOSE).set_ylabel("Its error against the entropy")
    right.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return left


@exhibits.figure(
    "Eq. 17 at each anchor, on whole corpora. Grey marks ±10% in the top panel, and the first "
    "corpus's stable range in the middle one.",
    "The error, gradient and implied mass against anchor rank, with a line for each corpus.",
    finding="On whole corpora, Eq. 17 is far too high at the paper's rank of 500.",
    on=CORPORA,
)
def anchors(run: Record) -> list[Axes]:
    first, last = run["summary"].loc[0, ["first", "last"]]
    return counting.anchors(run["anchors"], "corpus", reading.CLOSE, (first, last))


@exhibits.table(
    "Entropy in nats, and Eq. 17 at the anchor and in the stable range.",
    on=CORPORA,
    digits=2,
    headings=HEADINGS,
)
def summary(run: Record) -> pd.DataFrame:
    return run["summary"]


@exhibits.text()
def summary_said(run: Record) -> str:
    news, gaps = run["summary"].iloc[0], run["summary"].eval("abs(normalised / measured - 1)")
    return f"""
On all of 20 Newsgroups the stable range runs from rank {news["first"]:,} to {news["last"]:,}. But
at rank 500 we get {news.eq17:.2f} nats, against a measured entropy of {news.measured:.2f}. That is
{news.eq17 / news.measured - 1:.0%} too high, and the implied mass of {news.mass:.2f} says why. The
middle ranks follow Zipf's law, but the commonest few words and the many rare ones both fall below
it, and Eq. 17 credits them with tokens that they do not have. The normalised form, which looks at
nothing but $V$, is within {gaps.max():.0%} of the truth on all four corpora.
"""


@exhibits.table(
    "The first corpus, whole, under each word rule. Entropies are in nats.",
    finding="With or without its headers, no word rule brings all of 20 Newsgroups within 10%.",
    on=NEWS,
    digits=2,
    headings=HEADINGS,
)
def rules(run: Record) -> pd.DataFrame:
    return run["rules"][["text", "rule", "measured", "eq17", "mass", "normalised"]]


@exhibits.table(
    "The first corpus without its rare words. Entropies are in nats.",
    finding="Dropping enough rare words brings Eq. 17 within 10% on 20 Newsgroups.",
    on=NEWS,
    digits=2,
    headings=HEADINGS,
)
def trimmed(run: Record) -> pd.DataFrame:
    return run["trimmed"]


@exhibits.text()
def trimmed_said(run: Record) -> str:
    cut = run["trimmed"].set_index("least_count").loc[20]
    return f"""
Without the words seen fewer than 20 times, Eq. 17 gives {cut.eq17:.2f} nats, which is
{cut.error:.0%} too high. So this is one more road to the paper's numbers, and a reminder that they
do not identify its method. Like taking a subset, it works by shrinking the vocabulary. The implied
mass is still {cut.mass:.2f}, so part of the agreement is one error cancelling another.
"""


@exhibits.figure(
    "Two estimates of a known entropy (dotted). Bands span 95% of single estimates.",
    "Two curves rise towards a dotted line as the sample grows, the corrected one first.",
    finding="The corrected estimate reaches the true entropy sooner.",
    on=lambda run: f"{run.kind} on samples from {SIMULATED_TYPES:,} simulated Zipfian types",
)
def estimators(run: Record) -> Axes:
    named = run["bias"].replace({"plugin": "plug-in", "chao": "Chao, Wang and Jost"})
    grouped = named.groupby(["estimator", "tokens"], as_index=False).entropy
    spread = grouped.agg(entropy="mean", entropy_margin=lambda values: 1.96 * values.std())
    ax = figures.lines(spread, "tokens", "entropy", "estimator", "x", marker="o")
    ax.axhline(entropy.exact_zipf(SIMULATED_TYPES), color="0.4", linestyle=":")
    ax.set_xlabel("Sample size (tokens)")
    return ax
