"""The path that BPE takes through any corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import bpe, entropy, tokenisers, zipf
from tokenlaws.support import seeds
from tokenlaws.support.errors import check_integer
from tokenlaws.tokenisers import held_out as tokenisation

LEAST_PAIRS = 10


def sample(docs: Sequence[str], characters: int, seed: int) -> list[str]:
    """Random documents, up to so many ``characters``. The last is cut to fit."""
    check_integer("bpe_characters", characters, 1000)
    part = [docs[i] for i in seeds.generator(seed).permutation(len(docs))]
    room = characters - np.cumsum([0, *map(len, part[:-1])])
    return [doc[:left] for doc, left in zip(part, room, strict=True) if left > 0]


def path(run: bpe.Run, docs: Sequence[str]) -> pd.DataFrame:
    """The trajectory, with ``characters_per_token``, up to the first merge of a rare pair."""
    rows = run.trajectory()
    rows = rows[~(rows.tokens.diff() > -LEAST_PAIRS).cummax()]
    return rows.assign(characters_per_token=sum(map(len, docs)) / rows.tokens)


def held_out(docs: Sequence[str], boundary: str, seed: int) -> tokenisation.Fitted:
    """``tokenisation.fit``. The classic rule loses white space, so ``word`` stands in for it."""
    return tokenisation.fit(docs, "word" if boundary == "classic" else boundary, seed)


def advice(fitted: tokenisation.Fitted) -> pd.DataFrame:
    """One row: the recommended ``size`` of vocabulary, from ``low`` to ``high``, and the reason."""
    found = tokenisers.recommend(fitted)
    return pd.DataFrame(
        [{name: getattr(found, name) for name in ("size", "low", "high", "reason")}]
    )


def open_all(tokenizers: Any) -> dict[str, Any]:
    """Tokenisers by a short name, from one id or path, a list, or such a list written as text."""
    if isinstance(tokenizers, str) and tokenizers.startswith("["):
        tokenizers = [name.strip(" '\"") for name in tokenizers.strip("[]").split(",") if name]
    given = [tokenizers] if isinstance(tokenizers, str | Path) else tokenizers or []
    short = {str(name): Path(name).name for name in given}
    times = Counter(short.values())
    return {
        last if last and times[last] == 1 else name: tokenisers.load(name)
        for name, last in short.items()
    }


def peers(scores: pd.DataFrame) -> pd.DataFrame:
    """The outside tokenisers' rows of ``tokenisation.compare``, and ours of the nearest sizes."""
    ours, kept = scores.tokeniser == tokenisation.OURS, []
    for row in scores[~ours].itertuples():
        sizes = scores["size"][ours & (scores.text == row.text)]
        kept += [row.Index, (sizes - row.size).abs().idxmin()]
    return scores.loc[list(dict.fromkeys(kept))]


def marks(path: pd.DataFrame) -> dict[str, int]:
    """The depths whose exponent is nearest to 1, and whose Rényi efficiency is highest."""
    nearest = (path.exponent - 1).abs().idxmin()
    return {"closest to Zipf": nearest, "most efficient": path.renyi_efficiency.idxmax()}


def points(path: pd.DataFrame, docs: Sequence[str], opened: Mapping[str, Any]) -> pd.DataFrame:
    """The :func:`marks`, and where each opened ``tokeniser`` stands on the path's own text."""
    rows = [{"tokeniser": name, **path.astype(object).loc[at]} for name, at in marks(path).items()]
    for name, tokenizer in opened.items():
        cut, characters = tokenisers.cut(tokenizer, docs), sum(map(len, docs))
        used, lost = np.bincount(cut.ids), "".join(cut.lost)
        row: dict[str, Any] = {"tokeniser": name, "types": np.count_nonzero(used)}
        if len(lost) <= tokenisers.MOST_UNKNOWN * characters and row["types"] >= 3:
            row |= vars(zipf.fit_ols(used)) | {"renyi_efficiency": entropy.renyi_efficiency(used)}
            row["characters_per_token"] = characters / (used.sum() + len(lost.encode()))
        rows.append(row)
    return pd.DataFrame(rows)
