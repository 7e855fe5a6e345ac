"""The mutual information between tokens, at equal numbers of tokens for every depth."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from tokenlaws import bpe
from tokenlaws.support.errors import check_integer
from tokenlaws_book.records import Record
from tokenlaws_book.studies.boundaries import LABELS
from tokenlaws_book.studies.lineup import Plan

PART = "pairs"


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
