"""Chapter 1's figures and tables. Their captions are in text.md."""

import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.zipf_primer import analysis
from tokenlaws_book.records import Record
from tokenlaws_book.shared import counting_plots


def four_corpora(run: Record) -> Axes:
    left, right = figures.panels(2, height=4, sharey=True)
    figures.rank_frequency(run["ranks"], run["middle_ranks"], "corpus", left)
    figures.rank_frequency(run["ranks"], run["all_ranks"], "corpus", right)
    left.set_title("Fitted to ranks 10 to 1,000")
    right.set(title="Fitted to all ranks", ylabel="")
    for ax in (left, right):  # inside, a legend would hide the steeper lines
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), frameon=False)
    return left


def settings_passed(run: Record) -> pd.DataFrame:
    return analysis.tally(run)


def sizes(run: Record) -> list[Axes]:
    rules = run["sizes"].groupby("rule", sort=False)
    axes = figures.panels(2 * len(rules), columns=len(rules), height=2.4, sharex=True, sharey=True)
    panels = iter(axes)
    for column, ranks in analysis.RANGES.items():
        for rule, rows in rules:
            ax = next(panels)
            counting_plots.draws(rows, "documents", column, "corpus", ax is axes[-1], ax)
            counting_plots.target(ax, 1, analysis.ROUGHLY)
            ax.set(title=rule.replace("_", " "), xlabel="Documents", ylabel=f"Exponent, {ranks}")
            ax.label_outer()
    return axes


def power_law(run: Record) -> pd.DataFrame:
    return run["power_law"]


def typing(run: Record) -> pd.DataFrame:
    return run["typing"]
