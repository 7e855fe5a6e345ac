"""The temperature at which a model has as many distinct words as people do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import interpolate, special

from tokenlaws import cautions
from tokenlaws.likeness import _sides
from tokenlaws.likeness._statistics import Pair, variance
from tokenlaws.support.errors import InputError

_STEPS = 200  # between two settings
_COLUMNS = ["ratio", "ratio_low", "ratio_high", "human_margin", "types", "human_types"]


@dataclass(frozen=True, eq=False)
class Closest:
    """Where a model's vocabulary meets the humans'.

    Attributes:
        temperature: Where the curve crosses the humans, or None if it does not. Of several
            crossings, it is the one nearest ``best``.
        low: The start of a 95% interval, which spans every temperature that cannot be told from
            the humans. None if it runs past the settings tried, or if there is no such temperature.
        high: Its end, likewise.
        best: The closest setting tried.
        reach: ``crosses``; ``touches`` if there is no crossing but some setting cannot be told from
            the humans; or else ``below`` or ``above``, for the side on which all the settings lie.
        crossings: Every temperature at which the curve crosses.
        curve: One row for each ``temperature``: its ``types`` and the ``human_types`` in as many
            ``words``, their ``ratio`` with a 95% interval from ``ratio_low`` to ``ratio_high``, the
            ``human_margin`` as a share, and the ``documents`` that have words. A setting with under
            ten documents or 100 words has NaN, and plays no part.
        rule: The word rule.
    """

    temperature: float | None
    low: float | None
    high: float | None
    best: float
    reach: str
    crossings: tuple[float, ...]
    curve: pd.DataFrame = field(repr=False)
    rule: str


def _crossings(grid: Any, gaps: Any) -> list[float]:
    at = np.flatnonzero(gaps[:-1] * gaps[1:] < 0)
    between = grid[at] + (grid[at + 1] - grid[at]) * gaps[at] / (gaps[at] - gaps[at + 1])
    return np.sort(np.append(between, grid[gaps == 0])).tolist()


def _alike(grid: Any, gaps: Any, t: Any) -> list[float]:
    """The temperatures at which the gap is within its margin, and at which it changes sign."""
    return [*grid[np.abs(gaps[0]) <= t * np.sqrt(variance(gaps))], *_crossings(grid, gaps[0])]


def _located(settings: Any, gaps: Any, t: Any) -> dict[str, Any]:
    """``gaps`` has a column for each setting: the logarithm of its ratio, with its jackknife."""
    best = float(settings[np.argmin(np.abs(gaps[0]))])
    grid, curves = settings, [gaps]
    if len(settings) > 1:
        steps = np.arange(_STEPS * (len(settings) - 1) + 1) / _STEPS
        grid = np.interp(steps, np.arange(len(settings)), settings)
        # The curve's shape between settings is not known, so the interval allows for several.
        curves = [interpolate.PchipInterpolator(settings, gaps, axis=1)(grid)]
        curves.append(interpolate.make_interp_spline(settings, gaps, k=1, axis=1)(grid))
    curves = [curve.round(12) for curve in curves]
    crossings = _crossings(grid, curves[0][0])
    alike = [x for curve in curves for x in _alike(grid, curve, np.interp(grid, settings, t))]
    short = "touches" if alike else "below" if gaps[0, 0] < 0 else "above"
    return {
        "temperature": min(crossings, key=lambda x: abs(x - best), default=None),
        "low": float(min(alike)) if alike and min(alike) > grid[0] else None,
        "high": float(max(alike)) if alike and max(alike) < grid[-1] else None,
        "best": best,
        "reach": "crosses" if crossings else short,
        "crossings": tuple(crossings),
    }


def _check_settings(texts: Any) -> None:
    def fits(key: Any) -> bool:
        return isinstance(key, Real) and not isinstance(key, bool) and 0 <= float(key) < np.inf

    if not isinstance(texts, Mapping) or not texts or not all(map(fits, texts)):
        raise InputError("Expected documents by temperature, such as {0.5: docs, 1.0: others}.")


def closest(
    texts: Mapping[float, Iterable[str]],
    reference: Iterable[str],
    *,
    prompts: Iterable[str] | None = None,
    rule: str = "auto",
    seed: int = 0,
) -> Closest:
    """The temperature at which a model uses as many distinct words as the humans.

    The logarithm of the ratio of the two vocabularies is interpolated by a cubic that never
    overshoots (PCHIP). The interval holds the temperatures at which that curve, or straight lines
    between the settings, lie within their margin of the humans. Nothing is extrapolated.

    Args:
        texts: The documents written at each temperature.
        reference: Human documents: at least ten, with 100 words.
        prompts: The opening of its original that each document was written from, if it was.
        rule: One of ``words.RULES``.
        seed: Seeds the jackknife's blocks.

    Returns:
        The curve, and where it meets the humans.

    Warns:
        UserWarning: The reference holds copies. It is measured as given.

    Example:
        Words drawn from Zipf's law stand in for a model, and at temperature 1 for the humans.

        >>> import numpy as np
        >>> from tokenlaws import likeness
        >>> draws = np.random.default_rng(0)
        >>> def write(temperature):
        ...     odds = np.arange(1, 5001) ** (-1 / temperature)
        ...     rows = draws.choice(5000, (200, 50), p=odds / odds.sum())
        ...     return [" ".join(map(str, row)) for row in rows]
        >>> found = likeness.closest({t: write(t) for t in (0.7, 0.9, 1.2)}, write(1))
        >>> found.reach, found.best, round(found.temperature, 1)
        ('crosses', 0.9, 1.0)
    """
    _check_settings(texts)
    sides = _sides.read({t: texts[t] for t in sorted(texts)}, reference, prompts, rule, seed)
    rows, gaps, ts = [], [], []
    for setting, text in sides.texts.items():
        pair, numbers = Pair(text, sides.human), [np.nan] * len(_COLUMNS)
        if pair.enough:
            types, human = pair.vocabulary()
            gaps.append(gap := np.log(types / human))
            ts.append(t := special.stdtrit(pair.freedom, 0.975))
            ratios = np.exp(gap[0] + t * np.sqrt(variance(gap)) * np.array([0, -1, 1]))
            numbers = [*ratios, t * np.sqrt(variance(human)) / human[0], types[0], human[0]]
        rows.append([float(setting), *numbers, len(text.lengths), pair.size])
    if not gaps:
        raise InputError(f"Too little was written at every temperature. {_sides.TOO_LITTLE}.")
    cautions.warn(**sides.warnings())
    curve = pd.DataFrame(rows, columns=["temperature", *_COLUMNS, "documents", "words"])
    found = _located(curve.dropna().temperature.to_numpy(), np.transpose(gaps), ts)
    return Closest(**found, curve=curve, rule=rule)
