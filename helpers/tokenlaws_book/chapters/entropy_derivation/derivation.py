"""Paper B's Eqs. 6 to 17, each checked by SymPy.

Most steps change a sum term by term, so checking the general term proves them for every V. A closed
form for a sum is checked by induction.
"""

from typing import Any

import numpy as np
import pandas as pd
import sympy as sp

from tokenlaws import entropy

TEN = 2520 // np.arange(1, 11)
"""Counts that follow Zipf's law exactly."""
BY_TERM, BY_INDUCTION, DIRECTLY = "term by term", "by induction", "directly"

s, k, V = sp.symbols("s k V", integer=True, positive=True)
n, f1, fs, Gamma, H, L, m, x = sp.symbols("n_s f_1 f_s Gamma H_V L_V m x", positive=True)
ln = sp.log
EQ16 = f1 / Gamma * (H * ln(Gamma) - H * ln(f1) + L)
EQ17 = s * fs / Gamma * (H * ln(Gamma) - H * ln(s * fs) + L)
NORMALISED = ln(H) + L / H


def difference(left: Any, right: Any) -> Any:
    """Left minus right, simplified. It is 0 if the step is sound."""
    return sp.simplify(sp.expand(sp.expand_log(left - right, force=True)))


def difference_of_sum(term: Any, closed: Any) -> Any:
    """0 if ``closed`` equals the sum of ``term`` at V = 1, and grows by it when V grows by one."""
    grown = closed.subs({H: H + 1 / s, L: L + ln(s) / s}, simultaneous=True)
    first = difference(term.subs(s, 1), closed.subs({H: 1, L: 0}))
    return first if first != 0 else difference(term, grown - closed)


def _checked(rows: list[tuple[Any, ...]], name: str) -> pd.DataFrame:
    found = [
        (key, step, how, str((difference_of_sum if how == BY_INDUCTION else difference)(*sides)))
        for key, step, how, *sides in rows
    ]
    return pd.DataFrame(found, columns=[name, "step", "checked", "difference"])


def steps() -> pd.DataFrame:
    """Each ``equation``, how it is ``checked``, and the ``difference`` between its two sides."""
    term, f = -n / Gamma * ln(n / Gamma), f1 / s
    product, split = f1 * sp.product(k / (k + 1), (k, 1, s - 1)), f * (ln(f1) - ln(s))
    whole, half = (fs * ln(fs)).subs(fs, f), (f1 * ln(fs) / s).subs(fs, f)
    rows = [
        (6, "Split the logarithm", BY_TERM, term, n * (ln(Gamma) - ln(n)) / Gamma),
        (7, "Zipf's law as a recurrence", DIRECTLY, x / (s + 1), s / (s + 1) * (x / s)),
        (8, "Solve the recurrence", DIRECTLY, product, f),
        (9, "Rename the sorted counts", BY_TERM, (n * ln(n)).subs(n, fs), fs * ln(fs)),
        (10, "Put Eq. 8 in the factor", BY_TERM, whole, half),
        (11, "Put Eq. 8 in the logarithm", BY_TERM, half, f * ln(f)),
        (12, "Split the logarithm", BY_TERM, f * ln(f), split),
        (13, "Multiply out", BY_TERM, split, f1 * ln(f1) / s - f1 * ln(s) / s),
        (14, "Sum the harder part", BY_INDUCTION, f * ln(f), f1 * H * ln(f1) - f1 * L),
        (15, "Sum the easier part", BY_INDUCTION, f * ln(Gamma), f1 * H * ln(Gamma)),
        (16, "The entropy from the first count", BY_INDUCTION, term.subs(n, f), EQ16),
        (17, "The entropy from any count", DIRECTLY, EQ17.subs(fs, f), EQ16),
    ]
    return _checked(rows, "equation")


def other_steps() -> pd.DataFrame:
    """As :func:`steps`, for the book's own identities and for two steps that are false."""
    integrals = {H: sp.integrate(1 / x, (x, 1, V)), L: sp.integrate(ln(x) / x, (x, 1, V))}
    large, by_mass = NORMALISED.subs(integrals), EQ17.subs(fs, m * Gamma / (s * H))
    rows = [
        ("ours", "The normalised form", DIRECTLY, EQ16.subs(Gamma, f1 * H), NORMALISED),
        ("ours", "Its growth, with integrals for sums", DIRECTLY, large, ln(V) / 2 + ln(ln(V))),
        ("ours", "Eq. 17 from the implied mass", DIRECTLY, by_mass, m * (NORMALISED - ln(m))),
        ("false", "Eq. 12 with a wrong sign", BY_TERM, f1 / s * ln(f1 / s), f1 / s * ln(f1 * s)),
        (
            "false",
            "Eq. 14 without its last term",
            BY_INDUCTION,
            f1 / s * ln(f1 / s),
            f1 * H * ln(f1),
        ),
    ]
    return _checked(rows, "kind")


def identity_error() -> float:
    """How far Eq. 17 is from the entropy of ``TEN``, in nats, at the worst anchor."""
    shares = TEN / TEN.sum()
    predictions = np.array([entropy.zipf_prediction(TEN, rank) for rank in range(1, 11)])
    return float(np.abs(predictions + np.sum(shares * np.log(shares))).max())
