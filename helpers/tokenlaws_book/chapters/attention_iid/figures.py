"""Chapter 5's figures, tables and passages."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws_book import records
from tokenlaws_book.chapters.attention_iid import (
    every_head,
    local_attention,
    markov,
    neighbours,
    twins,
)
from tokenlaws_book.chapters.attention_iid import plots as draw
from tokenlaws_book.chapters.attention_iid.local_attention import HEADINGS, pooled, trained
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import lineup, model_entropy
from tokenlaws_book.shared.lineup import LONGER, MAIN, PUBLIC, REPEAT, SMALL, arm

exhibits = Exhibits()
CONTROL = "shuffled control"


def _on_pairs(run: Record) -> str:
    return lineup.label(run, neighbours.PART)


def _on_sources(run: Record) -> str:
    return lineup.label(run, markov.PART)


def _lag_1(run: Record, table: str = "information") -> pd.DataFrame:
    return neighbours.main(run, table).query("lag == 1")


def _with_controls(run: Record) -> pd.DataFrame:
    return pooled(run["moments"][run["moments"].arm.isin([MAIN, CONTROL])])


def _main_models() -> pd.DataFrame:
    """The recorded models' losses and unigram entropies, which chapter 4 keeps."""
    return arm(model_entropy.joined(records.load("04_transformer_entropies")))


@exhibits.figure(
    "Left: the mean attention to nearby tokens. Right: the corrected mutual information between "
    "neighbours. The grey controls are made from shuffled text.",
    "Against depth, local attention slopes down a little, and mutual information slopes up.",
    finding="Local attention falls with depth, but neighbouring tokens share more information.",
    on=lineup.source,
)
def answer(run: Record) -> list[Axes]:
    moments = _with_controls(run)
    moments = moments[moments.model.isin([local_attention.TRAINED, CONTROL])]
    return draw.two_tests(moments, _lag_1(run), _lag_1(run, "created"))


@exhibits.text()
def answer_said(run: Record) -> str:
    mean, shared = pooled(trained(run))["mean"], _lag_1(run).corrected
    share = arm(run["gaps"]).per_token / _main_models().unigram_entropy
    return f"""
From 100 merges to 10,000, local attention falls from **{mean[100]:.3f}** to
**{mean[10_000]:.3f}**, as the paper says. But the information between neighbours rises from
**{shared[100]:.1f}** nats to at least **{shared[10_000]:.1f}**.

A deep token has more entropy too, though. The *share* of it that the model recovers from the whole
context falls, from **{share[100]:.0%}** to **{share[10_000]:.0%}**. In that sense the paper is
right.
"""


@exhibits.table(
    "The local weights of the main models, pooled over heads. The last two columns are held-out "
    "losses, in nats per token.",
    finding="Mean and variance fall at each step, as the paper says.",
    on=lineup.source,
    live=False,
    headings=HEADINGS | {"loss": "transformer", "windowed": "5-gram, in windows"},
)
def main_weights(run: Record) -> pd.DataFrame:
    rows = pooled(trained(run))[["depth", "mean", "variance"]]
    rows = rows.assign(variance=rows.variance.map("{:.4f}".format))
    return rows.join(_main_models()[["loss", "windowed"]])


@exhibits.figure(
    "Local attention, pooled over all heads. The outer bins hold everything beyond them.",
    "Histograms of local attention weights and of raw scores at each depth.",
    finding="Pooled over heads, the mean local weight falls with depth, as the paper says.",
    on=lineup.source,
)
def figure_7(run: Record) -> list[Axes] | None:
    bins, moments = (trained(run, t).query("layer == 0") for t in ("histograms", "moments"))
    return draw.pooled(bins, moments) if len(bins) else None


