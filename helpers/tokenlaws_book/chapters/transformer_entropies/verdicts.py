"""Claims B7 and B8: whether Zipf's law predicts a transformer's entropies."""

from typing import Any

import pandas as pd

from tokenlaws_book.chapters.transformer_entropies import analysis
from tokenlaws_book.records import Record
from tokenlaws_book.shared.targets import CLOSE
from tokenlaws_book.shared.transformers import judging, tables
from tokenlaws_book.shared.transformers.judging import FAILS, PASSES, UNDECIDED

ABOUT = 0.25  # "approximately three times" is within 25% of 3
COLUMNS = ["arm", "reading", "outcome"]


def b7(run: Record) -> dict[str, Any]:
    """The ratio must fall at each step in depth, from about 3 to about 1."""
    texts = {"held-out": analysis.held_out_ratios(run), "generated": analysis.generated_ratios(run)}
    outcomes = []
    for text, ratios in texts.items():
        for name, rows in tables.completed(ratios).sort_values("depth").groupby("arm"):
            for column, reading in analysis.READINGS.items():
                ratio = rows[column]
                starts = abs(ratio.iloc[0] / 3 - 1) <= ABOUT
                ends = abs(ratio.iloc[-1] - 1) <= CLOSE
                outcome = PASSES if starts and ends and ratio.is_monotonic_decreasing else FAILS
                outcomes.append((name, f"{reading}, on {text} text", outcome))
    return judging.judge(pd.DataFrame(outcomes, columns=COLUMNS))


def b8(run: Record) -> dict[str, Any]:
    """Eq. 17 must agree with the sample's entropy. A miss within its margin decides nothing."""
    outcomes = []
    for name, row in analysis.eq17_errors(run).iterrows():
        for counts in ("corpus", "sample"):
            excess = abs(row[counts]) - CLOSE
            if excess <= 0:
                outcome = PASSES
            elif excess <= row[f"{counts}_margin"]:
                outcome = UNDECIDED
            else:
                outcome = FAILS
            outcomes.append((name, f"Eq. 17 on the counts of the {counts}", outcome))
    return judging.judge(pd.DataFrame(outcomes, columns=COLUMNS), depths=[10_000])
