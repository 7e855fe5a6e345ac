"""Whether the best size moves with the model, as the published law says."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws_book.chapters.vocabulary_size import model_size as study
from tokenlaws_book.chapters.vocabulary_size import plots
from tokenlaws_book.chapters.vocabulary_size.figures.predictors import exhibits
from tokenlaws_book.chapters.vocabulary_size.vocabulary_size import MIDDLE, NGRAM, RANDOM
from tokenlaws_book.records import Record

_ON = ("imdb",)


def _trained(run: Record) -> pd.DataFrame:
    return study.with_unigram(run["widths"], run["losses"])


def _intervals(rows: pd.DataFrame, column: str, form: str) -> list[str]:
    ends = rows[[column, "low", "high"]].itertuples(index=False)
    return [f"{value:{form}} ({low:{form}} to {high:{form}})" for value, low, high in ends]


@exhibits.figure(
    "Two scores of two-layer transformers, at equal work for every size. Triangles mark the sizes "
    "that the published law gives.",
    "Left: three curves that fall and then lie flat. Right: three curves with a low point at 650.",
    finding="By loss a byte, a wider model did not want more entries. By the law's own score all "
    "three want far fewer.",
    on=_ON,
)
def three_widths(run: Record) -> Axes | None:
    if not {"widths", "losses"} <= run.tables.keys() or (rows := _trained(run)).empty:
        return None
    found = study.optima(rows)
    return plots.widths(study.curves(rows), found.reindex(columns=["width", "law"]))


@exhibits.table(
    "Each width's best number of entries, with its 95% interval, beside the law's.",
    on=_ON,
    live=False,
    headings={"blocks": "weights, less embeddings", "law": "the law's"},
)
def optima(run: Record) -> pd.DataFrame:
    found = study.optima(_trained(run)).round({"best": -1, "low": -1, "high": -1})
    found = found.assign(cell=_intervals(found, "best", ",.0f"))
    table = found.pivot(index=["width", "blocks", "law"], columns="score", values="cell")
    return table.rename(columns=lambda score: f"by {study.SCORES[score]}")


@exhibits.table(
    "The law's three statements, with 95% intervals.",
    finding="The law does not reach down to these models, under either score.",
    on=_ON,
    live=False,
    headings={"claim": "statement"},
)
def law(run: Record) -> pd.DataFrame:
    found = study.verdicts(study.optima(_trained(run))).replace({"score": study.SCORES})
    found["value"] = _intervals(found, "value", ".2f")
    return found[["score", "claim", "value", "verdict"]]


@exhibits.text()
def law_said(run: Record) -> str:
    curves, losses = study.curves(_trained(run)), run["losses"]
    narrow = curves[curves.width == curves.width.min()].iloc[-1]
    own = losses[losses.model == NGRAM].merge(curves[["corpus", "rule", "text"]].drop_duplicates())
    middle = curves[curves["size"].isin([6500, 14_000])].loss_excess.max()
    return f"""
The narrowest model learns almost nothing that its tokeniser has not: at {narrow["size"]:,} entries
its loss is {narrow.loss:.2f} nats a byte, and a unigram model's is {narrow.unigram:.2f}. So every
merge helps it, and that is the likely reason why the best size falls with the width. Even the
widest ends at {curves.loss.min():.2f}, far behind the 5-gram's {own.loss.min():.2f}.

The curves are flat near their lowest points. With 6,500 or 14,000 entries, no width is more than
**{middle:.1%}** above its best loss.
"""


@exhibits.table(
    f"Each rule's regret in percent, for each width. A tick means that it picks well: within "
    f"{study.WELL:.0%}, and no worse than either baseline.",
    finding="Stopping where R² levels off picks well for all three. The highest R² and the "
    "5-gram's loss each suit some widths and not others.",
    on=_ON,
    live=False,
    headings={"predictor": "the size picked by", "pick": "entries"},
)
def picks_by_width(run: Record) -> pd.DataFrame:
    found = study.choices(_trained(run))
    ticks = (found.well & ~found.predictor.isin([MIDDLE, RANDOM])).map({True: " ✓", False: ""})
    found["cell"] = (100 * found.regret).map("{:.1f}".format) + ticks
    cells = found.pivot(index="predictor", columns="width", values="cell").add_prefix("width ")
    table = found.groupby("predictor", sort=False).pick.first().to_frame().join(cells)
    names = {MIDDLE: "always 3,000 entries", RANDOM: "chance", study.ADVISED: "lowest 5-gram loss"}
    return table.rename(names)