@exhibits.text()
def figure_7_said(run: Record) -> str:
    weight, smaller = (pooled(trained(run), what) for what in ("weight", "smaller"))
    mean, again, longer = (pooled(trained(run, arm=a))["mean"] for a in (MAIN, REPEAT, LONGER))
    return f"""
The mean local weight is **{mean[100]:.3f}** at 100 merges, **{mean[1000]:.3f}** at 1,000 and
**{mean[10_000]:.3f}** at 10,000. A second seed moves none by more than
{(mean - again).abs().max():.3f}. The variance goes {weight.variance[100]:.3f},
{weight.variance[1000]:.3f}, {weight.variance[10_000]:.3f}. So both fall at each step. When the
shallowest model is trained longer, and clearly beats the 5-gram, its mean is
{longer[100]:.3f}.

The matrix is not becoming diagonal, though. Eq. 23 asks for most local scores to be far smaller
in size than the diagonal one. The share that are smaller at all is {smaller["mean"][100]:.0%} at
100 merges and {smaller["mean"][10_000]:.0%} at 10,000, which is about what chance gives.
"""


@exhibits.figure(
    "Local weights in each head, with the most local head of each layer on the left. Each panel "
    "has its own scale.",
    "A grid of histograms, one row for each layer and one column for each head.",
    finding="Heads differ widely, and the depths do not come in the same order in all of them.",
    on=lineup.source,
)
def heads(run: Record) -> list[Axes] | None:
    if not lineup.has(run, "progress"):
        return None
    return draw.heads(trained(run, "histograms"), local_attention.matched(trained(run)))


@exhibits.table(
    "The heads in which each step in depth moves the local weights by more than the head's noise, "
    "and those in which the two seeds move opposite ways.",
    finding="From 100 merges to 1,000, the mean rises in half of the heads. From there to 10,000 "
    "nothing clearly rises.",
    on=lineup.source,
    live=False,
    headings={"depth": "up to merges", "moment": "of the weights"},
)
def head_changes(run: Record) -> pd.DataFrame:
    steps = every_head.changes(run)
    moves = pd.crosstab([steps.depth, steps.moment], steps.move)[["falls", "unclear", "rises"]]
    split = (steps.one * steps.two < 0).groupby([steps.depth, steps.moment]).sum()
    return moves.assign(**{"seeds disagree": split})


@exhibits.table(
    "Which of the pooled mean and variance fall with each depth; and in how many heads both do.",
    on=lineup.all_arms,
    headings=HEADINGS,
)
def trends(run: Record) -> pd.DataFrame | None:
    several = len(run["variants"]) and len(local_attention.trends(run))
    return local_attention.summary(run) if several else None


@exhibits.text()
def trends_said(run: Record) -> str:
    found = local_attention.trends(run)
    whole, weights = found[found.arm != SMALL], found[found.reading != local_attention.RAW]
    return f"""
The pooled fall in the weights is robust. Mean and variance both fall in
**{(weights["mean"] & weights.variance).sum()} of {len(weights)}** settings: with each cutoff, seed,
length of training, boundary rule and size of corpus, and at equal text. That is the main thing that
the paper's Fig. 7 shows. On the whole train split, both fall at each step in at most
**{whole.heads.max()} of {whole.all_heads.max()}** heads. The models of 1,000 reviews come nearer,
with up to {found.heads.max()}, and only there do the raw scores shrink.
"""


@exhibits.figure(
    "Local attention against its baselines.",
    "Mean and variance of local weights against depth, for trained models and three baselines.",
    finding="Independence looks like even attention. The trained models are far above it at "
    "every depth.",
    on=lineup.source,
)
def baselines(run: Record) -> list[Axes]:
    return draw.by_depth(_with_controls(run), run["uniform"].iloc[0])


@exhibits.text()
def baselines_said(run: Record) -> str:
    floor, mean = run["uniform"]["mean"][0], pooled(trained(run))["mean"]
    control, public = (arm(pooled(run["moments"]), name)["mean"] for name in (CONTROL, PUBLIC))
    return f"""
Even attention gives a mean of {floor:.3f}. The shuffled controls, trained for the whole schedule,
give {control.min():.3f} to {control.max():.3f}. So a model of independent tokens does not attend to
the diagonal. It has no reason to prefer any position, and this test's mark of independence is
{floor:.3f}, not zero.

From 100 merges to 10,000, the mean covers {(mean[100] - mean[10_000]) / (mean[100] - floor):.0%} of
the way to that mark. The public GPT-2, with 50,000 merges, has a mean of {public.iloc[0]:.3f} on 20
reviews. It is a larger model, with 144 heads to share the work, so this is not a fourth depth.
"""


