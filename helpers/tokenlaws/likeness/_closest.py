"""The temperature at which a model has as many distinct words as people do."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike
from scipy import special

from tokenlaws import heaps
from tokenlaws.doubts import Doubt, Doubts, noted, warn
from tokenlaws.likeness import _sides
from tokenlaws.likeness._statistics import Measured, pair
from tokenlaws.sampling import margins
from tokenlaws.support.counts import Floats
from tokenlaws.support.errors import InputError

BEND = 4
"""Between two settings, the slope may change by a factor of e in 1 / BEND of temperature."""
_STEPS = np.linspace(0, 1, 201)  # from one setting to the next
_COLUMNS = ["ratio", "ratio_low", "ratio_high", "human_types_margin", "types", "human_types"]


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
            ``human_types_margin``, and the ``documents`` that have words. ``factor`` is
            ``words`` over the number that was measured. A setting with under
            ten documents or 100 words has NaN, and plays no part.
        rule: The word rule.
        doubts: The sentence of each ``Doubt`` that was raised, by its key.
    """

    temperature: float | None
    low: float | None
    high: float | None
    best: float
    reach: str
    crossings: tuple[float, ...]
    curve: pd.DataFrame = field(repr=False)
    rule: str | None = None
    doubts: Doubts = field(default_factory=dict)


def _between(values: Floats, steps: Floats = _STEPS) -> Floats:
    """A row for each two neighbouring settings, which goes from one's value to the other's."""
    return values[:-1, None] * (1 - steps) + values[1:, None] * steps


def _crossings(settings: Floats, gaps: Floats) -> list[float]:
    """Where a cubic through the gaps that never overshoots them (PCHIP) is zero."""
    roots = list(settings[gaps == 0])
    if len(settings) > 1:
        roots.extend(scipy.interpolate.PchipInterpolator(settings, gaps).roots(extrapolate=False))
    return np.unique(np.round(roots, 9)[np.isfinite(roots)]).tolist()


def _alike(settings: Floats, gaps: Floats, margin: Floats) -> list[float]:
    """The temperatures at which the gap could be zero, given its margin and its unknown shape.

    Between two settings the curve is not measured. If its slope changes no faster than ``BEND``
    allows, it lies between two exponential arcs, which part further as the settings do.
    """
    bend = BEND * np.diff(settings)[:, None]
    arcs = [
        _between(gaps, _STEPS * special.exprel(rate * _STEPS) / special.exprel(rate))
        for rate in (bend, -bend)
    ]
    distance = np.maximum(np.min(arcs, axis=0), -np.max(arcs, axis=0))  # negative between the arcs
    return [*settings[np.abs(gaps) <= margin], *_between(settings)[distance <= _between(margin)]]


def locate(curve: pd.DataFrame) -> Closest:
    """Where a curve meets the humans. It needs ``temperature``, ``ratio`` and ``ratio_high``."""
    rows = curve.dropna(subset="ratio").sort_values("temperature")
    settings = rows.temperature.to_numpy(float)
    gaps = np.log(rows.ratio.to_numpy()).round(12)
    margin = np.log(rows.ratio_high / rows.ratio).to_numpy()
    best = float(settings[np.argmin(np.abs(gaps))])
    crossings = _crossings(settings, gaps)
    alike = np.round(crossings + _alike(settings, gaps, margin), 9).tolist()
    if alike:
        reach = "crosses" if crossings else "touches"
    else:
        reach = "below" if gaps[0] < 0 else "above"
    return Closest(
        temperature=min(crossings, key=lambda crossing: abs(crossing - best), default=None),
        low=min(alike) if alike and min(alike) > settings[0] + 1e-9 else None,
        high=max(alike) if alike and max(alike) < settings[-1] - 1e-9 else None,
        best=best,
        reach=reach,
        crossings=tuple(crossings),
        curve=curve,
    )


def _ratio(text: Measured, human: Measured) -> list[float]:
    """The numbers that ``_COLUMNS`` names."""
    ours, theirs = text.vocabulary(), human.vocabulary()
    reach = margins.reach(min(text.blocks.freedom, human.blocks.freedom))
    # An error in a logarithm is the relative error of what it is the logarithm of.
    spread = np.exp(reach * np.sqrt(margins.variance(ours / ours[0] - theirs / theirs[0])))
    ratio = ours[0] / theirs[0]
    human_margin = reach * np.sqrt(margins.variance(theirs))
    return [ratio, ratio / spread, ratio * spread, float(human_margin), ours[0], theirs[0]]


