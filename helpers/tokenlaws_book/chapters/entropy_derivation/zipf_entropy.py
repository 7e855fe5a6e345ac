"""Eq. 17 of paper B on word counts: its Fig. 2, and what moves the formula's error."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import entropy, uncertainty, words
from tokenlaws_book.shared.reading import MIDDLE_RANKS

HEADINGS = {
    **{"measured": "entropy", "eq17": "Eq. 17", "mass": "implied mass", "rule": "word rule"},
    **{"normalised": "normalised form", "first": "stable from rank", "last": "to rank"},
    **{"eq17_stable": "Eq. 17, stable range", "least_count": "least count kept"},
    **{"types": "distinct words", "error": "relative error"},
}


def error_curve(counts: Any, points: int = 300) -> pd.DataFrame:
    """``entropy.anchor_curve``, with the relative ``error`` of Eq. 17 at each anchor."""
    curve = entropy.anchor_curve(counts, points)
    return curve.assign(error=curve.prediction / entropy.shannon(counts) - 1)


def middle_errors(counts: Any) -> dict[str, float]:
    """Over the paper's stable ranks, the ``typical`` (root mean square) and ``worst`` error."""
    curve = error_curve(counts)
    errors = curve.error[curve["rank"].between(*MIDDLE_RANKS)]
    return {"typical": errors.pow(2).mean() ** 0.5, "worst": errors.abs().max()}


def margins(text: words.Encoded, anchor: int, seed: int) -> dict[str, float]:
    """95% margins on the entropy, and on Eq. 17 at ``anchor``."""

    def both(counts: Any) -> tuple[float, float]:
        rank = min(anchor, int(np.count_nonzero(counts)))
        return entropy.shannon(counts), entropy.zipf_prediction(counts, rank)

    measured, eq17 = uncertainty.margin(text, both, seed=seed)
    return {"measured_margin": measured, "eq17_margin": eq17}


def versions(name: str, docs: Sequence[str]) -> dict[str, Sequence[str]]:
    """The text as it is and, for raw 20 Newsgroups, without mail headers and quoted replies."""
    found = {"as it is": docs}
    if name == "20newsgroups" and np.mean(["Subject:" in doc for doc in docs]) > 0.5:
        bodies = (doc.partition("\n\n")[2].split("\n") for doc in docs)
        found["bodies only"] = ["\n".join(s for s in body if s[:1] != ">") for body in bodies]
    return found
