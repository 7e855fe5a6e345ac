"""Local attention at each depth (paper B, section 4.2), and the direct measures beside it."""

from typing import Any

import numpy as np
import pandas as pd

from tokenlaws_book.records import Record
from tokenlaws_book.shared import lineup
from tokenlaws_book.shared.boundaries import LABELS
from tokenlaws_book.shared.lineup import Model

TRAINED = "trained"
RAW = "size of the raw scores"
HEADINGS = {
    "arm": "models",
    "depth": "merges",
    "local_weight": "mean local weight",
    "information_at_lag_1": "between neighbours",
    "gap_per_token": "gap, per token",
    "gap_per_character": "gap, per character",
    "plugin": "plug-in",
}


def tabulate(found: dict[str, Any], part: str, keep: str = "layer >= 0") -> pd.DataFrame:
    """The ``moments`` or the ``histogram`` of several measurements, each named as a ``model``."""
    parts = (getattr(local, part).assign(model=name) for name, local in found.items())
    return pd.concat(parts).query(keep)


def equal_text_step(model: Model, models: list[Model]) -> int:
    """The snapshot nearest to the least text that any model of this one's arm was trained on."""
    alike = [other for other in models if other.plan.arm == model.plan.arm]
    text = min(other.seen(other.step or 0)["characters"] for other in alike)
    return min(model.run.steps[1:], key=lambda s: abs(np.log(model.seen(s)["characters"] / text)))


def pooled(moments: pd.DataFrame, quantity: str = "weight") -> pd.DataFrame:
    return moments[(moments.layer == 0) & (moments.quantity == quantity)]


def trained(run: Record, table: str = "moments", arm: str = lineup.MAIN) -> pd.DataFrame:
    """One arm's rows for its models as the chapters report them."""
    return lineup.arm(run[table][run[table].model == TRAINED], arm)


def matched(moments: pd.DataFrame, quantity: str = "weight") -> pd.DataFrame:
    """The heads, each with its ``place`` in its layer from the most local to the least.

    Head numbers mean nothing between models that were trained apart, but places can be compared.
    """
    heads = moments[(moments.layer > 0) & (moments.quantity == quantity)].reset_index(drop=True)
    places = heads.groupby(["depth", "layer"])["mean"].rank("first", ascending=False)
    return heads.assign(place=places.astype(int))


def falls(rows: pd.DataFrame, column: str) -> bool:
    """Whether a value falls at each step in depth, by more than the margin of the difference."""
    rows = rows.sort_values("depth")
    margins = rows.get(f"{column}_margin", 0 * rows[column]).to_numpy()
    return bool((-np.diff(rows[column]) > np.hypot(margins[1:], margins[:-1])).all())


def steady(moments: pd.DataFrame, quantity: str = "weight") -> pd.DataFrame:
    """For each matched head, whether its ``mean`` and ``variance`` fall at every step in depth."""
    heads = matched(moments, quantity).sort_values("depth").groupby(["layer", "place"])
    return heads[["mean", "variance"]].agg(lambda values: (values.diff().iloc[1:] < 0).all())


def trends(run: Record) -> pd.DataFrame:
    """The paper's claim under each ``reading`` of Fig. 7, for each arm that has several depths.

    ``mean`` and ``variance`` say whether the pooled value falls at each step. Both fall in
    ``heads`` of the ``all_heads``.
    """
    usual = lineup.completed(run["moments"].query("model == @TRAINED"))
    others = lineup.completed(run["variants"])
    readings = {f"weights, Λ = {run.about['parameters']['cutoff']}": (usual, "weight")}
    for name, part in others.groupby("model", sort=False):
        readings[f"weights, {name}"] = part, "weight"
    readings[RAW] = usual, "magnitude"
    rows = []
    for name, (moments, quantity) in readings.items():
        for arm, own in moments[moments.quantity == quantity].groupby("arm", sort=False):
            if own.depth.nunique() > 1:
                both = steady(own, quantity).all(axis="columns")
                row = {c: falls(pooled(own, quantity), c) for c in ("mean", "variance")}
                counts = {"heads": int(both.sum()), "all_heads": len(both)}
                rows.append({"arm": arm, "reading": name, **row, **counts})
    return pd.DataFrame(rows, columns=["arm", "reading", "mean", "variance", "heads", "all_heads"])


def summary(run: Record) -> pd.DataFrame:
    """:func:`trends` in words, with a row for each reading and a column for each arm."""
    rows = lineup.ordered(trends(run))
    falling = {(1, 1): "both", (1, 0): "mean", (0, 1): "variance", (0, 0): "neither"}
    rows["found"] = [
        f"{falling[row.mean, row.variance]}; {row.heads} of {row.all_heads}"
        for row in rows.itertuples()
    ]
    return rows.pivot_table("found", "reading", "arm", aggfunc="first", sort=False)


def beside_direct(run: Record) -> pd.DataFrame:
    """Each model's mean local weight, beside the information between neighbours and the gap."""
    local = pooled(run["moments"].query("model == @TRAINED"))[[*lineup.KEYS, "mean"]]
    pairs = run["information"].query("lag == 1")[["rule", "depth", "corrected"]]
    merged = local.merge(pairs, how="left").merge(run["gaps"]).drop(columns="rule")
    merged.loc[merged.arm == lineup.SMALL, "corrected"] = np.nan  # its tokeniser is its own
    names = {"mean": "local_weight", "corrected": "information_at_lag_1"}
    names |= {name: f"gap_{name}" for name in merged if name.startswith("per_")}
    return lineup.ordered(merged).rename(columns=names)


def numbers(run: Record, boundary: str | None = None) -> dict[str, float]:
    """Chapter 5's headline numbers, from whichever parts were run, under the main ``boundary``."""
    found: dict[str, float] = {}
    rule = LABELS[boundary or run.about["parameters"]["boundary"]]
    if len(run["gaps"]):
        local = pooled(run["moments"].query("model == @TRAINED")).merge(run["gaps"])
        rows = local.assign(local_weight=local["mean"], gap_per_character=local.per_character)
        found |= lineup.numbers(rows, ("local_weight", "gap_per_character"))
    if "information" in run.tables:
        pairs = run["information"].query("lag == 1")
        arms = pairs.rule.replace(rule, lineup.MAIN)
        rows = pairs.assign(arm=arms, information_at_lag_1=pairs.corrected)
        found |= lineup.numbers(rows, ["information_at_lag_1"])
    return found
