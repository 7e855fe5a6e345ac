"""Chapter 9: four ways to predict a vocabulary, their backtests, and the paper's size."""

import warnings
from typing import Any

import pandas as pd

from tokenlaws import figures, heaps
from tokenlaws_book import records
from tokenlaws_book.chapters.how_many_words import prediction
from tokenlaws_book.chapters.how_many_words.prediction import DEFAULT, HEADINGS
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import emulated
from tokenlaws_book.shared import vocabulary_plots as vocabulary

exhibits = Exhibits()
_PERCENT: dict[str, Any] = {"on": prediction.same_texts, "digits": 1, "headings": HEADINGS}
_SIX, _SEVEN, _MODEL = "06_heaps_gpt_neo", "07_what_moves_heaps", "gpt-neo-125m"
_ABSTRACTS = {
    "pubmed_cohen2006": "Abstracts on drug classes",
    "ohsumed": "OHSUMED, on diseases",
    "pubmed_bacteria_lowercase": "Abstracts on bacteria",
    "all together": "The three together",
}


def _tenfold(run: Record) -> pd.DataFrame:
    return run["backtests"].query("factor == 10")


@exhibits.figure(
    "Four predictions from a random tenth of the words. The band is the bending slope's margin.",
    "The error of four methods, which grows as the text passes the sample's end.",
    on=prediction.first,
)
def four_methods(run: Record) -> Any:
    rows = run["paths"].eval("error = 100 * (types / truth - 1)")
    rows["error_margin"] = 100 * rows.types_margin / rows.truth
    ax = figures.lines(rows, "factor", "error", "method", "x")
    ax.axhline(0, color="0.4", linestyle=":")
    ax.set_xticks([0.25, 0.5, 1, 2, 5, 10], ["¼", "½", "1", "2", "5", "10"])
    ax.set(xlabel="Text, in times the sample", ylabel="Error in the vocabulary (%)")
    return ax


@exhibits.figure(
    "Each method's mean error from a random tenth of the words (left) or of the documents (right).",
    "Dot plots of four methods' errors for each text, sampled by tokens and by documents.",
    finding="From a random tenth, the fitted law overshoots on every text.",
    on=prediction.source,
)
def every_text(run: Record) -> Any:
    return vocabulary.errors(_tenfold(run))


@exhibits.table("The mean size of each method's error from a random tenth, in percent.", **_PERCENT)
def mean_errors(run: Record) -> pd.DataFrame:
    return prediction.errors(_tenfold(run))


@exhibits.text()
def errors_said(run: Record) -> str:
    tests = _tenfold(run)
    means = prediction.errors(tests).xs("held out", level="half")
    held = prediction.coverage(tests[tests.half == "held out"]).loc["documents", 10]
    return f"""
On the held-out texts, from a *random* tenth of the words, the fitted law is off by
**{means["fitted law"].tokens:.0f}%** on average and the bending slope by
**{means[DEFAULT].tokens:.0f}%**. From a random tenth of the documents, they are off by
{means["fitted law"].documents:.0f}% and {means[DEFAULT].documents:.0f}%. The margin is then
typically ±{held.width:.0f}%, and it held the truth in {held.inside:.0f}% of {held.tests:.0f} tests.
"""


@exhibits.text()
def choice_said(run: Record) -> str:
    means = prediction.errors(_tenfold(run)).loc["tokens"]
    overshoot = _tenfold(run).query("method == 'fitted law'").groupby("text").error.mean()
    return f"""
From a random tenth, the fitted law is too high by {overshoot.min():.0%} to {overshoot.max():.0%},
according to the text. The {means.loc["choosing"].idxmin()} had the least error on the choosing
half, {means.loc["choosing"].min():.1f}% by tokens, so it is the method of `heaps.predict`. On the
held-out half its error is **{means.loc["held out", DEFAULT]:.1f}%**. The finite model falls short
on the large corpora, most of all by documents. A real vocabulary has no last word: names, numbers
and slips of the finger keep coming.
"""


@exhibits.table(
    "The bending slope's error and margin, and how often the margin holds the truth.",
    finding="On the held-out texts, the margin is on the safe side at ten times the sample.",
    **_PERCENT,
)
def margins(run: Record) -> pd.DataFrame:
    rows = run["backtests"]
    return prediction.coverage(rows[rows.half == "held out"] if run.kind != "Live run" else rows)


@exhibits.table(
    "The vocabulary to come, if the corpus grew by more documents like its own.",
    on=prediction.first,
    headings=HEADINGS,
)
def ahead(run: Record) -> pd.DataFrame:
    return run["ahead"]


def _published(text: str) -> Any:
    return emulated.PUBLISHED.set_index("text").loc[text]


