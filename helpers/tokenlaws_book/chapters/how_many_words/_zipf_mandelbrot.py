"""The finite Zipf-Mandelbrot model, fitted to a frequency spectrum as zipfR 0.6-70 fits it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special

from tokenlaws import heaps
from tokenlaws.support.counts import Counts


@dataclass(frozen=True)
class ZipfMandelbrot:
    """Types whose probabilities p have a density ∝ p^(-alpha - 1) from ``least`` to ``most``.

    zipfR calls those bounds A and B. A type's count in N tokens is Poisson with mean N·p.
    """

    alpha: float
    least: float
    most: float

    def spectrum(self, counts: Any, tokens: float) -> Any:
        """The expected number of types with each of ``counts``."""
        a, shape = self.alpha, counts - self.alpha
        scale = (1 - a) / (self.most ** (1 - a) - self.least ** (1 - a)) * tokens**a
        low, high = (special.gammaincc(shape, tokens * p) for p in (self.least, self.most))
        return scale * np.exp(special.gammaln(shape) - special.gammaln(counts + 1)) * (low - high)

    def types(self, tokens: float) -> float:
        """The expected vocabulary: the integral of 1 - exp(-N·p), taken by parts."""
        a, bounds = self.alpha, np.array([self.least, self.most])
        low, high = -np.expm1(-tokens * bounds) * bounds**-a
        scale = (1 - a) / (self.most ** (1 - a) - self.least ** (1 - a))
        return float((self.spectrum(1, tokens) + scale * (low - high)) / a)


def fit(counts: Counts, rows: int = 15) -> ZipfMandelbrot:
    """Minimise the multivariate χ² of the vocabulary and of the spectrum's first ``rows``."""
    table = heaps.spectrum(counts).set_index("count").types
    tokens, m = float(table.index @ table), np.arange(1, rows + 1)
    found, both = np.append(table.sum(), table.reindex(m, fill_value=0)), m[:, None] + m
    halves = special.comb(both, m) / 2.0**both

    def model(free: Any) -> ZipfMandelbrot:
        return ZipfMandelbrot(special.expit(free[0]), np.exp(free[1]) / tokens, np.exp(free[2]))

    def cost(free: Any) -> float:
        law = model(free)
        mean = np.append(law.types(tokens), law.spectrum(m, tokens))
        doubled = law.spectrum(np.arange(1, 2 * rows + 1), 2 * tokens)
        covariance = np.diag(mean)
        covariance[0, 0] = law.types(2 * tokens) - mean[0]
        covariance[0, 1:] = covariance[1:, 0] = doubled[:rows] / 2.0**m
        covariance[1:, 1:] -= halves * doubled[both - 1]
        try:
            return float(np.sum(np.linalg.solve(np.linalg.cholesky(covariance), found - mean) ** 2))
        except np.linalg.LinAlgError:
            return 1e300

    bounds = [(-5, 5), (-25, 2), (np.log(20 / tokens), 10)]
    tries = [
        optimize.minimize(cost, [alpha, -2, -3], method="Nelder-Mead", bounds=bounds)
        for alpha in (0, 1)
    ]
    return model(min(tries, key=lambda result: result.fun).x)
