"""Samples of the two-class mixture, and the two fits that the figures make.

Each fit imports its solver when it is called, since most jobs need one of them at most.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from common.dataset import Dataset
from imblogit.core.arrays import Array

_TEST_ROWS = 4000


def minority_rows(n: int, pi: float) -> int:
    """⌈nπ⌉, unmoved by rounding in the product, and leaving a row to each class."""
    return int(np.clip(np.ceil(n * pi - 1e-9), 1, n - 1))


def labels(n: int, pi: float) -> Array:
    """+1 for the minority, which comes first, and −1 for the majority."""
    return np.where(np.arange(n) < minority_rows(n, pi), 1.0, -1.0)


def sample(rng: Generator, y: Array, mean: Array, eigenvalues: Array | float = 1.0) -> Array:
    """Rows of N(y·mean, diag(eigenvalues))."""
    return rng.standard_normal((len(y), len(mean))) * np.sqrt(eigenvalues) + np.outer(y, mean)


def spread_mean(d: int, mu: float) -> Array:
    """A mean of length mu to which every feature contributes alike."""
    return np.full(d, mu / np.sqrt(d))


def mixture_dataset(rng: Generator, n: int, d: int, pi: float, mu: float) -> Dataset:
    """n training rows, and enough test rows to stand beside a real data set."""
    y = np.append(labels(n, pi), labels(_TEST_ROWS, pi))
    X = sample(rng, y, spread_mean(d, mu))
    training = np.arange(len(y)) < n
    return Dataset(X, (y > 0).astype(int), training, ["majority", "minority"], "mixture")


def power_law(d: int, exponent: float) -> Array:
    """Eigenvalues that fall as rank^(−exponent) and average 1."""
    eigenvalues = np.arange(1.0, d + 1) ** -exponent
    return eigenvalues / eigenvalues.mean()


def max_margin(X: Array, y: Array) -> tuple[Array, float, float]:
    """The unit slope, the intercept and the margin."""
    from imblogit.solvers.max_margin.solver import solve

    fit = solve(X, y)
    length = float(np.linalg.norm(fit.slope))
    return fit.slope / length, fit.intercept / length, 1 / length


class Noise:
    """One draw of noise that serves a whole sweep.

    The noise is isotropic, so μ may as well lie along the first axis. A new setting then rewrites
    one column, and the first entry of a unit slope is its cosine with μ.
    """

    def __init__(self, rng: Generator, n: int, d: int) -> None:
        self._X = rng.standard_normal((n, d))
        self._first = self._X[:, 0].copy()

    def redraw(self, rng: Generator) -> None:
        """New noise along μ, which is the part whose error does not average out over features."""
        self._first = rng.standard_normal(len(self._first))

    def mixture(self, y: Array, mu: float) -> Array:
        """As many rows as y has. The next call overwrites them."""
        self._X[: len(y), 0] = self._first[: len(y)] + mu * y
        return self._X[: len(y)]

    def max_margin(self, y: Array, mu: float) -> dict[str, float]:
        slope, beta0, kappa = max_margin(self.mixture(y, mu), y)
        n, d = len(y), self._X.shape[1]
        setting = {"n": n, "d": d, "share": np.mean(y > 0), "mu": mu}
        return setting | {"rho": slope[0], "beta0": beta0, "kappa": kappa}


def logistic(X: Array, y: Array, l2: float, weights: Array | None = None) -> tuple[Array, float]:
    """The slope and intercept for the mean loss. A positive y is the positive class."""
    return next(logistic_path(X, y, [l2], weights))


def logistic_path(
    X: Array, y: Array, penalties: Iterable[float], weights: Array | None = None
) -> Iterator[tuple[Array, float]]:
    """`logistic` for each penalty, each fit starting from the last."""
    from imblogit.solvers.hat_matrix import Design
    from imblogit.solvers.losses import logistic_loss
    from imblogit.solvers.newton import minimise

    design, loss, start = Design(X, costly=0), logistic_loss(np.where(y > 0, 1.0, -1.0)), None
    shares = np.full(len(y), 1 / len(y)) * (1 if weights is None else weights)
    for l2 in penalties:
        fit = minimise(design, loss, shares, l2=l2, start=start, tolerance=1e-6)
        yield (start := (fit.slope, fit.intercept))
