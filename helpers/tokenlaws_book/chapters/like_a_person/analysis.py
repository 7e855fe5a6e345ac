"""What chapter 11's sentences and tables share. Every interval is of 95%."""

import numpy as np
import pandas as pd

from tokenlaws_book.records import Record

SAME, OTHER = "people, same subject", "people, another subject"
REFERENCE = "reference"  # the human stories that the others are compared with
FAIR = "no loops, equal lengths"


def nearest(run: Record) -> pd.DataFrame:
    """Each arm's text at the temperature that came closest, with the arm's name as its ``text``."""
    best = run["crossings"].groupby("arm").best.last().rename("temperature").reset_index()
    return best.merge(run["curves"]).eval("text = arm")


def stories(run: Record) -> pd.DataFrame:
    """The authors by distance, with each ``beta_gap`` from the reference and that gap's margin."""
    rows = run["stories"].set_index("text")
    human = rows.loc[REFERENCE]
    rows["beta_gap"] = rows.beta - human.beta
    rows["beta_gap_margin"] = np.hypot(rows.beta_margin, human.beta_margin)
    return rows.drop(REFERENCE).sort_values("distance").astype({"faulty": int})
