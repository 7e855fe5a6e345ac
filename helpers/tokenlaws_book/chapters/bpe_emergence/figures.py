"""Chapter 3's figures, tables and computed passages."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.bpe_emergence import emergence
from tokenlaws_book.chapters.bpe_emergence import schemes as other_schemes
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record
from tokenlaws_book.shared import counting_plots as counting
from tokenlaws_book.shared import reading, subsets
from tokenlaws_book.shared.boundaries import ACROSS, BOUNDARIES, CLASSIC, WITHIN

exhibits = Exhibits()
IMDB = ("imdb",)


@exhibits.figure(
    "Token counts against rank in the first draw, under the classic rule. The dashed line is the "
    "least-squares fit.",
    "Rank-frequency plots at several depths. The curve gets longer and straighter.",
    finding="On 1,000 reviews, merging turns the curve of the characters into a line of slope −1.",
    on=reading.source,
)
def ranks(run: Record) -> list[Axes]:
    by_depth = run["subset_ranks"].groupby("depth")
    axes = figures.panels(len(by_depth), height=2.5)
    for (_, rows), ax in zip(by_depth, axes, strict=True):
        figures.rank_frequency(rows, run["subset"].query("draw == 0"), "depth", ax)
    return axes


@exhibits.figure(
    "The exponent (left) and the entropy (right) against depth, under the classic rule. Dots are "
    f"draws, lines are their means, and grey is within {reading.NEAR_ONE} of 1.",
    "The exponent falls towards 1. The entropy rises, with Eq. 17 above it.",
    finding="On 1,000 reviews the exponent falls to 1, and Eq. 17 closes on the entropy late.",
    on=reading.source,
)
def reproduction(run: Record) -> Axes:
    rows = run["subset"].query("depth >= 10")
    left, right = figures.panels(2, height=3.1)
    counting.draws(rows.assign(rule=CLASSIC), "depth", "exponent", "rule", False, left)
    counting.target(left, 1, reading.NEAR_ONE)
    named = rows.rename(columns={"entropy": "measured", "eq17": "Eq. 17"})
    curves = named.melt("depth", ["measured", "Eq. 17"], value_name="entropy")
    return counting.draws(curves, "depth", "entropy", "variable", ax=right)


@exhibits.text()
def answer(run: Record) -> str:
    end = reading.deepest(run["subset"]).mean()
    whole = run["sizes"].groupby("rule").last()
    shuffled = other_schemes.summary(run["schemes"]).exponent["shuffled characters, BPE"]
    return f"""
At {end.depth:,.0f} merges the exponent is **{end.exponent:.2f}**, and Eq. 17 is
**{end.error:.0%}** too high. The paper reports 1, and counts about 10% as close. With the
characters shuffled, the exponent is {shuffled:.2f}.

On all {whole.documents.max():,} reviews the classic rule gives {whole.exponent[CLASSIC]:.2f}, and
Eq. 17 is {whole.error[CLASSIC]:.0%} too high. The most literal reading of the paper takes them all,
and lets merges cross spaces. Then the exponent is {whole.exponent[ACROSS]:.2f}, but Eq. 17 is
{whole.error[ACROSS]:.0%} too high.
"""


def _by_decade(run: Record, columns: list[str]) -> pd.DataFrame:
    draws = run["subset"]
    kept = draws[draws.depth.isin([0, 10, 100, 1000, reading.DEPTH])]
    return subsets.average(kept, "depth", columns)


@exhibits.table(
    "Means over the draws under the classic rule, with 95% margins.",
    finding="The exponent comes nearer to 1 at each power of ten, and meets its target at 10,000.",
    on=reading.source,
    live=False,
    headings=emergence.HEADINGS,
)
def exponent_by_depth(run: Record) -> pd.DataFrame:
    return _by_decade(run, ["exponent", "r_squared"])


@exhibits.table(
    "Means over the draws under the classic rule, with 95% margins. Eq. 17 is anchored in the "
    "stable range.",
    finding="The entropy rises ever more slowly for each merge, and Eq. 17 comes within 10% of it "
    "at 10,000 merges.",
    on=reading.source,
    live=False,
    headings={"depth": "merges", "entropy": "entropy (nats)", "eq17": "Eq. 17 (nats)"},
    digits=2,
)
def entropy_by_depth(run: Record) -> pd.DataFrame:
    means = _by_decade(run, ["entropy", "eq17", "error"])
    cells = (f"{row.error:.1%} ± {row.error_margin:.1%}" for row in means.itertuples())
    return means.drop(columns=["error", "error_margin"]).assign(**{"too high by": list(cells)})


@exhibits.table(
    "The draws at their last depth, held against the paper's numbers for IMDB.",
    finding="At 10,000 merges, fresh draws of 1,000 reviews meet all three of the paper's numbers.",
    on=reading.source,
    headings=reading.HEADINGS,
)
def confirmation(run: Record) -> pd.DataFrame:
    return reading.judge(reading.deepest(run["subset"]), reading.TOKENS)


@exhibits.text()
def confirmation_said(run: Record) -> str:
    end = reading.deepest(run["subset"]).mean()
    return f"""
