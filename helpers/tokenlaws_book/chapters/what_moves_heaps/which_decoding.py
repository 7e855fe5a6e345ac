"""Which decoding made the row for GPT-Neo 125M in paper H's Table 1.

A fit to 64 million words cannot be set beside a fit to far fewer. So the row is turned back into a
growth curve, and each decoding is compared with that curve where the decoding's own text ends.
Every margin is the worst error of the same steps on texts whose whole curve is known.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tokenlaws_book.chapters.what_moves_heaps.growth_rows import Curve, Row, published, recovered
from tokenlaws_book.chapters.what_moves_heaps.variations import (
    POOLED,
    PROMPTS,
    RULE,
    SECOND_RUN,
    UNRESTRICTED,
)
from tokenlaws_book.records import Record

CANDIDATES = [UNRESTRICTED, "temperature 0.95", "temperature 0.9", "temperature 0.85"]
CANDIDATES += ["temperature 0.8", "nucleus 0.95", "nucleus 0.9", "top-k 50", "greedy"]
FITS, POSSIBLE, EXCLUDED = "fits", "possible", "excluded"
MEASURES = ["vocabulary", "share", "length"]
_MARGINS = [f"{name}_margin" for name in MEASURES]
HUMANS, MODEL = published(0), published(1)
LONG, LEAST, FACTOR = 500_000, 16_000, 30  # a known text, a sample of it, and the check's step
INVENTED, INVENTING = 0.02, "abstracts with invented words"
Curves = Mapping[str, Curve]


def arm(run: Record, name: str, text: str = "model") -> Curve:
    """The curve of an arm, or of its originals."""
    rows = run["estimates"]
    rows = rows[(rows.arm == name) & (rows.text == text) & (rows.rule == RULE)]
    return Curve.of(rows, rows.tokens.max() / run["arms"].set_index("arm").documents[name])


def candidates(run: Record) -> dict[str, Curve]:
    return {name: arm(run, name) for name in CANDIDATES if name in set(run["arms"].arm)}


def abstracts(run: Record) -> dict[str, Curve]:
    """Each whole set of human abstracts. A fit hardly depends on ``length``, so they share one."""
    sets = run["human"][run["human"].rule == RULE].groupby("corpus")
    return {name: Curve.of(rows, run["orders"].mean_length.iloc[0]) for name, rows in sets}


def known(run: Record) -> dict[str, Curve]:
    """The long texts. None bends upwards as far as Table 1's must, so one is made that does.

    It is all the abstracts, with one word in fifty a new invention.
    """
    human = abstracts(run)
    points = human[POOLED].points + np.outer(human[POOLED].sizes, [0, INVENTED, INVENTED, 0])
    long = {name: curve for name, curve in candidates(run).items() if curve.sizes[-1] >= LONG}
    return long | human | {INVENTING: Curve(points, human[POOLED].length)}


def ordered(run: Record) -> list[Row]:
    """The paper's own fit to all the abstracts, in each of the recorded orders."""
    rows = run["orders"].rename(columns={"mean_length": "length"})[list(Row._fields)]
    return list(map(Row._make, rows.itertuples(index=False)))


def _trials(run: Record) -> Iterator[tuple[str, Curve, Row]]:
    """Each known text's rows at every long size, with each smaller sample of that text."""
    for name, curve in known(run).items():
        parts = [curve.upto(size) for size in curve.sizes if size >= LEAST]
        rows = [part.row for part in parts if part.sizes[-1] >= LONG]
        for row in rows + (ordered(run) if name == POOLED else []):
            yield from ((name, p, row.printed()) for p in parts if 2 * p.sizes[-1] <= row.tokens)


def _down(sample: Curve, row: Row) -> dict[str, float]:
    """A sample against the curve behind a row: ln of the ratio of types, and the gap in share.

    A curve's slope is the share of types that only one document holds. So the sample's singletons
    are carried up as a fixed part of the slope.
    """
    curve, own = recovered(row), sample.row
    return {
        "vocabulary": np.log(own.types) - curve(np.log(own.tokens)),
        "share": own.share / sample.slope * curve(np.log(row.tokens), 1) - row.share,
    }


def _up(sample: Curve, row: Row) -> dict[str, float]:
    """A sample carried up to a row's size, less that row. α and the types are in logarithms."""
    far = sample.carried(row.tokens).row
    gaps = {name: getattr(far, name) - getattr(row, name) for name in ("beta", "r", "share")}
    return gaps | {"alpha": np.log(far.alpha / row.alpha), "types": np.log(far.types / row.types)}


def backtests(run: Record, upwards: bool = False) -> pd.DataFrame:
    """The errors on each known ``text``, over a step of each ``factor`` in size."""
    errors = _up if upwards else _down
    return pd.DataFrame(
        {"text": name, "factor": row.tokens / sample.sizes[-1], **errors(sample, row)}
        for name, sample, row in _trials(run)
    )


def worst(tests: pd.DataFrame, factor: float) -> pd.Series:
    """The largest errors over steps of up to ``factor``, rounded up to a power of two."""
    within = tests[tests.factor <= 2 ** np.ceil(np.log2(max(factor, 2)))]
    return within.drop(columns=["text", "factor"]).abs().max()


def _length(run: Record, name: str) -> float:
    """An arm's mean length over its originals'."""
    return arm(run, name).length / arm(run, name, "human").length


