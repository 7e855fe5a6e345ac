"""Paper H's experiment: the vocabulary of a model's rewriting, beside that of the originals."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import heaps, words, zipf
from tokenlaws.support.errors import InputError

# Table 1 of Lai, Randhawa and Sheridan (2023), whose headings for tokens and types are swapped.
PUBLISHED = pd.DataFrame(
    [
        ("PubMed abstracts", 0.6381, 7.7972, 0.9997, 71_600_633, 810_829, 420_951),
        ("GPT-Neo 125M", 0.7924, 1.1672, 0.9989, 64_109_196, 1_834_958, 1_482_751),
        ("GPT-Neo 1.3B", 0.7320, 2.3558, 0.9984, 66_565_724, 1_292_574, 968_553),
        ("GPT-Neo 2.7B", 0.7232, 2.6461, 0.9986, 64_618_857, 1_213_606, 904_344),
    ],
    columns=["text", "beta", "alpha", "r", "tokens", "types", "singletons"],
)
MEAN_LENGTHS = (173, 154, 160, 156)  # words a document, in the same order
HEADINGS = {"text": "Text", "arm": "Text", "beta": "β", "alpha": "α", "tokens": "Words"}
HEADINGS |= {"types": "Distinct words", "singletons": "Singletons", "mean": "Mean β"}
HEADINGS |= {"spread": "Real 90% spread", "formula": "The formula's bound"}
HEADINGS |= {"local_slope": "Slope over the last doubling", "singleton_share": "Singleton share"}


def names(models: Sequence[Any]) -> dict[str, Any]:
    """Each model under its last name, or under its whole name where that one is taken."""
    if not models or len(set(map(str, models))) < len(models):
        raise InputError("models must name each model once, such as ['EleutherAI/gpt-neo-125m'].")
    last = [PurePath(model).name for model in models] + ["human", ""]
    pairs = zip(last, models, strict=False)
    return {name if last.count(name) == 1 else f"model {model}": model for name, model in pairs}


def long_enough(docs: Iterable[str], rule: str) -> list[str]:
    """The documents of more than five words, which are those that the paper keeps."""
    return [doc for doc in docs if len(words.split(doc, rule)) > 5]


def gather(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, with each frame's name as its ``text``."""
    return pd.concat(frame.assign(text=name) for name, frame in frames.items())


def at_equal_size(rows: pd.DataFrame, by: str = "arm", order: str = "types") -> pd.DataFrame:
    """Each text's row of estimates at the largest size that all reach, highest ``order`` first."""
    shared = rows.groupby("tokens")[by].nunique().eq(rows[by].nunique())
    if not shared.any():
        raise InputError("The texts are too small to compare. Raise limit or max_tokens.")
    rows = rows[rows.tokens == shared[shared].index.max()]
    return rows.sort_values(order, ascending=False).set_index(by)


def gap(
    model: words.Encoded, human: words.Encoded, seed: int, size: int | None = None
) -> dict[str, float]:
    """The ``gap`` in β and the ``ratio`` of vocabularies, at ``size`` or the shorter's words."""
    size = size or min(len(model.ids), len(human.ids))
    ours, theirs = (heaps.estimate(text, [size], seed=seed).iloc[0] for text in (model, human))
    spread = np.hypot(ours.types_margin / ours.types, theirs.types_margin / theirs.types)
    return {
        "tokens": size,
        "gap": ours.beta - theirs.beta,
        "gap_margin": np.hypot(ours.beta_margin, theirs.beta_margin),
        "ratio": ours.types / theirs.types,
        "ratio_margin": spread * ours.types / theirs.types,
    }


def routes(text: words.Encoded) -> dict[str, float]:
    """Four ways to the growth exponent: from the curve, the singletons, and Zipf's law twice."""
    counts = text.counts()
    return {
        "local_slope": heaps.local_slope(heaps.growth(text)).slope.iloc[-1],
        "singleton_share": np.mean(counts == 1),
        "1 / a, from the spectrum": zipf.fit_power_law(counts, xmin=2).alpha - 1,
        "1 / a, top 1,000 words": 1 / zipf.fit_ols(counts, (1, 1000)).exponent,
    }


def cost(written: Any) -> dict[str, Any]:
    """What an emulation took, and exactly which model wrote it."""
    new_tokens = written.table(text=False).new_tokens.sum()
    model = {key: written.settings[key] for key in ("revision", "precision")}
    return {"new_tokens": new_tokens, "cpu_seconds": written.cpu_seconds, **model}
