"""What cleaning and the amount of text do to β, and every choice on one scale."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.what_moves_heaps import fair_tests, variations
from tokenlaws_book.chapters.what_moves_heaps.figures._shared import exhibits
from tokenlaws_book.chapters.what_moves_heaps.variations import CLEANINGS, DECODINGS, LADDER, RULE
from tokenlaws_book.records import Record
from tokenlaws_book.shared import emulated
from tokenlaws_book.shared import vocabulary_plots as vocabulary

_PUBMED = ("ohsumed", "pubmed_cohen2006", "pubmed_bacteria_lowercase")
_HEADINGS = fair_tests.HEADINGS | {"corpus": "Set", "steady": "Steady slope"}
_HEADINGS |= {"near": "Near the paper's", "spaced": "β, with punctuation as spaces"}


def _scale_source(run: Record) -> str:
    prompted = variations.source(run, DECODINGS + LADDER)
    return f"{prompted}; punctuation and size on all three PubMed sets together"


@exhibits.table(
    "Each set of abstracts at its full size, with punctuation deleted. Near means within "
    f"{fair_tests.NEAR} of the paper's β of {emulated.PUBLISHED.beta[0]:.3f}.",
    finding="The set on bacteria, and all three together, come near the paper's exponent, but only "
    "with its cleaning.",
    on=_PUBMED,
    live=False,
    headings=_HEADINGS,
)
def human_sets(run: Record) -> pd.DataFrame:
    sets = fair_tests.human_sets(run).sort_values("tokens", ascending=False)
    answers = sets[["steady", "near"]].map(lambda passes: "yes" if passes else "no")
    return sets[["tokens", "beta", "beta_margin"]].join(answers).assign(spaced=sets.spaced)


@exhibits.figure(
    "The human exponent under three cleanings, as the text grows.",
    "Three falling curves of the exponent against text length, for each corpus.",
    finding="On PubMed abstracts, β falls and the cleanings draw apart. The paper's levels off.",
    on=_PUBMED,
)
def cleaning(run: Record) -> list[Axes]:
    sets = run["human"].replace({"rule": CLEANINGS}).groupby("corpus", sort=False)
    axes = figures.panels(len(sets), height=2.5, sharex=True, sharey=True)
    for (name, rows), ax in zip(sets, axes, strict=True):
        figures.lines(rows, "tokens", "beta", "rule", "x", ax=ax)
        ax.lines[-1].set_linestyle(":")  # it often lies on top of the first
        ax.set_title(figures.plain(name), fontsize=10)
        ax.legend(title="Punctuation")
    return axes


@exhibits.text()
def cleaning_said(run: Record) -> str:
    pooled, paper = run["human"].query("corpus == 'all together'"), emulated.PUBLISHED.beta
    whole, by_size = pooled.groupby("rule").last(), pooled[pooled.rule == RULE].set_index("tokens")
    bacteria = fair_tests.human_sets(run).loc["pubmed_bacteria_lowercase"]
    return f"""
On all the abstracts together, {whole.tokens[RULE] / 1e6:.0f} million words, β is
**{whole.beta[RULE]:.3f}** with punctuation deleted and **{whole.beta["space_punctuation"]:.3f}**
with punctuation turned into spaces. That difference is
{whole.beta[RULE] - whole.beta["space_punctuation"]:.3f}. The whole range of the paper's three
model sizes is {paper[1] - paper[3]:.3f}. Dropping non-ASCII characters makes little difference to
English: {whole.beta["ascii"]:.3f}.

Under the paper's rule, the same abstracts give {by_size.beta[64_000]:.3f} at 64,000 words and
{by_size.beta[1_024_000]:.3f} at a million. Beyond that β changes little: it dips to
{by_size.beta.min():.3f} and creeps up again. None of our three sets is the paper's, or a random
sample of PubMed, and one is confined to bacteria. Order matters too when a corpus is sorted:
read in its stored order, that set gives {bacteria.stored_order:.3f}, against {bacteria.beta:.3f}
on average over orders.
"""


@exhibits.figure(
    "Heaps' exponent (left), and the vocabulary over its human baseline (right).",
    "A dot plot of β under every decoding, model, cleaning and size, with published values below.",
    finding="Decoding moves the vocabulary the most. Decoding, cleaning and corpus size each move "
    "β more than our ladder of models does.",
    on=_scale_source,
    live=False,
)
def one_scale(run: Record) -> list[Axes]:
    return vocabulary.one_scale(variations.one_scale(run))