Eq. 17 is {end.error:.1%} above the entropy, at the edge of the paper's "about 10%", and its implied
mass is still {end.mass:.2f}. The anchor matters too, for from the middle rank it ends
{end.middle_error:.0%} above.
"""


@exhibits.figure(
    "Three numbers against the size of the text, under each boundary rule. Dots are draws, grey is "
    "the paper's value with its tolerance, and the vertical line is the size of the fresh draws.",
    "Three stacked plots against the number of documents, with a line for each boundary rule.",
    finding="The paper's three numbers appear together under the classic rule at 500 to 1,000 "
    "reviews, and drift apart beyond it.",
    on=IMDB,
)
def sizes(run: Record) -> list[Axes]:
    axes = figures.panels(3, columns=1, height=2.3, sharex=True)
    for (column, target), ax in zip(reading.TOKENS.items(), axes, strict=True):
        counting.draws(run["sizes"], "documents", column, "rule", ax is axes[0], ax)
        counting.target(ax, target.value, target.tolerance).set_ylabel(target.label)
        ax.axvline(run.about["parameters"]["subset"], color="0.4", linewidth=0.8, zorder=0)
        ax.label_outer()
    return axes


@exhibits.text()
def sizes_said(run: Record) -> str:
    met, end = reading.by_size(run["sizes"], reading.TOKENS), run["sizes"].groupby("rule").last()
    return f"""
Only {met.all(axis=1).sum()} of these {len(met)} settings meet all three numbers. On all
{end.documents.max():,} reviews the classic rule has exponent {end.exponent[CLASSIC]:.2f}, and
Eq. 17 is {end.error[CLASSIC]:.0%} too high. Within words Eq. 17 does best, at
{end.error[WITHIN]:.0%}, but the exponent is {end.exponent[WITHIN]:.2f}.

The most literal reading of the paper is all the reviews, with no boundary rule. There the exponent
is **{end.exponent[ACROSS]:.2f}**, so that reading supports B5 too. It does not support B6, since
Eq. 17 is {end.error[ACROSS]:.0%} too high, and its alphabet has {end.alphabet[ACROSS]} characters.
"""


@exhibits.figure(
    "The fitted exponent, and how well the line fits, at every depth on the whole corpus. Grey is "
    f"within {reading.NEAR_ONE} of 1.",
    "Two plots against depth. The exponent falls towards 1. R squared dips and then recovers.",
    finding="On all of IMDB the exponent stays near 1 only across spaces.",
    on=IMDB,
)
def exponent(run: Record) -> list[Axes]:
    return counting.exponents(run["trajectory"], "rule", reading.NEAR_ONE)


@exhibits.text()
def exponent_said(run: Record) -> str:
    curve = run["trajectory"].set_index(["rule", "depth"])
    crossing = run["landmarks"].set_index("rule").crossing[ACROSS]
    plateau, last = curve.exponent[ACROSS].loc[crossing:], curve.exponent[:, 50_000]
    return f"""
Across spaces the exponent first reaches 1 at depth {crossing:,.0f}, and from there it stays between
{plateau.min():.2f} and {plateau.max():.2f}. Under the other two rules it turns back, and by 50,000
merges is {last[CLASSIC]:.2f} (classic) and {last[WITHIN]:.2f} (within words). And a slope of 1 is
not yet Zipf's law: at 10,000 merges across spaces R² is only {curve.r_squared[ACROSS, 10_000]:.2f}.
"""


@exhibits.markup(
    "Token counts against rank on the whole corpus, with merges across spaces. The dashed line is "
    "the least-squares fit, and ␣ is a space.",
    finding="Drag the slider: pairs of letters come first, then words, then phrases.",
    on=IMDB,
)
def slider(run: Record) -> str:
    counts, fits = (run[name][run[name].rule == ACROSS] for name in ("ranks", "fits"))
    return figures.depth_slider(counts, fits, run["tokens"])


@exhibits.table(
    "Exponents of the commonest tenth of the types (the head), the rarest tenth (the cliff), and "
    "the rest.",
    finding="Across spaces the body is near 1 by itself, and the ends are not.",
    on=IMDB,
    digits=2,
    headings=emergence.HEADINGS,
)
def parts(run: Record) -> pd.DataFrame | None:
    if run["parts"].empty:  # fewer than ten types
        return None
    rows = run["parts"][run["parts"].depth <= reading.DEPTH]
    rows = rows[rows.depth == rows.depth.max()]
    return rows.pivot_table("exponent", ["rule", "depth"], "part", sort=False)


@exhibits.figure(
    "Measured and predicted entropy of the whole corpus, under each rule. V is the number of "
    "tokens in use.",
    "Entropy against depth, with two versions of Eq. 17, the exact Zipf value and the ceiling.",
    finding="On all of IMDB, Eq. 17 is often above the most that is possible.",
    on=IMDB,
)
def entropy(run: Record) -> list[Axes]:
    *axes, key = figures.panels(len(BOUNDARIES) + 1, height=2.9, sharey=True)
    for name, ax in zip(BOUNDARIES, axes, strict=True):
        rows = run["anchors"][run["anchors"].rule == name]
        curves = rows.drop(columns=["rule", "ceiling"]).melt("depth", value_name="entropy")
        ax.plot(rows.depth[1:], rows.ceiling[1:], ":", color="0.4", label="ln V, the most possible")
        figures.lines(curves, "depth", "entropy", "variable", "x", ax=ax).set_title(name)
        ax.legend().remove()
    key.legend(*ax.get_legend_handles_labels(), loc="center")
    key.set_axis_off()
    return axes


@exhibits.text()
def entropy_said(run: Record) -> str:
    one = run["anchors"].set_index(["rule", "depth"]).loc[ACROSS, 10_000]
    mark = run["landmarks"].set_index("rule").loc[ACROSS]
    return f"""
