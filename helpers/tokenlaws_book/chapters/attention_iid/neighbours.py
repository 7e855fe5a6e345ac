"""The mutual information between tokens, at equal numbers of tokens for every depth."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from tokenlaws import bpe
from tokenlaws.support.errors import check_integer
from tokenlaws_book.records import Record
from tokenlaws_book.shared.boundaries import LABELS
from tokenlaws_book.shared.lineup import SMALL, Plan

PART = "pairs"
MEASURES = {
    "gap_share": "the share of a token's entropy that its whole context explains",
    "gap": "the nats that its whole context explains",
    "pairs_share": "the share of a token's entropy that its neighbour explains",
    "pairs": "the nats that its neighbour explains",
}


def tokenisers(plans: Sequence[Plan]) -> tuple[list[str], list[int]]:
    """The boundary rules and the depths of the models that are trained here."""
    own = [plan for plan in plans if not plan.pretrained]
    return sorted({plan.boundary for plan in own}), sorted({plan.depth for plan in own})


def length(docs: Sequence[str], boundary: str, depths: Sequence[int], most: int) -> int:
    """The number of tokens that every depth can supply, up to ``most``."""
    check_integer("pair_tokens", most, 200)
    return min(most, int(bpe.train(docs, max(depths), boundary).counts().sum()))


def streams(
    docs: Sequence[str], boundary: str, depths: Sequence[int], tokens: int
) -> Iterator[tuple[int, Any, float]]:
    """For each depth: it, the first ``tokens`` ids of the text, and the characters in a token."""
    run = bpe.train(docs, max(depths), boundary)
    for depth in depths:
        ids, _ = bpe.encode(run.to_tokenizer(depth), docs)
        yield depth, ids[:tokens], sum(map(len, docs)) / len(ids)


def main(run: Record, table: str) -> pd.DataFrame:
    """The rows of the main arm's boundary rule, indexed by depth as well."""
    rows = run[table][run[table].rule == LABELS[run.about["parameters"]["boundary"]]]
    return rows.set_index(rows.depth.to_numpy())


def measures(run: Record, entropies: Record) -> pd.DataFrame:
    """Each model's ``MEASURES``. The unigram entropies are in chapter 4's record.

    The models of 1,000 reviews have a tokeniser of their own, whose pairs were not counted.
    """
    pairs = run["information"].query("lag == 1")[["rule", "depth", "corrected"]]
    rows = run["gaps"].merge(entropies["models"][["arm", "depth", "unigram_entropy"]])
    rows = rows.merge(pairs, how="left")
    nats = {"gap": rows.per_token, "gap_margin": rows.per_token_margin}
    nats["pairs"] = rows.corrected.mask(rows.arm == SMALL)
    shares = {"gap_share": "gap", "gap_share_margin": "gap_margin", "pairs_share": "pairs"}
    return rows.assign(**nats, **{k: nats[v] / rows.unigram_entropy for k, v in shares.items()})
