"""Chapter 4's figures, tables and passages."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws_book import records
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import entropy_plots as draw
from tokenlaws_book.shared import lineup, model_entropy
from tokenlaws_book.shared.lineup import LONGER, MAIN, PUBLIC, REPEAT, SMALL, arm
from tokenlaws_book.shared.model_entropy import HEADINGS, READINGS, joined, through_training

exhibits = Exhibits()
LOSSES = ["arm", "depth", "loss", "loss_margin", "bigram", "windowed", "kneser_ney"]


@exhibits.figure(
    "Each point is one model. Eq. 17 and the entropy of the token counts come from its training "
    "text, and its own entropy from held-out text.",
    "Three lines rise with depth: the formula on top, then the counts, then the transformer.",
    finding="The formula stays far above the transformer's entropy.",
    on=lineup.source,
)
def answer(run: Record) -> Axes | None:
    return draw.three_entropies(arm(run["models"])) if lineup.has(run, "models") else None


@exhibits.text()
def answer_said(run: Record) -> str:
    main = arm(run["models"])
    ratio, floor = (main[c] / main.predictive for c in ("corpus_eq17_stable", "unigram_entropy"))
    return f"""
The formula is **{ratio[100]:.1f}** times the transformer's entropy at 100 merges, where the paper
reports about 3. It is **{ratio[10_000]:.1f}** times at 10,000, where the paper reports agreement.
Even a formula that got the token counts exactly right would be {floor[10_000]:.1f} times too high
there.
"""


@exhibits.figure(
    "Held-out loss as training goes on, against two n-gram models of the same tokens.",
    "For each depth, a falling curve of loss and two level lines for the bigram and the 5-gram.",
    finding="Every model passes the bigram early. The deepest goes well below the 5-gram, and the "
    "other two end level with it. The two seeds' curves all but coincide.",
    on=lineup.source,
)
def learning(run: Record) -> list[Axes] | None:
    rows = run["progress"][run["progress"].arm.isin([MAIN, REPEAT])]
    return draw.learning(rows) if len(rows) else None


@exhibits.table(
    "Held-out loss, in nats per token. Only a model that beats the 5-gram in the same windows "
    "supports a verdict.",
    on=lineup.all_arms,
    headings=HEADINGS,
)
def baseline_losses(run: Record) -> pd.DataFrame | None:
    return joined(run)[LOSSES] if len(run["models"]) else None


@exhibits.text()
def losses_said(run: Record) -> str:
    one, two = (arm(joined(run), name) for name in (MAIN, REPEAT))
    lead, steps = one.windowed - one.loss, run.about["parameters"]["steps"]
    return f"""
The main models cut all {one.documents[100]:,} training reviews by the classic rule. Each took
{steps:,} steps, or {one.passes[100] * one.tokens[100] / 1e6:.0f} million tokens. In the same
windows, the deepest beats the 5-gram by {lead[10_000]:.2f} nats, the middle one by
{lead[1000]:.3f}, and **the shallowest by only {lead[100]:.3f}**. That one is
{(one.loss - one.kneser_ney)[100]:.3f} behind the 5-gram on unbroken text. A second seed moves its
loss by {abs(one.loss - two.loss)[100]:.4f}, and no loss by more than
{(one.loss - two.loss).abs().max():.3f}.
"""


@exhibits.text()
def longer_said(run: Record) -> str:
    rows = model_entropy.ratios(joined(run))
    main, longer = (arm(rows, name).loc[100] for name in (MAIN, LONGER))
    return f"""
