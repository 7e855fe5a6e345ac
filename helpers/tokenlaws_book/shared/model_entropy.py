"""A transformer's entropies, beside what Zipf's law predicts for them (paper B, section 4.1)."""

from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import entropy
from tokenlaws_book.chapters.transformer_entropies import rivals
from tokenlaws_book.records import Record
from tokenlaws_book.shared import lineup, reading, subsets
from tokenlaws_book.shared.lineup import Model

READINGS = {
    "corpus_eq17_stable": "Eq. 17 on the corpus",
    "exact_zipf": "exact Zipf",
    "softmax_eq16": "Eq. 16 on each softmax",
}
"""The three things that the prediction of the paper's Fig. 6 may be, by column."""

HEADINGS = {
    "arm": "models",
    "depth": "merges",
    "loss": "transformer",
    "kneser_ney": "5-gram",
    "windowed": "5-gram, in windows",
    "predictive": "predictive entropy",
    "generated": "on its own text",
    "trained_on": "trained on",
    **READINGS,
}


def per_token(score: Any, **measures: str) -> dict[str, float]:
    """Measures of a score and their margins, under the names given."""
    return {
        name + end: score.means[f"per_token{end}"][measure]
        for name, measure in measures.items()
        for end in ("", "_margin")
    }


def scored(score: Any) -> dict[str, float]:
    """A score's loss and entropies. ``ratio`` is that of Eq. 16 on each softmax."""
    row = per_token(score, loss="loss", predictive="predictive", softmax_eq16="eq16")
    return row | {"ratio": score.ratio, "ratio_margin": score.ratio_margin}


def baselines(model: Model, *parts: int) -> list[dict[str, float]]:
    """The mean loss of each of a model's ``rivals``, on ``model.some(part)``."""
    found = rivals.of(model)
    return [rivals.means(model, found, part) for part in parts]


def stable_eq17(counts: Any) -> float:
    return entropy.zipf_prediction(counts, entropy.stable_range(counts)[2])


def describe(model: Model) -> dict[str, float]:
    """What a model was trained on, and what Zipf's law predicts from its corpus's counts."""
    counts = model.counts
    row = {
        "documents": len(model.docs),
        "tokens": counts.sum(),
        "types": np.count_nonzero(counts),
        "unigram_entropy": entropy.shannon(counts),
        "corpus_eq16": entropy.zipf_prediction(counts, rank=1),
        "corpus_eq17": entropy.zipf_prediction(counts),
        "corpus_eq17_stable": stable_eq17(counts),
        "exact_zipf": entropy.exact_zipf(int(np.count_nonzero(counts))),
    }
    if model.step is None:
        return row
    cost = {"steps": model.run.total_steps, "cpu_seconds": model.run.history().cpu_seconds.iloc[-1]}
    return row | model.seen(model.step) | cost


def summarise_sample(model: Model, ids: Any, score: Any) -> list[dict[str, float]]:
    """A sample's entropies. ``margin`` is that of the corrected one, over eighths of the sample."""
    counts, eighths = np.bincount(ids), np.array_split(ids, 8)
    row = {
        "length": len(ids),
        "sampled": entropy.shannon(counts),
        "sampled, corrected": entropy.shannon(counts, "chao"),
        "margin": 2.36 * pd.Series(entropy.shannon(np.bincount(e), "chao") for e in eighths).sem(),
        "real text": entropy.shannon(np.bincount(model.run.training_ids()[: len(ids)])),
        "sample_eq17_stable": stable_eq17(counts),
        "tokens_per_character": len(ids) / len(model.run.tokenizer.decode(ids.tolist())),
    }
    return [row | per_token(score, generated="predictive", generated_eq16="eq16")]


def joined(run: Record) -> pd.DataFrame:
    """One row for each model: the tables ``models`` and ``sampled``, and which 5-gram it beats.

    It ``beats`` the one on unbroken text, or ``beats_windowed``, if its held-out loss is lower. A
    model that was recorded without the second takes it from the table ``windows``.
    """
    rows = lineup.ordered(run["models"]).merge(run["sampled"], "left", lineup.KEYS)
    windowed = rows.get("windowed", rows.loss * np.nan)
    if rivals.PART in run.tables:
        apart = run[rivals.PART].assign(arm=run[rivals.PART].of)
        windowed = windowed.fillna(rows[["arm", "depth"]].merge(apart, "left").windowed)
    return rows.assign(
        windowed=windowed, beats=rows.loss < rows.kneser_ney, beats_windowed=rows.loss < windowed
    )


def ratios(rows: pd.DataFrame, generated: bool = False) -> pd.DataFrame:
    """Each reading's prediction over the predictive entropy, on held-out or ``generated`` text."""
    if generated:
        rows = rows.assign(predictive=rows.generated, softmax_eq16=rows.generated_eq16)
    return rows.assign(**{name: rows[name] / rows.predictive for name in READINGS})


def through_training(run: Record) -> pd.DataFrame:
    """The ``ratios`` of every snapshot after the first, and its loss ``above`` the 5-gram's."""
    fixed = run["models"][[*lineup.KEYS, "corpus_eq17_stable", "exact_zipf"]]
    rows = ratios(run["progress"].query("step > 0").merge(fixed))
    return rows.drop(columns="softmax_eq16_margin").assign(above=rows.per_token - rows.kneser_ney)


def eq17_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Eq. 17 over the corrected sampled entropy, less 1, from either text's counts."""
    columns = {"corpus_eq17_stable": "corpus", "sample_eq17_stable": "sample"}
    return rows[list(columns)].rename(columns=columns).div(rows["sampled, corrected"], axis=0) - 1


def deepest_errors(run: Record, counted: Record) -> pd.DataFrame:
    """The main rule's models at 10,000 merges, by arm, with :func:`eq17_errors` and their margins.

    A model of as few documents as chapter 3's draws (``counted``) had one draw of them. Its margin
    includes the spread between those draws.
    """
    rows = joined(run)
    rows = rows[(rows.depth == reading.DEPTH) & (rows.rule == lineup.arm(rows).rule.iloc[0])]
    rows, draws = rows.set_index("arm"), reading.deepest(counted["subset"]).error
    drawn = rows.documents == counted.about["parameters"]["subset"]
    luck = drawn * subsets.margin(draws) * np.sqrt(len(draws))
    errors = eq17_errors(rows)
    margins = (1 + errors).mul(rows.margin / rows["sampled, corrected"], axis=0)
    return rows.join([errors, margins.apply(lambda own: np.hypot(own, luck)).add_suffix("_margin")])


def at_equal_text(progress: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """One arm's values when each depth had seen as much text as the one that saw least in all.

    They are interpolated between snapshots, in the logarithm of the text seen.
    """
    depths = progress[progress.characters > 0].groupby("depth")
    text = np.log(depths.characters.max().min())
    found = {
        depth: {
            column: np.interp(text, np.log(rows.characters), rows[column]) for column in columns
        }
        for depth, rows in depths
    }
    return pd.DataFrame(found).T