def _abstracts() -> Any:
    """Chapter 7's mean curves of whole sets of abstracts, under the paper's cleaning."""
    return records.load(_SEVEN)["human"].query("rule == 'delete_punctuation'").groupby("corpus")


def _far() -> pd.DataFrame:
    six, rows = records.load(_SIX), []
    targets = {
        "Humans, all of OHSUMED": ("human", _abstracts().last().loc["ohsumed"]),
        "Humans, the paper's PubMed": ("human", _published("PubMed abstracts")),
        "GPT-Neo 125M, the paper's": (_MODEL, _published("GPT-Neo 125M")),
    }
    for label, (name, target) in targets.items():
        curve, head, total = (
            six[t][six[t].text == name] for t in ("estimates", "spectra", "table")
        )
        spectrum = prediction.completed(head, total.tokens.item(), total.types.item())
        with warnings.catch_warnings():  # the passage under the table says so
            warnings.filterwarnings("ignore", ".* beyond the tested range")
            by_tokens = heaps.predict(spectrum, target.tokens).iloc[0, 1:]
        by_documents = prediction.carried_on(curve, target.tokens)
        rows.append((label, target.tokens, target.types, by_documents, *by_tokens))
    columns = ["text", "tokens", "found", "by_documents", "by_tokens", "by_tokens_margin"]
    return pd.DataFrame(rows, columns=columns)


@exhibits.table(
    "Vocabularies that were found, and those that chapter 6's sample predicts.",
    on=lambda _: records.load(_SIX).label,
    live=False,
    headings=HEADINGS,
)
def seventy_million(_: Record) -> pd.DataFrame:
    return _far()


@exhibits.text()
def seventy_million_said(run: Record) -> str:
    check, _, model = _far().itertuples()
    ours, theirs = records.load(_SIX)["table"].set_index("text"), _published("GPT-Neo 125M")
    return f"""
The first row is a check. Our sample is made of whole abstracts, and by documents its prediction is
off by {check.by_documents / check.found - 1:+.0%}. Taken as scattered words, the same sample is off
by {check.by_tokens / check.found - 1:+.0%}, far outside the margin: a word that one abstract
repeats looks commoner than it is. **If a corpus grows by documents, pass it, and not its counts.**
The other rows are about a hundred times the sample, the limit of our tests, where the
 held-out predictions were off by
{margins(run).miss["documents", 100]:.0f}% on average.

For the model we predict {model.by_documents / 1e6:.2f} million words, and the paper found
{model.found / 1e6:.2f} million. **That is one end point, and it does not show that the two runs
agree.** Their curves differ. Ours has β = {ours.beta[_MODEL]:.3f} and α = {ours.alpha[_MODEL]:.2f},
and the paper's has {theirs.beta:.3f} and {theirs.alpha:.2f}, on far more text, over which β would
be expected to fall. The paper does not say how it drew its tokens, and
[that choice](../../notebooks/07_what_moves_heaps.ipynb) moves the vocabulary many times over.
"""


def _denominators() -> pd.DataFrame:
    paper, (_, sample, model) = _published("PubMed abstracts"), _far().by_documents
    size = records.load(_SIX)["table"].set_index("text").tokens["human"]
    rows = [("Chapter 6's sample of OHSUMED", size, sample)]
    for name, label in _ABSTRACTS.items():
        curve = _abstracts().get_group(name)
        rows.append((label, curve.tokens.max(), prediction.carried_on(curve, paper.tokens)))
    table = pd.DataFrame(rows, columns=["text", "sample", "types"])
    return table.assign(ratio=model / table.types)


@exhibits.table(
    "Each set of human abstracts carried to the paper's size, and our model's predicted vocabulary "
    "as a multiple of theirs.",
    finding="The ratio depends on which humans are in the denominator.",
    on=lambda _: "Predicted from the recorded runs of chapters 6 and 7",
    live=False,
    digits=1,
    headings=HEADINGS | {"types": "Predicted distinct words", "ratio": "Model over humans"},
)
def denominators(_: Record) -> pd.DataFrame:
    return _denominators()


@exhibits.text()
def denominators_said(_: Record) -> str:
    ratios, (_label, human, model) = _denominators().ratio, _far().itertuples()
    together = _abstracts().last().loc["all together"]
    return f"""
The paper's Table 1 gives the model {model.found / human.found:.1f} times the human vocabulary. Ours
would have **{ratios.iloc[0]:.1f} times** that of chapter 6's abstracts, and
**{ratios.iloc[-1]:.1f} times** that of our three sets together. OHSUMED keeps to diseases. The
three sets have {together.types:,.0f} distinct words in only {together.tokens / 1e6:.0f} million,
which is more than chapter 6's sample is predicted to reach in {human.tokens / 1e6:.0f} million. A
sample can predict only more text of its own kind, and none of ours is a random sample of PubMed.
"""