The entropy rises as the paper says, if we stand back a little: {mark.falls:,.0f} of the
{mark.merges:,.0f} merges across spaces lower it, none by more than {mark.largest_fall:.3f} nats.
Under the other rules it levels off, once most words are single tokens. At 10,000 merges across
spaces it is {one.measured:.2f} nats, and Eq. 17 gives {one["Eq. 17, stable range"]:.2f} from the
stable range, though no distribution over that many types can exceed {one.ceiling:.2f}.
"""


@exhibits.figure(
    "Entropy per character under each rule: what a code that ignores context would spend.",
    "Unigram entropy per character against depth, under each rule.",
    finding="For each character of the text, the entropy falls.",
    on=IMDB,
)
def per_character(run: Record) -> Axes:
    return figures.lines(run["trajectory"], "depth", "entropy_per_character", "rule", "x")


@exhibits.figure(
    "Three tokenisers on the draws, and BPE on two texts with no language. Dots are draws, and "
    f"grey is within {reading.NEAR_ONE} of 1.",
    "Exponent and R squared against the number of tokens added, for five cases.",
    finding="On 1,000 reviews, only BPE and WordPiece on real text end near 1.",
    on=reading.source,
)
def schemes(run: Record) -> list[Axes]:
    return counting.exponents(run["schemes"], "case", reading.NEAR_ONE)


@exhibits.table(
    "The same five cases at their last depth, with 95% margins.",
    on=reading.source,
    headings=emergence.HEADINGS,
)
def schemes_at_the_end(run: Record) -> pd.DataFrame:
    return other_schemes.summary(run["schemes"])


@exhibits.text()
def schemes_said(run: Record) -> str:
    by_size = run["sizes"][run["sizes"].rule == CLASSIC].groupby("documents").exponent.mean()
    return f"""
Most of the fall needs neither BPE nor language: Unigram makes it, and so does BPE on shuffled
characters. At this size, only BPE on real text takes the last step to within {reading.NEAR_ONE} of
1, along with WordPiece, whose vocabulary BPE built. But that step is a poor mark of language,
because a smaller text has a lower exponent: on {by_size.index[0]:,} reviews the real text itself
ends at {by_size.iloc[0]:.2f}.
"""


def _starts(run: Record) -> str:
    starts = set(run["flows"].start)
    names = {label: source["name"] for label, source in run.sources.items()}
    return run.label_for(*(k for k, n in names.items() if {n, n.removesuffix(".txt")} & starts))


@exhibits.figure(
    "The exponent and R² from each starting text, with merges across spaces. Grey is within "
    f"{reading.NEAR_ONE} of 1.",
    "Exponent and R squared against depth for each starting text.",
    finding="Very different texts flow towards 1, but only IMDB stays near it.",
    on=_starts,
)
def flows(run: Record) -> list[Axes]:
    return counting.exponents(run["flows"], "start", reading.NEAR_ONE)


@exhibits.text()
def flows_said(run: Record) -> str:
    novels = run["flows"].query("book").groupby("start").exponent.last()
    shuffled = run["flows"].query("start == 'shuffled characters'").exponent.min()
    return f"""
Neither prediction holds in general. Shuffled IMDB never gets below {shuffled:.2f}, and random
typing swings through 1 without settling. The novels, which are far shorter than IMDB, pass through
1 and slide on to between {novels.min():.2f} and {novels.max():.2f}.
"""