@exhibits.figure(
    "Local attention as training goes on.",
    "Mean and variance of the local weights against training text seen, for each depth.",
    finding="Every model starts at even attention, and deeper tokens need more text to leave it.",
    on=lineup.source,
)
def attention_progress(run: Record) -> list[Axes] | None:
    if not lineup.has(run, "progress"):
        return None
    return draw.through_training(arm(run["progress"]), run["uniform"].iloc[0])


@exhibits.text()
def attention_progress_said(run: Record) -> str:
    small, mean = (pooled(trained(run, arm=name))["mean"] for name in (SMALL, MAIN))
    return f"""
On the whole train split the curves flatten, the deeper two most, and they keep their order. On
1,000 reviews, the paper's probable size, the same kind of model gives {small[100]:.3f},
{small[1000]:.3f} and **{small[10_000]:.3f}**. That last is almost on the mark of independence, and
looks like the best evidence that the paper could ask for. Yet the same depth gives
{mean[10_000]:.3f} with more text. The dependence was there, and the small corpus was not enough to
learn it from.
"""


@exhibits.table(
    "Mutual information in nats: the truth and three estimates.",
    finding="The plug-in estimate is far too high, and both remedies are too low.",
    on=lambda run: f"{run.kind} on a simulated chain of 300,000 tokens",
    headings=HEADINGS,
)
def chain(run: Record) -> pd.DataFrame:
    return run["chain"][["lag", "truth", "plugin", "corrected", "held_out", "held_out_margin"]]


@exhibits.table(
    "Mutual information between neighbours in twins of the real stream, in nats: the truth, and "
    "how far each estimate is from it.",
    finding="The corrected estimate is right at 100 and 1,000 merges, and too low at 10,000.",
    on=lambda run: lineup.label(run, twins.PART),
    digits=2,
    headings=HEADINGS,
)
def bias(run: Record) -> pd.DataFrame | None:
    if "bias" not in run.tables:
        return None
    rows = run["bias"].sort_values(["twin", "depth"])
    errors = rows[["plugin", "corrected", "held_out"]].sub(rows.truth, axis=0)
    return rows[["twin", "depth", "truth"]].join(errors.map("{:+z.2f}".format))


@exhibits.table(
    "Mutual information between neighbours, in nats, at equal numbers of tokens. The last column "
    "is the corrected estimate for BPE on shuffled characters.",
    finding="Under the classic rule and across spaces, the corrected estimate rises at each step. "
    "Within words it rises and then levels off.",
    on=_on_pairs,
    digits=2,
    headings=HEADINGS | {"rule": "boundary rule", "created": "made by BPE"},
)
def between_neighbours(run: Record) -> pd.DataFrame:
    made = run["created"][["rule", "depth"]].assign(created=run["created"].corrected)
    columns = ["rule", "depth", "corrected", "held_out", "held_out_margin"]
    return run["information"].query("lag == 1")[columns].merge(made)


@exhibits.figure(
    "Mutual information at equal numbers of tokens: corrected (solid) and held out (dashed).",
    "Information between neighbours against depth, and against the lag at each depth.",
    finding="Neighbours share more information at 10,000 merges than at 100, and far more than "
    "BPE makes by itself.",
    on=_on_pairs,
)
def information(run: Record) -> list[Axes] | None:
    real, made = (neighbours.main(run, table) for table in ("information", "created"))
    return draw.information(real, made) if len(real) else None


@exhibits.table(
    "Attention beside the direct measures, which are in nats.",
    on=lineup.all_arms,
    digits=2,
    headings=HEADINGS,
)
def dependence(run: Record) -> pd.DataFrame | None:
    return local_attention.beside_direct(run) if len(run["gaps"]) else None


