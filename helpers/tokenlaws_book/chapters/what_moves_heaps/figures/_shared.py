"""Which arms an exhibit shows, and the figure and table that compare any arms."""

from collections.abc import Callable, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from tokenlaws import figures
from tokenlaws_book.chapters.what_moves_heaps import fair_tests, variations
from tokenlaws_book.exhibits import Exhibits
from tokenlaws_book.records import Record

exhibits = Exhibits()
Choice = Callable[[Record], list[str]]


def every(run: Record) -> list[str]:
    """The arms of a run, controls included."""
    return list(run["arms"].arm) if "arms" in run.tables else []


def generated(run: Record) -> list[str]:
    """The arms that a model wrote."""
    wrote = every(run) and "new_tokens" in run["arms"]
    return list(run["arms"].dropna(subset="new_tokens").arm) if wrote else []


def either(recorded: Sequence[str], otherwise: Choice) -> Choice:
    """Choose these arms of the recorded run, and those that ``otherwise`` finds in any other."""

    def choose(run: Record) -> list[str]:
        whole = run.kind == "Recorded run" and set(recorded) <= set(every(run))
        return list(recorded) if whole else otherwise(run)

    return choose


def source(arms: Choice) -> Callable[[Record], str]:
    """The source line of an exhibit of these arms."""
    return lambda run: fair_tests.source(run, arms(run))


def draw_arms(run: Record, names: Sequence[str]) -> Axes:
    """Growth curves up to the largest size that all reach, and each β there."""
    even, curves = variations.compare(run, names).reset_index(), variations.curves(run, names)
    left, right = figures.panels(2, height=3.6, width_ratios=[3, 2])
    curves = even[["arm"]].merge(curves[curves.tokens <= even.tokens.max()])  # in the same order
    figures.lines(curves, "tokens", "types", "arm", ax=left, marker=".").legend().remove()
    left.figure.legend(loc="outside upper center", ncols=4)
    for axis in (left.xaxis, left.yaxis):
        axis.set_major_formatter(EngFormatter(sep=""))
    figures.forest(even, "beta", "arm", "arm", right).legend().remove()
    right.set_xlabel(f"β at {even.tokens.max():,} words")
    return left


def in_numbers(run: Record, names: Sequence[str]) -> pd.DataFrame:
    """The arms' vocabularies and exponents at equal length."""
    even = variations.compare(run, names).convert_dtypes()
    return even[["types", "types_margin", "beta", "beta_margin", "tokens", "documents"]]