So we trained the shallowest afresh, for {longer.steps:,.0f} steps, in which it still reads less
text than the other two. It beats the 5-gram by {longer.lead_over_windowed:.3f} ±
{longer.lead_over_windowed_margin:.3f} nats in the same windows, and by
**{longer.lead_over_kneser_ney:.3f} ± {longer.lead_over_kneser_ney_margin:.3f}** on unbroken text.
These margins pair the two losses by document. The first ratio of the next section moves from
{main.corpus_eq17_stable:.2f} to {longer.corpus_eq17_stable:.2f}.
"""


@exhibits.table(
    "Each reading's prediction as a multiple of the predictive entropy, in the main models. The "
    "last two columns are held-out losses, in nats per token.",
    finding="The ratios fall with depth, but none comes near 1.",
    on=lineup.source,
    live=False,
    headings=HEADINGS,
)
def main_ratios(run: Record) -> pd.DataFrame:
    rows = arm(model_entropy.ratios(joined(run)))[["depth", *READINGS, "loss", "windowed"]]
    return rows.assign(**{name: rows[name].map("{:.2f}".format) for name in READINGS})


@exhibits.figure(
    "The first panels show the spread over held-out positions of the predictive entropy, and of "
    "Eq. 16 on each softmax. Lines mark the means and the other two readings. A spike at 30 nats "
    "holds everything beyond it.",
    "Histograms of entropy at each depth with lines at the predictions, and the means by depth.",
    finding="All three predictions lie above the predictive entropy, and none meets it at 10,000 "
    "merges. Held-out and generated text give almost the same entropy.",
    on=lineup.source,
)
def figure_6(run: Record) -> list[Axes] | None:
    if not lineup.has(run, "sampled"):
        return None
    return draw.figure_6(arm(joined(run)), arm(run["histograms"]), READINGS)


@exhibits.table(
    "Predictive entropy in nats, and each reading's prediction as a multiple of it.",
    on=lineup.all_arms,
    digits=2,
    headings=HEADINGS,
)
def ratios(run: Record) -> pd.DataFrame | None:
    if not len(run["sampled"]):
        return None
    columns = ["arm", "depth", "predictive", "predictive_margin", "generated", *READINGS]
    return model_entropy.ratios(joined(run))[columns]


@exhibits.text()
def ratios_said(run: Record) -> str:
    rows = model_entropy.ratios(joined(run))
    corpus, exact, softmax = (arm(rows)[reading] for reading in READINGS)
    public = arm(rows, PUBLIC).iloc[0]
    return f"""
The first reading, the nearest to the paper's words, starts where the paper does. Its ratio is
**{corpus[100]:.2f}** at 100 merges, and falls to **{corpus[1000]:.2f}** and
**{corpus[10_000]:.2f}**. Exact Zipf goes from {exact[100]:.2f} to {exact[10_000]:.2f}, and Eq. 16
on each softmax from {softmax[100]:.2f} to {softmax[10_000]:.2f}. So the fall is there under every
reading, and the agreement under none. Eq. 16 as printed, on the corpus's top count, cannot be what
the paper drew: at 100 merges it gives {arm(rows).corpus_eq16[100]:.2f} nats, which is *below* the
predictive entropy.

More merges and more training do not close the gap. The public GPT-2 has 50,000 merges and is far
better trained than ours. On 20 reviews, in windows of the same length, its ratios are
{public.corpus_eq17_stable:.2f}, {public.exact_zipf:.2f} and {public.softmax_eq16:.2f}.
"""


@exhibits.figure(
    "Each reading's ratio as training goes on. The last panel shows how much has been learnt.",
    "Three plots of a ratio that rises with the steps at each depth, and one of a falling loss.",
    finding="Under every reading and at every depth, the ratio climbs as the model learns.",
    on=lineup.source,
)
def progress(run: Record) -> list[Axes] | None:
    if not lineup.has(run, "progress"):
        return None
    return draw.readings(arm(through_training(run)), "step", READINGS)


@exhibits.text()
def progress_said(run: Record) -> str:
    path, end = arm(through_training(run)), arm(model_entropy.ratios(joined(run)))
    equal = model_entropy.at_equal_text(path, list(READINGS)).corpus_eq17_stable
    return f"""
At 10,000 merges the first ratio climbs from {path.corpus_eq17_stable[10_000].iloc[0]:.2f} to
{end.corpus_eq17_stable[10_000]:.2f}, and is still rising at the end. The other two pass through 1
while the model is still far behind the 5-gram. So better models would move away from the paper's
agreement, not towards it.

In equal steps, a deeper model reads more text. When each has read the same text, the first ratios
are about {equal[100]:.2f}, {equal[1000]:.2f} and {equal[10_000]:.2f}, which changes little.
"""


@exhibits.figure(
    "Each reading's ratio, and the loss, against the passes over the text.",
    "Three ratios and the loss against passes over the text. The loss falls and then rises.",
    finding="On 1,000 reviews the deepest model comes near agreement in its first two passes. "
    "Every ratio then climbs, and fastest once the model overfits.",
    on=lambda run: lineup.source(run, SMALL),
    live=False,
)
def small_corpus(run: Record) -> list[Axes]:
    return draw.readings(arm(through_training(run), SMALL), "passes", READINGS)


@exhibits.text()
def small_corpus_said(run: Record) -> str:
    small = arm(through_training(run), SMALL)
    after = small.set_index([small.passes.round(1), "depth"])
    first, third = after.corpus_eq17_stable, after.softmax_eq16
    best = arm(model_entropy.ratios(joined(run)), SMALL).corpus_eq17_stable
    return f"""