def prompt_effects(run: Record) -> pd.DataFrame:
    """What each other prompt does to the ``vocabulary`` and the ``length``, as ln of a ratio."""
    usual, rows = arm(run, UNRESTRICTED), {}
    for name in PROMPTS:
        end = arm(run, name).upto(usual.sizes[-1]).row
        vocabulary = np.log(end.types) - usual.logs(np.log(end.tokens))
        rows[name] = vocabulary, np.log(_length(run, name) / _length(run, UNRESTRICTED))
    return pd.DataFrame.from_dict(rows, orient="index", columns=["vocabulary", "length"])


def _against(
    run: Record, samples: Curves, row: Row, length: float, tests: pd.DataFrame
) -> pd.DataFrame:
    """Each sample's three misses, with margins. ``length`` is the row's over its originals'.

    A sample ``fits`` if all three are inside. ``distance`` joins them, in units of the margins.
    """
    slack, rows = prompt_effects(run).length.abs().max(), {}
    for name, sample in samples.items():
        tokens, types, _, noise = sample.points[-1]
        margins = worst(tests, row.tokens / tokens)
        rows[name] = _down(sample, row) | {
            "length": np.log(_length(run, name) / length),
            "vocabulary_margin": np.hypot(margins.vocabulary, noise / types),
            "share_margin": margins.share,
            "length_margin": slack,
            "tokens": int(tokens),
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("arm")
    misses = table[MEASURES].abs() / table[_MARGINS].to_numpy()
    return table.assign(distance=np.linalg.norm(misses, axis=1), fits=(misses <= 1).all(axis=1))


def breadth(run: Record, tokens: pd.Series) -> pd.Series:
    """ln of the paper's human vocabulary over that of our prompts' corpus, at these sizes."""
    x, ours = np.log(tokens), abstracts(run)[run.about["parameters"]["corpus"]]
    return pd.Series(recovered(HUMANS)(x) - ours.logs(x), tokens.index)


def judge(run: Record) -> pd.DataFrame:
    """Each decoding against Table 1, with its ``verdict``.

    One that does not fit is still possible if the paper's other prompts could close the gap in its
    vocabulary. They may lower it or raise it as ours do, and may pass on to the model anything from
    none to all of their abstracts' ``breadth``. ``by_share`` and the like say what excludes it.
    """
    table = _against(run, candidates(run), MODEL, MODEL.length / HUMANS.length, backtests(run))
    table["breadth"], effects = breadth(run, table.tokens), prompt_effects(run).vocabulary
    low = table.vocabulary + min(effects.min(), 0) + table.breadth.clip(upper=0)
    high = table.vocabulary + max(effects.max(), 0) + table.breadth.clip(lower=0)
    against = table[MEASURES].abs() > table[_MARGINS].to_numpy()
    against["vocabulary"] = (low > table.vocabulary_margin) | (high < -table.vocabulary_margin)
    verdict = np.select([table.fits, ~against.any(axis=1)], [FITS, POSSIBLE], EXCLUDED)
    return table.join(against.add_prefix("by_")).assign(verdict=verdict)


def left(table: pd.DataFrame) -> list[str]:
    """The decodings that :func:`judge` does not exclude, the nearest first."""
    return list(table[table.verdict != EXCLUDED].sort_values("distance").index)


def human_share(run: Record) -> float:
    """A control: the singletons' share of all our abstracts, carried up to the human row."""
    return HUMANS.share + _down(abstracts(run)[POOLED], HUMANS)["share"]


def carried_up(run: Record) -> pd.DataFrame:
    """Each decoding's row at the paper's size, with the worst errors of such a step as margins.

    Those of ``alpha`` and ``types`` are in logarithms. ``inside``: all five hold the paper's value.
    """
    tests, rows = backtests(run, upwards=True), {}
    for name, curve in candidates(run).items():
        far, margins = curve.carried(MODEL.tokens).row, worst(tests, MODEL.tokens / curve.sizes[-1])
        inside = (pd.Series(_up(curve, MODEL)).abs()[margins.index] <= margins).all()
        values = {column: getattr(far, column) for column in margins.index}
        rows[name] = values | {**margins.add_suffix("_margin"), "inside": inside}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("arm")


def check(run: Record) -> pd.DataFrame:
    """Try the rule on the row of each long decoding, and of human text as long as the longest.

    Every candidate gives at most a thirtieth as much text, and no margin uses the target's own
    backtests. Unrestricted sampling is looked for in its second run, which is other text. A row has
    the ``nearest`` candidate, all that ``fit``, and the choices of two simpler rules: the nearest β
    ``as fitted``, and the nearest vocabulary when ``carried up``.
    """
    pool, texts, tests = candidates(run), known(run), backtests(run)
    targets = {name: (pool[name].row, _length(run, name)) for name in pool if name in texts}
    longest = max(row.tokens for row, _ in targets.values())
    targets |= {name: (curve.upto(longest).row, 1.0) for name, curve in abstracts(run).items()}
    pool[UNRESTRICTED], rows = arm(run, SECOND_RUN), {}
    for name, (row, length) in targets.items():
        samples = {key: curve.upto(row.tokens / FACTOR) for key, curve in pool.items()}
        found = _against(run, samples, row.printed(), length, tests[tests.text != name])
        rows[name] = {
            "human": name not in pool,
            "tokens": int(row.tokens),
            "sample": found.tokens.max(),
            "nearest": found.distance.idxmin(),
            "fit": list(found.index[found.fits]),
            "as fitted": min((abs(s.row.beta - row.beta), key) for key, s in samples.items())[1],
            "carried up": min((abs(_up(s, row)["types"]), key) for key, s in samples.items())[1],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("target")
