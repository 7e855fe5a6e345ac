"""The finite Zipf-Mandelbrot model, fitted to a frequency spectrum as zipfR 0.6-70 fits it."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from tokenlaws import heaps
from tokenlaws.support.counts import Counts, Floats


@dataclass(frozen=True)
class ZipfMandelbrot:
    """Types whose probabilities p have a density ∝ p^(-alpha - 1) from ``least`` to ``most``.

    zipfR calls those bounds A and B. A type's count in N tokens is Poisson with mean N·p.
    """

    alpha: float
    least: float
    most: float

    @property
    def scale(self) -> float:
        """The density's constant, which makes the probabilities add up to 1."""
        power = 1 - self.alpha
        return power / (self.most**power - self.least**power)

    def spectrum(self, counts: np.ndarray | int, tokens: float) -> Floats:
        """The expected number of types with each of ``counts``."""
        shape = counts - self.alpha
        low, high = (special.gammaincc(shape, tokens * p) for p in (self.least, self.most))
        gammas = np.exp(special.gammaln(shape) - special.gammaln(counts + 1))
        return self.scale * tokens**self.alpha * gammas * (low - high)

    def types(self, tokens: float) -> float:
        """The expected vocabulary: the integral of 1 - exp(-N·p), taken by parts."""
        bounds = np.array([self.least, self.most])
        low, high = -np.expm1(-tokens * bounds) * bounds**-self.alpha
        return float((self.spectrum(1, tokens) + self.scale * (low - high)) / self.alpha)


def fit(counts: Counts, rows: int = 15) -> ZipfMandelbrot:
    """Minimise the multivariate χ² of the vocabulary and of the spectrum's first ``rows``."""
    table = heaps.spectrum(counts).set_index("count").types
    tokens = float(table.index @ table)
    m = np.arange(1, rows + 1)  # the counts that are fitted
    observed = np.append(table.sum(), table.reindex(m, fill_value=0))
    # The covariance of two rows comes from types that split m and m' between two such texts.
    both = m[:, None] + m
    halves = special.comb(both, m) / 2.0**both

    def model(free: Floats) -> ZipfMandelbrot:
        return ZipfMandelbrot(special.expit(free[0]), np.exp(free[1]) / tokens, np.exp(free[2]))

    def cost(free: Floats) -> float:
        law = model(free)
        mean = np.append(law.types(tokens), law.spectrum(m, tokens))
        doubled = law.spectrum(np.arange(1, 2 * rows + 1), 2 * tokens)
        covariance = np.diag(mean)
        covariance[0, 0] = law.types(2 * tokens) - mean[0]
        covariance[0, 1:] = covariance[1:, 0] = doubled[:rows] / 2.0**m
        covariance[1:, 1:] -= halves * doubled[both - 1]
        try:
            residuals = np.linalg.solve(np.linalg.cholesky(covariance), observed - mean)
        except np.linalg.LinAlgError:
            return 1e300
        return float(residuals @ residuals)

    bounds = [(-5, 5), (-25, 2), (np.log(20 / tokens), 10)]
    tries = [
        optimize.minimize(cost, [alpha, -2, -3], method="Nelder-Mead", bounds=bounds)
        for alpha in (0, 1)
    ]
    return model(min(tries, key=lambda result: result.fun).x)
