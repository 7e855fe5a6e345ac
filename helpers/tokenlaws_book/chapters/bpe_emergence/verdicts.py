"""Claims B5 and B6. Their rules are stated in text.md."""

import numpy as np
import pandas as pd

from tokenlaws_book import claims
from tokenlaws_book.chapters.bpe_emergence import analysis
from tokenlaws_book.records import Record
from tokenlaws_book.shared import targets
from tokenlaws_book.shared.boundaries import ACROSS, CLASSIC


def _on_fresh_draws(run: Record, column: str, right_shape: bool) -> tuple[str, list[int]]:
    """The verdict under the classic rule, and the sizes at which that rule meets the target."""
    target = analysis.TARGETS[column]
    outcome = targets.outcome(targets.deepest(run["subset"])[column], target)
    met = targets.met_by_size(run["sizes"], column, target)
    verdict = targets.verdict({outcome}, met.all()) if right_shape else claims.FAILS
    return verdict, [size for size, passes in met[CLASSIC].items() if passes]


def _approaches_one(exponents: pd.Series) -> bool:
    """Whether the exponent comes nearer to 1 from 0 merges to each power of ten from 100 on."""
    gaps = (exponents[[0, 100, 1000, targets.DEPTH]] - 1).abs()
    return bool((np.diff(gaps) < 0).all())


def b5(run: Record) -> dict[str, object]:
    """BPE drives the least-squares exponent to 1."""
    approaches = _approaches_one(analysis.by_decade(run).exponent)
    classic, sizes = _on_fresh_draws(run, "exponent", approaches)
    path = run["trajectory"].set_index(["rule", "depth"]).exponent[ACROSS]
    gap = abs(analysis.whole(run, ACROSS).exponent - 1)
    literal_passes = _approaches_one(path) and gap <= targets.NEAR_ONE
    classic_passes = classic in (claims.HOLDS, claims.CONDITIONS)
    return {
        "verdict": claims.verdict(
            classic == claims.HOLDS, literal_passes or classic_passes, classic
        ),
        "literal_passes": literal_passes,
        "classic_passes": classic_passes,
        "start": path[0],
        "sizes": sizes,
    }


def b6(run: Record) -> dict[str, object]:
    """The entropy rises ever more slowly with merges, and Eq. 17 follows it."""
    entropy = analysis.by_decade(run).entropy
    slopes = np.diff(entropy) / np.diff(entropy.index)
    concave = (slopes > 0).all() and (np.diff(slopes) < 0).all()
    verdict, sizes = _on_fresh_draws(run, "error", concave)
    return {"verdict": verdict, "sizes": sizes}
