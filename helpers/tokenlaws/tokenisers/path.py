"""What the report measures of a corpus's tokens, as tidy tables."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from tokenlaws import bpe, tokenisers
from tokenlaws.support import seeds
from tokenlaws.support.errors import check_integer
from tokenlaws.tokenisers._files import AnyTokenizer
from tokenlaws.tokenisers.held_out import OURS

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


def held_out(docs: Sequence[str], boundary: str, seed: int) -> tokenisers.Fitted:
    """``tokenisers.fit``. The classic rule loses white space, so ``word`` stands in for it."""
    return tokenisers.fit(docs, "word" if boundary == "classic" else boundary, seed)


def advice(fitted: tokenisers.Fitted) -> pd.DataFrame:
    """One row: the recommended ``size`` of vocabulary, from ``low`` to ``high``, and the reason."""
    advised = tokenisers.recommend(fitted)
    return pd.DataFrame(
        [{name: getattr(advised, name) for name in ("size", "low", "high", "reason")}]
    )


def open_all(tokenizers: str | Path | Sequence[str | Path] | None) -> dict[str, AnyTokenizer]:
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
    """The outside tokenisers' rows of ``tokenisers.compare``, and ours of the nearest sizes."""
    ours, kept = scores.tokeniser == OURS, []
    for row in scores[~ours].itertuples():
        sizes = scores["size"][ours & (scores.text == row.text)]
        kept += [row.Index, (sizes - row.size).abs().idxmin()]
    return scores.loc[list(dict.fromkeys(kept))]
