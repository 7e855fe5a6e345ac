"""One palette and one set of axis labels for every plot."""

from collections.abc import Iterable
from functools import cache
from itertools import cycle
from numbers import Real
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager

# Okabe and Ito's colour-blind-safe palette, without its pale yellow.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_KNOWN_NAMES = (  # for each colour of the palette, the names that always have it
    ["imdb", "across spaces", "top-k 50"],
    ["20newsgroups", "within words", "gpt-neo-125m", "unrestricted"],
    ["ag_news", "classic", "nucleus 0.95"],
    ["sms_spam", "greedy", "random typing", "mixed subjects"],
    ["sotu", "temperature 0.8"],
    ["ohsumed", "temperature 0.9", "temperature 0.9, top-k 50"],
    ["human", "human abstracts"],
    ["shuffled"],
)
_FIXED = {
    name: colour for colour, names in zip(PALETTE, _KNOWN_NAMES, strict=True) for name in names
}
LABELS = {
    "rank": "Rank",
    "count": "Count (occurrences)",
    "depth": "Number of merges",
    "tokens": "Text read (words)",
    "types": "Vocabulary (distinct words)",
    "singletons": "Singletons (words seen once)",
    "exponent": "Least-squares exponent",
    "r_squared": "R² of the log-log line",
    "entropy": "Entropy (nats per token)",
    "entropy_per_character": "Entropy (nats per character)",
    "per_token": "Nats per token",
    "per_character": "Nats per character",
    "renyi_efficiency": "Rényi efficiency (order 2.5)",
    "beta": "Heaps exponent β",
    "slope": "Local slope of the growth curve",
    "characters": "Training text seen (characters)",
    "lag": "Lag (tokens)",
}
# The default font has no Chinese, Japanese, Korean or Thai. These usually come with a system.
_WIDER_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Noto Sans Thai"),
    *("Arial Unicode MS", "PingFang SC", "Microsoft YaHei", "Malgun Gothic", "Leelawadee UI"),
)


def _fonts() -> list[str]:
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)]


@cache
def _drawable() -> set[int]:
    files = (font_manager.findfont(font_manager.FontProperties(family=[name])) for name in _fonts())
    return {ord("\n")}.union(*(font_manager.get_font(file).get_charmap() for file in files))


def style() -> None:
    """Set matplotlib's fonts, colour-blind-safe palette and layout for the plots that follow.

    Example:
        >>> import matplotlib.pyplot as plt
        >>> from tokenlaws import figures
        >>> figures.style()
        >>> plt.rcParams["legend.fontsize"], plt.rcParams["axes.spines.top"]
        (9.0, False)
    """
    import seaborn as sns  # slow to import, and the colours do without it

    rc: dict[str, Any] = {
        "figure.constrained_layout.use": True,
        "font.family": _fonts(),
        "legend.edgecolor": "0.85",
        "legend.framealpha": 0.9,
        "legend.fontsize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "lines.linewidth": 1.7,
    }
    sns.set_theme("notebook", "ticks", list(PALETTE), font_scale=0.9, rc=rc)


def colours(names: Iterable[Any], column: str | None = "depth") -> dict[Any, Any]:
    """A colour for each name. The book's corpora and settings keep theirs in every figure.

    Args:
        names: The lines or groups of one figure.
        column: The column that holds the names. With ``depth``, they are numbers of merges, and a
            larger number gets a darker colour.

    Returns:
        A matplotlib colour by name.

    Example:
        >>> from tokenlaws import figures
        >>> figures.colours(["human", "mine"])
        {'human': '#000000', 'mine': '#0072B2'}
    """
    chosen: dict[Any, Any] = dict.fromkeys(names)
    for name in chosen:
        if column == "depth" and isinstance(name, Real):
            shade = np.interp(np.log10(float(name) + 1), [1.5, 4.3], [0.88, 0])
            chosen[name] = mpl.colormaps["viridis"](shade)
            continue
        fixed = _FIXED.get("shuffled" if str(name).startswith("shuffled") else str(name))
        if fixed not in chosen.values():  # where two names share a colour, the first keeps it
            chosen[name] = fixed
    free = cycle([colour for colour in PALETTE if colour not in chosen.values()] or PALETTE)
    return {name: colour or next(free) for name, colour in chosen.items()}


def plain(name: object, column: str | None = "depth") -> str:
    """A label that matplotlib prints as it is.

    A character that no installed font has is spelt as its code point, and not as an empty box.

    Args:
        name: Any text or number.
        column: The column that holds the name. With ``depth``, a number is a number of merges.

    Returns:
        The text to give matplotlib.

    Example:
        >>> from tokenlaws import figures
        >>> figures.plain(1000)
        '1,000 merges'
    """
    if isinstance(name, Real):
        return f"{name:,} merges" if column == "depth" else f"{name:,}"
    text = str(name).replace("$", r"\$")
    if not text.isascii():
        text = "".join(c if ord(c) in _drawable() else f"⟨{ord(c):04X}⟩" for c in text)
    return f" {text}" if text.startswith("_") else text  # the legend would skip it