@exhibits.text()
def dependence_said(run: Record) -> str:
    pairs, made, gaps = _lag_1(run), _lag_1(run, "created").corrected, arm(run["gaps"])
    shared = pairs.corrected
    return f"""
Do attention and the direct measures agree? Not token by token. In {pairs.tokens[100] / 1e6:.0f}
million tokens, the information between neighbours goes from **{shared[100]:.2f}** nats at 100
merges to **{shared[1000]:.2f}** at 1,000 and at least **{shared[10_000]:.2f}** at 10,000. The
held-out estimate, which errs lower, dips at the last step to {pairs.held_out[10_000]:.2f}. BPE by
itself accounts for {made.min():.2f} to {made.max():.2f}. The gap per token goes
{gaps.per_token[100]:.2f}, {gaps.per_token[1000]:.2f}, {gaps.per_token[10_000]:.2f}.

The gap per character falls, from {gaps.per_character[100]:.2f} nats to
{gaps.per_character[10_000]:.2f}, because dependence that lay *between* shallow tokens lies *inside*
deep ones. That is a real effect of BPE. But Eq. 17 is an entropy per token, and needs the tokens
themselves to be independent.
"""


@exhibits.table(
    "Two lower bounds on the dependence, as shares of a token's unigram entropy.",
    finding="The whole context explains a smaller share of a deeper token, as the paper would "
    "expect. The share that one neighbour explains has no steady trend.",
    on=lineup.source,
    live=False,
    digits=2,
    headings=HEADINGS | {"unigram_entropy": "unigram entropy (nats)", "gap": "whole context"},
)
def shares(run: Record) -> pd.DataFrame:
    rows = _main_models()[["depth", "unigram_entropy"]]
    nats = {"gap": arm(run["gaps"]).per_token, "one neighbour": _lag_1(run).corrected}
    return rows.join(pd.DataFrame(nats).div(rows.unigram_entropy, axis=0).map("{:.0%}".format))


@exhibits.figure(
    "The whole dependence between the tokens of Markov sources fitted to the corpus.",
    "Dependence against depth for each order of source, per token and per character.",
    finding="Per token, merges leave most of the dependence, and they create some where there was "
    "none. Per character, they remove most of what the source had.",
    on=_on_sources,
)
def sources(run: Record) -> list[Axes]:
    return draw.sources(run["sources"])


@exhibits.table(
    "The dependence per token in nats, and in brackets as a share of a token's unigram entropy.",
    finding="From 100 merges to 10,000 it falls for orders 1 to 4, and rises for orders 0 and 5. "
    "As a share, it falls in every source that has a memory.",
    on=_on_sources,
    live=False,
)
def source_orders(run: Record) -> pd.DataFrame:
    rows = run["sources"].query("depth in [0, 100, 1000, 10_000]")
    cells = [f"{r.per_token:.2f} ({r.per_token / r.unigram:.0%})" for r in rows.itertuples()]
    table = rows.assign(cell=cells).pivot(index="order", columns="depth", values="cell")
    return table.rename(columns="{:,} merges".format)


@exhibits.text()
def sources_said(run: Record) -> str:
    known = run["sources"].pivot(index="depth", columns="order", values="per_token")
    none, one, five = known[0], known[1], known[5]
    fall = (1 - known.loc[10_000] / known.loc[100])[[1, 2, 3, 4]]
    return f"""
Independent characters start at {none[0]:.2f} nats, and 10,000 merges give them
**{none[10_000]:.2f}** a token. Orders 1 to 4 go the paper's way: from 100 merges to 10,000 they
lose {fall.min():.0%} to {fall.max():.0%} of their dependence. But even a memory of one character is
far from removed, going from {one[0]:.2f} with no merges to {one[10_000]:.2f}.

The source of order 5 behaves most like the real text, with {five[100]:.2f}, {five[1000]:.2f} and
**{five[10_000]:.2f}** at the paper's depths. Its dependence has passed its peak, so far deeper
vocabularies may bring it lower. But each boundary between two tokens still cuts through the
source's memory, and at 10,000 merges it is higher than with no merges, where it is {five[0]:.2f}.
"""
