"""Our texts beside each other, and beside the curve that the paper's Table 1 implies."""

import numpy as np
import pandas as pd

from tokenlaws_book import records
from tokenlaws_book.chapters.heaps_gpt_neo import long_runs, table_one
from tokenlaws_book.records import Record
from tokenlaws_book.shared.heaps_paper import PUBLISHED, RULE, at_equal_size

PAPERS_HUMANS, PAPERS_MODEL = PUBLISHED.iloc[0], PUBLISHED.iloc[1]
# The rule for the padded runs. It was fixed before they were made.
SIZES = [1_000_000, 4_000_000, 8_000_000]
TYPES_MARGIN, SINGLETONS_MARGIN = 0.1, 0.2
# Chapter 7's runs with prompts that are not padded, and its human control.
BORROWED = ["top-k 50", "nucleus 0.95", "unrestricted", "mixed subjects"]


def even(run: Record) -> pd.DataFrame:
    """Each text's estimates at the largest size that all reach. The first row is the human text."""
    return at_equal_size(run["estimates"], "text")


def curves() -> pd.DataFrame:
    """Every long text as it grows, with its counts as ratios to those that Table 1 implies.

    ``length`` is its number of words over that of the abstracts whose prompts it continues.
    """
    other = records.load("07_what_moves_heaps")
    estimates = other["estimates"].query("arm in @BORROWED and tokens >= 64000")
    estimates = estimates[estimates.rule == RULE]
    totals = estimates.groupby(["text", "arm"]).tokens.max()
    lengths = totals["model"] / totals["human"]
    borrowed = estimates[estimates.text == "model"].join(lengths.rename("length"), on="arm")
    people = estimates.query("text == 'human' and arm == 'top-k 50'").assign(arm="human abstracts")
    parts = long_runs.recorded()
    parts["length"] = parts.tokens / parts.groupby("arm").human_words.cumsum()
    rows = pd.concat([parts, borrowed, people], ignore_index=True)
    implied = table_one.implied(PAPERS_MODEL, rows.tokens)
    return rows.assign(
        types_ratio=rows.types / implied.types,
        types_ratio_margin=rows.types_margin / implied.types,
        singletons_ratio=rows.singletons / implied.singletons,
    )


def at_size(rows: pd.DataFrame, size: int) -> pd.DataFrame:
    """The texts that have reached a size, with their ratios there and whether each ``fits``."""
    columns = ["types_ratio", "singletons_ratio", "length"]
    reached = {
        arm: [np.interp(size, own.tokens, own[column]) for column in columns]
        for arm, own in rows.groupby("arm", sort=False)
        if own.tokens.max() >= size
    }
    table = pd.DataFrame.from_dict(reached, orient="index", columns=columns)
    near_in_types = (table.types_ratio - 1).abs() <= TYPES_MARGIN
    near_in_singletons = (table.singletons_ratio - 1).abs() <= SINGLETONS_MARGIN
    return table.assign(fits=near_in_types & near_in_singletons)


def best(rows: pd.DataFrame) -> str:
    """The padded run that is nearest to Table 1 at a million words."""
    return (at_size(rows, SIZES[0]).types_ratio[long_runs.PADDED] - 1).abs().idxmin()


def outcome(rows: pd.DataFrame) -> str:
    """Whether the idea that the paper's prompts were padded is supported, refuted or undecided."""
    padded = best(rows)
    fits = [at_size(rows, size).fits.get(padded) for size in SIZES]
    unpadded_fits = at_size(rows, SIZES[0]).fits.get(padded.removeprefix("padded, "))
    if unpadded_fits or False in fits:
        return "refuted"
    return "undecided" if None in fits else "supported"
