"""Tidy tables on their way out: into a spreadsheet, or into a small file."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws.support import cache
from tokenlaws.support.errors import InputError


def export(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a CSV for a spreadsheet. Text that it would run as a formula gains a leading ``'``."""

    def inert(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
        return f"'{value}" if risky else value

    if any(table.index.names):
        table = table.reset_index()
    if (path := Path(os.path.expanduser(path))).is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as results.csv.")
    with cache.atomic(path) as draft:
        safe = table.astype(object).map(inert).rename(columns=inert)
        safe.to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def thin(table: pd.DataFrame, points: int = 200) -> pd.DataFrame:
    """Few enough rows to store, and enough to draw on either a linear or a logarithmic axis."""
    if len(table) < 2:
        return table
    spaced = [space(1, len(table), points // 2) for space in (np.geomspace, np.linspace)]
    return table.iloc[np.unique(np.concatenate(spaced).round().astype(int)) - 1]
