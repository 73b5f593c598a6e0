"""Fits to the mixture as the numbers of rows and features vary."""

from bisect import bisect_left
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

from common.simulation import Noise, labels, logistic, max_margin
from common.tables import Grid, even, logit_rows
from imblogit.core.arrays import Array
from imblogit.core.errors import NotSeparableError
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_LARGEST_DELTA = 40
_DELTA_STEPS = 63


def dimension_effects(
    rng: Generator, *, d: int, pi: float, mu: float, delta: list[float], l2: float
) -> pd.DataFrame:
    fits = []
    for ratio in delta:
        y = labels(round(ratio * d), pi)
        X = Noise(rng, len(y), d).mixture(y, mu)
        slope, beta0 = logistic(X, y, l2)
        wrong, norm = y * (X @ slope + beta0) < 0, np.linalg.norm(slope)
        fit = {"rho": slope[0] / norm, "shift": beta0 / norm}
        training = (wrong[y > 0].mean() + wrong[y < 0].mean()) / 2
        fits.append({"delta": len(y) / d, "share": np.mean(y > 0), "training": training} | fit)
    return pd.DataFrame(fits)


def separability(rng: Generator, *, d: int, pi: list[float], mu: Grid) -> pd.DataFrame:
    """The δ at which a growing sample stops being separable; more rows never undo that."""
    sizes = np.geomspace(d, _LARGEST_DELTA * d, _DELTA_STEPS).round().astype(int)
    noise, found = Noise(rng, sizes[-1], d), []
    for share in pi:
        # Every leading part of these labels has ⌈nπ⌉ minority rows.
        y = 2 * np.diff(np.ceil(np.arange(sizes[-1] + 1) * share - 1e-9)) - 1
        for signal in even(mu):
            first = bisect_left(sizes, True, key=partial(_overlap, noise.mixture(y, signal), y))
            rows = np.sqrt(sizes[first - 1] * sizes[first]) if first < len(sizes) else np.inf
            found.append({"pi": share, "mu": signal, "critical": rows / d})
    return pd.DataFrame(found)


def _overlap(X: Array, y: Array, n: int) -> bool:
    try:
        max_margin(X[:n], y[:n])
    except NotSeparableError:
        return True
    return False


def convergence(
    rng: Generator, *, n: list[int], delta: float, pi: float, mu: float
) -> pd.DataFrame:
    fits = []
    for size in n:
        y = labels(size, pi)
        X = Noise(rng, size, round(size / delta)).mixture(y, mu)
        slope, beta0, kappa = max_margin(X, y)
        fit = {"n": size, "d": len(slope), "rho": slope[0], "beta0": beta0, "kappa": kappa}
        fits.append(logit_rows(X @ slope + beta0, y, "training", **fit))
    return pd.concat(fits)


FITS: run.Functions = {
    "dimension_effects": dimension_effects,
    "separability": separability,
    "convergence": convergence,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