def _by_size(text: _sides.Side, human: _sides.Side, sizes: ArrayLike) -> pd.DataFrame:
    """The ratio in all the words that can be compared, and then at each of ``sizes``."""
    both, size = pair(text, human)
    table = pd.DataFrame(np.nan, range(1 + np.size(sizes)), _COLUMNS)
    if both:
        table.iloc[0] = _ratio(*both)
    if both and np.size(sizes):
        with warnings.catch_warnings(action="ignore", category=Doubt):  # the margins hold them
            ours, theirs = (heaps.predict(each.side.text, sizes) for each in both)
        # A prediction takes the text as given, so the error of the measured ratio is added.
        errors = [ours.types_margin / ours.types, theirs.types_margin / theirs.types]
        spread = np.exp(np.hypot(np.hypot(*errors), np.log(table.ratio_high[0] / table.ratio[0])))
        ratio = ours.types / theirs.types
        ratios = [ratio, ratio / spread, ratio * spread]
        table.iloc[1:] = np.column_stack([*ratios, theirs.types_margin, ours.types, theirs.types])
    amounts = np.append(size, sizes).astype(int)
    return table.assign(documents=text.documents, words=amounts, factor=amounts / max(size, 1))


def by_size(
    texts: Mapping[_sides.Name, Iterable[str]],
    reference: Iterable[str],
    sizes: ArrayLike = (10**3, 10**4, 10**5, 10**6),
    *,
    prompts: Iterable[str] | None = None,
    rule: str = "auto",
    seed: int = 0,
) -> pd.DataFrame:
    """Each text's distinct words as a ratio to its reference's, in more text and in less.

    Args:
        texts: Each text's documents, under its name.
        reference: Human documents: at least ten, with 100 words.
        sizes: Numbers of words. Beyond the text, both vocabularies come from ``heaps.predict``.
        prompts: The opening of its original that each document was written from, if it was.
        rule: The word rule. ``auto`` goes by the reference.
        seed: Seeds the jackknife's blocks.

    Returns:
        For each ``text``, a row for all the ``words`` that can be compared, and then one for each
        size. The columns are those of ``Closest.curve``. A ``factor`` above 1 is a forecast, and
        one above 100 is beyond those that were tested.

    Warns:
        Doubt: The reference holds copies, and is measured as given. Or a text is in another script
            than the reference, and is not compared with it.

    Example:
        >>> from tokenlaws import corpora, likeness
        >>> docs = corpora.load("sotu", limit=400)
        >>> clipped = [" ".join(word[:3] for word in doc.split()) for doc in docs[200:]]
        >>> table = likeness.by_size({"clipped": clipped}, docs[:200], [1000, 100_000])
        >>> table.ratio.round(1).tolist()
        [0.3, 0.7, 0.2]
    """
    sides, human, doubts = _sides.read(texts, reference, prompts, rule, seed)
    tables = [_by_size(text, human, sizes).assign(text=name) for name, text in sides.items()]
    return noted(pd.concat(tables, ignore_index=True), doubts, rule=human.text.rule)


def _is_temperature(key: object) -> bool:
    return isinstance(key, Real) and not isinstance(key, bool) and 0 <= float(key) < np.inf


def closest(
    texts: Mapping[float, Iterable[str]],
    reference: Iterable[str],
    *,
    prompts: Iterable[str] | None = None,
    rule: str = "auto",
    seed: int = 0,
    words: int | None = None,
) -> Closest:
    """The temperature at which a model uses as many distinct words as the humans.

    The logarithm of the ratio of the two vocabularies is interpolated by a cubic that never
    overshoots (PCHIP). The interval allows both for sampling error and for the curve's unknown
    shape between the settings, so it is wide where they are far apart. To narrow it, add a setting
    near the answer. Nothing is extrapolated.

    Args:
        texts: The documents written at each temperature.
        reference: Human documents: at least ten, with 100 words.
        prompts: The opening of its original that each document was written from, if it was.
        rule: The word rule. ``auto`` goes by the reference.
        seed: Seeds the jackknife's blocks.
        words: The amount of text at which to compare them, as in :func:`by_size`. The answer
            changes with it. The default is all that there is.

    Returns:
        The curve, and where it meets the humans.

    Warns:
        Doubt: The reference holds copies, and is measured as given. Or a text is in another script
            than the reference, and is not compared with it.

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
    if not isinstance(texts, Mapping) or not texts or not all(map(_is_temperature, texts)):
        raise InputError("Expected documents by temperature, such as {0.5: docs, 1.0: others}.")
    sides, human, doubts = _sides.read(texts, reference, prompts, rule, seed)
    rows = {float(t): _by_size(sides[t], human, words or ()).tail(1) for t in sorted(sides)}
    curve = pd.concat(rows, names=["temperature", None]).reset_index(0).reset_index(drop=True)
    if curve.ratio.isna().all():
        too_little = f"Too little was written at every temperature. {_sides.TOO_LITTLE}"
        raise InputError(doubts.get("script", too_little))
    warn(doubts)
    return replace(locate(curve), rule=human.text.rule, doubts=doubts)
