"""Chapter 8: a corpus's words, a second corpus beside it, and its tokenisers."""

from typing import Any

import pandas as pd

from tokenlaws import description, entropy, figures, zipf
from tokenlaws.tokenisers import held_out
from tokenlaws.tokenisers import path as bpe_path
from tokenlaws_book.chapters.how_many_words.prediction import first
from tokenlaws_book.chapters.your_own_corpus import plots
from tokenlaws_book.display import quote
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record

exhibits = Exhibits()
_SCORES = ["text", "tokeniser", "size", "bytes_per_token", "tokens_per_word", "used", "unknown"]


def _name(run: Record) -> str:
    return str(run["ranks"].corpus.iloc[0])


@exhibits.text(live=True)
def what_was_read(run: Record) -> str:
    size, remarks = run.numbers, run.about.get("remarks", {})
    said = "".join(f"\n- {quote(name)}: {quote(one)}" for name in remarks for one in remarks[name])
    return f"""
**{quote(_name(run))}** has {size["tokens"]:,} words, {size["types"]:,} of them distinct, by the
word rule `{size["word_rule"]}`.
{said}"""


@exhibits.table("The ten commonest words.", on=first)
def commonest(run: Record) -> pd.DataFrame:
    return run["words"].head(10)


@exhibits.figure(
    "Word counts, with the line fitted to ranks 10 to 1,000.",
    "Counts against rank on logarithmic axes, with a dashed line.",
    on=first,
)
def ranks(run: Record) -> Any:
    line = zipf.fit_ols(run["words"]["count"], description.MIDDLE)
    return figures.rank_frequency(run["ranks"], {_name(run): line})


@exhibits.table("Exponents and entropy, with 95% margins.", on=first)
def statistics(run: Record) -> pd.DataFrame:
    return run["statistics"]


@exhibits.text(live=True)
def power_law(run: Record) -> str:
    if "alpha" not in (law := run.numbers):
        return "The words have too few different counts for a power-law fit."
    span = f" (from {law['alpha_low']:.2f} to {law['alpha_high']:.2f})" if "tail" in law else ""
    return f"""
By maximum likelihood, the words with a count of {law["xmin"]:,} or more have α =
{law["alpha"]:.2f}{span}. That is a rank exponent of {1 / (law["alpha"] - 1):.2f}. An exact power
law is {"" if law["p"] < 0.1 else "not "}rejected (p = {law["p"]:.2f}). An exactly Zipfian text with
this vocabulary would have an entropy of {entropy.exact_zipf(law["types"]):.2f} nats.
"""


@exhibits.figure(
    "Vocabulary growth in the order read, and its exponent up to each length, over all orders.",
    "A growth curve on logarithmic axes, and the exponent against text length.",
    on=first,
)
def growth(run: Record) -> Any:
    left, right = figures.panels(2)
    figures.growth(run["growth"], {}, ax=left)
    return figures.lines(run["heaps"], "tokens", "beta", "corpus", "x", False, right, marker="o")


@exhibits.text(live=True)
def growth_said(run: Record) -> str:
    final = run["heaps"].iloc[-1]
    return f"""
Over all {final.tokens:,} words, β = **{final.beta:.3f} ± {final.beta_margin:.3f}**. Quote it with
that length, and with the word rule, `{run.numbers["word_rule"]}`. The next word has about a
{final.singletons / final.tokens:.1%} chance of being new, which is the share of the text that is
singletons.
"""


@exhibits.table(
    "The vocabulary to expect in more such text.",
    on=first,
    digits=1,
    headings={"factor": "times the corpus", "tokens": "words", "types": "distinct words"}
    | {"miss": "error in the backtest, %"},
)
def prediction(run: Record) -> pd.DataFrame:
    rows = run["prediction"]
    miss = 100 * rows.backtest_error.astype(float)
    return rows[["factor", "tokens", "types", "types_margin"]].assign(miss=miss)