Here something like the paper's figure does appear. After two passes, Eq. 16 on each softmax gives
{third[2, 100]:.2f}, {third[2, 1000]:.2f} and {third[2, 10_000]:.2f} times the predictive entropy,
and Eq. 17 on the corpus gives {first[2, 100]:.2f}, {first[2, 1000]:.2f} and {first[2, 10_000]:.2f}.
We found that by looking through the snapshots, and at that point all three models lose to the
5-gram. At their best snapshots Eq. 17 gives {best[100]:.2f}, {best[1000]:.2f} and
{best[10_000]:.2f}. After 20 passes the deepest has memorised its text, and its ratio of
{first[20, 10_000]:.2f} is the highest of the three.
"""


@exhibits.table(
    "Controls and real models at the same step, in nats per token.",
    finding="After the whole schedule, the controls sit on the unigram entropy.",
    on=lineup.source,
    digits=2,
    headings=HEADINGS | {"loss": "held-out loss"},
)
def controls(run: Record) -> pd.DataFrame | None:
    if not lineup.has(run, "progress"):
        return None
    both = run["controls"].merge(arm(run["models"])[["depth", "unigram_entropy"]])
    measures = ["unigram_entropy", "predictive", "predictive_margin", "loss", "loss_margin"]
    return both.sort_values(["depth", "trained_on"])[["depth", "trained_on", *measures]]


@exhibits.text()
def controls_said(run: Record) -> str:
    main = arm(run["models"])
    floor, gain = main.unigram_entropy / main.predictive, main.unigram_entropy - main.loss
    return f"""
Suppose that Zipf's law gave the unigram entropy perfectly. The ratio would then be
{floor[100]:.2f}, {floor[1000]:.2f} and {floor[10_000]:.2f}. So much of the fall with depth needs no
Zipf's law at all. The context is worth between {gain.min():.1f} and {gain.max():.1f} nats a token
at every depth, and that is a smaller share of a larger entropy.
"""


def _deepest(run: Record) -> pd.DataFrame:
    """The models that claim B8 is judged on, by arm, with the errors of Eq. 17."""
    return model_entropy.deepest_errors(run, records.load("03_bpe_emergence"))


@exhibits.table(
    "The corrected entropy of each model's sample at 10,000 merges, in nats, and how far Eq. 17 "
    "lies above it.",
    finding="On all the reviews, Eq. 17 from the corpus is clearly over 10% too high. The other "
    "cases are too near that bar to call.",
    on=lineup.all_arms,
    live=False,
    digits=2,
    headings=HEADINGS
    | {"corpus": "Eq. 17 on the corpus", "sample": "Eq. 17 on the sample", "own": "sample"},
)
def sample_errors(run: Record) -> pd.DataFrame:
    rows = _deepest(run).rename(columns={"sampled, corrected": "own", "margin": "own_margin"})
    errors = {
        text: rows[text].map("{:+.1%}".format) + rows[f"{text}_margin"].map(" ± {:.1%}".format)
        for text in ("corpus", "sample")
    }
    return rows[["own", "own_margin", "unigram_entropy"]].assign(**errors)


@exhibits.figure(
    "Sampled entropy against the length of the sample, beside as much real text.",
    "For each model, three curves rise with sample length towards the unigram entropy.",
    finding="Sampled text approaches the unigram entropy of the corpus, not Eq. 17.",
    on=lineup.source,
)
def sampled(run: Record) -> list[Axes] | None:
    if not lineup.has(run, "lengths"):
        return None
    return draw.lengths(arm(run["models"]), arm(run["lengths"]))


@exhibits.text()
def sampled_said(run: Record) -> str:
    rows = _deepest(run)
    deep = rows.loc[MAIN]
    return f"""
At 10,000 merges, {deep.length:,.0f} sampled tokens have a corrected entropy of
**{deep["sampled, corrected"]:.2f} ± {deep.margin:.2f}** nats, and the corpus has
{deep.unigram_entropy:.2f}. Eq. 17 is {deep.corpus:.0%} above the sample. For the model of 1,000
reviews it is {rows.corpus[SMALL]:.1%} ± {rows.corpus_margin[SMALL]:.1%} above, where the margin
includes the spread between chapter 3's draws of that size. So another draw could fall inside the
10% that we allow, and most of those did.

The paper may mean Eq. 17 on the sample's own counts. That is {deep["sample"]:.0%} too high with one
seed and {rows["sample"][REPEAT]:.0%} with the other, since in a short sample the stable range moves
about.
"""
