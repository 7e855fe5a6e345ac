"""A depth slider that needs no kernel and no network: one SVG, and the data beside it."""

import json
from importlib.resources import files

import pandas as pd


def depth_slider(ranks: pd.DataFrame, fits: pd.DataFrame, tokens: pd.DataFrame) -> str:
    """HTML for a rank-frequency plot with a slider over depth.

    Args:
        ranks: ``depth``, ``rank`` and ``count``.
        fits: ``depth``, and the fields of a ``zipf.LineFit``.
        tokens: ``depth`` and ``token``: the tokens to list at each depth.

    Returns:
        Markup with its own script, for a page or for ``IPython.display.HTML``.
    """
    frames = [
        fit
        | {
            "points": ranks.loc[ranks.depth == fit["depth"], ["rank", "count"]].values.tolist(),
            "tokens": tokens.loc[tokens.depth == fit["depth"], "token"].tolist(),
        }
        for fit in fits.fillna(0).to_dict("records")
    ]
    data = json.dumps(frames, separators=(",", ":")).replace("<", r"\u003c")
    page = files(__package__).joinpath("slider.html").read_text(encoding="utf-8")
    return page.replace("FRAMES", data)