def _side_by_side(run: Record, table: str) -> pd.DataFrame | None:
    if table not in run.tables:
        return None
    names = [source["name"] for source in run.sources.values() if source["name"] != _name(run)]
    # The brackets keep a corpus's name from being taken for another column's.
    sides = {"first": f"{_name(run)} (first)", "second": f"{names[0]} (second)"}
    margins = {f"{side}_margin": f"{name}_margin" for side, name in sides.items()}
    return run[table].rename(columns=sides | margins)


@exhibits.table(
    "Two corpora at the same number of words, with 95% margins.",
    finding="In as many words, film reviews have a larger vocabulary than medical abstracts.",
    headings={"difference": "second less first"},
)
def comparison(run: Record) -> pd.DataFrame | None:
    return _side_by_side(run, "comparison")


@exhibits.text(live=True)
def compared_at(run: Record) -> str | None:
    if "comparison" not in run.tables:
        return None
    said = f"The two are compared at {run.numbers['compared_words']:,} words each."
    if len(rules := [*dict.fromkeys(run.about.get("word_rules", {}).values())]) > 1:
        said += f" **These are not comparable**: the word rules are `{rules[0]}` and `{rules[1]}`."
    return said


@exhibits.table(
    "The same, on stretches of the documents that have equal lengths.",
    headings={"difference": "second less first"},
)
def equal_lengths(run: Record) -> pd.DataFrame | None:
    return _side_by_side(run, "equal_lengths")


@exhibits.table("The words that set each apart, and their occurrences in 10,000 words.", digits=1)
def distinctive(run: Record) -> pd.DataFrame | None:
    return run["distinctive"].drop(columns="score") if "distinctive" in run.tables else None


@exhibits.text()
def comparison_said(run: Record) -> str:
    gap, fair = (
        run[name].set_index("statistic").loc[description.TYPES]
        for name in ("comparison", "equal_lengths")
    )
    apart = run["distinctive"].groupby("corpus", sort=False).word.agg(", ".join)
    return f"""
In {run.numbers["compared_words"]:,} words each, the reviews' vocabulary is
{gap.second / gap["first"]:.2f} times the abstracts'. At equal document lengths it is
{fair.second / fair["first"]:.2f} times. The words that set the abstracts apart are
*{apart.iloc[0]}*. Those of the reviews are *{apart.iloc[1]}*. The "word" *br* is markup, which this
run left in.
"""


def _merged(run: Record) -> str:
    """The source of the BPE run, which may be a sample of the corpus."""
    most, start = run.about["parameters"]["bpe_characters"], run["trajectory"].iloc[0]
    sampled = start.tokens * start.characters_per_token > most * (1 - 1e-6)
    return first(run) + f"; a sample of {most:,} characters" * bool(sampled)


@exhibits.figure(
    "BPE's path, as merges add tokens.",
    "Characters a token, exponent and efficiency against the size of the vocabulary.",
    on=_merged,
)
def trajectory(run: Record) -> Any:
    return plots.trajectory(run["trajectory"])


@exhibits.text(live=True)
def size_said(run: Record) -> str:
    advice = run["recommendation"].iloc[0]
    span = f" to {advice.high:,}" if advice.high > advice.low else ""
    return f"For {quote(_name(run))}, try **{advice.low:,}{span} entries**. {advice.reason}"


@exhibits.figure(
    "Compression of held-out text, and of the second corpus if there is one.",
    "Bytes a token against entries: a curve for our BPE, and a dot for each other.",
)
def compression(run: Record) -> Any:
    return plots.scores(run["scores"], held_out.OURS) if "scores" in run.tables else None


@exhibits.table("Each tokeniser, beside ours of the nearest size.", headings=held_out.HEADINGS)
def scores(run: Record) -> pd.DataFrame | None:
    if "scores" not in run.tables:
        return None
    return bpe_path.peers(run["scores"])[_SCORES + [f"{name}_margin" for name in _SCORES[3:5]]]


@exhibits.text(live=True)
def scores_said(run: Record) -> str | None:
    if "scores" not in run.tables:
        return None
    return "Compression:\n" + "".join(f"\n- {quote(n)}" for n in held_out.notes(run["scores"]))
