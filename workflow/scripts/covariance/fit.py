"""Fits under noise that is not white, or not Gaussian."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr

from common.simulation import labels, logistic, max_margin, sample, spread_mean
from common.tables import CLASSES, logit_rows
from covariance.families import class_noises, covariances
from imblogit.core.arrays import Array
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def anisotropic(rng: Generator, *, n: int, pi: float, l2: float, **noises: Any) -> pd.DataFrame:
    y, parts = labels(n, pi), []
    for family, strength, mean, eigenvalues in covariances(**noises):
        X = sample(rng, y, mean, eigenvalues)
        fits = {"max-margin": max_margin(X, y)[:2], "logistic": logistic(X, y, l2)}
        for method, (slope, beta0) in fits.items():
            fit = {
                "signal": slope @ mean,
                "spread": np.sqrt(slope**2 @ eigenvalues),
                "beta0": beta0,
            }
            setting = {"panel": family, "strength": strength, "method": method}
            parts.append(logit_rows(X @ slope + beta0, y, "training", **setting, **fit))
    return pd.concat(parts)


def non_gaussian(
    rng: Generator, *, n: int, d: int, pi: float, mu: float, freedom: int, test_rows: int
) -> pd.DataFrame:
    noises: dict[str, Callable[[tuple[int, int]], Array]] = {
        "Rademacher": lambda shape: rng.choice([-1.0, 1.0], shape),
        "uniform": lambda shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
        "Student t": lambda shape: rng.standard_t(freedom, shape) * np.sqrt(1 - 2 / freedom),
    }
    means = {"μ spread out": spread_mean(d, mu), "μ on one feature": mu * np.eye(1, d)[0]}
    parts = []
    for noise, draw in noises.items():
        y, y_test = labels(n, pi), labels(test_rows, 0.5)
        training_noise, test_noise = draw((n, d)), draw((test_rows, d))
        for layout, mean in means.items():
            X = training_noise + np.outer(y, mean)
            slope, beta0, _ = max_margin(X, y)
            test = test_noise @ slope + y_test * (mean @ slope) + beta0
            parts += [
                logit_rows(X @ slope + beta0, y, "training", noise=noise, layout=layout),
                logit_rows(test, y_test, "test", noise=noise, layout=layout),
            ]
    return pd.concat(parts)


def unequal_covariances(
    rng: Generator, *, n: int, pi: float, mu: float, l2: float, **noises: Any
) -> pd.DataFrame:
    y, mean, parts = labels(n, pi), spread_mean(noises["d"], mu), []
    for family, strength, *both in class_noises(**noises):
        X = sample(rng, 0 * y, mean)
        for own, covariance in zip((y > 0, y < 0), both, strict=True):
            X[own] = X[own] @ np.linalg.cholesky(covariance).T + np.outer(y[own], mean)
        fits = {"max-margin": max_margin(X, y)[:2], "logistic": logistic(X, y, l2)}
        for method, (slope, beta0) in fits.items():
            errors = {
                name: ndtr(-(slope @ mean + sign * beta0) / np.sqrt(slope @ covariance @ slope))
                for (sign, name), covariance in zip(CLASSES.items(), both, strict=True)
            }
            setting = {"panel": family, "strength": strength, "method": method}
            parts.append(logit_rows(X @ slope + beta0, y, "training", **setting, **errors))
    return pd.concat(parts)


FITS: run.Functions = {
    "anisotropic": anisotropic,
    "non_gaussian": non_gaussian,
    "unequal_covariances": unequal_covariances,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
