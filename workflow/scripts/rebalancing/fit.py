"""Max-margin fits across imbalance. The slope does not depend on τ, so one fit serves every τ."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

import imblogit
from common.simulation import Noise, labels, sample, spread_mean
from common.tables import Grid, even, stacked
from imblogit.core.errors import InputError, NotSeparableError
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def error_vs_tau(
    rng: Generator, *, sizes: list[dict[str, int]], mu: float, pi: list[float]
) -> pd.DataFrame:
    return _sweep(rng, sizes, [mu], pi)


def error_vs_pi(
    rng: Generator, *, sizes: list[dict[str, int]], mu: list[float], pi: Grid
) -> pd.DataFrame:
    return _sweep(rng, sizes, mu, even(pi).tolist())


def _sweep(
    rng: Generator, sizes: list[dict[str, int]], signals: list[float], shares: list[float]
) -> pd.DataFrame:
    fits = []
    for size in sizes:
        noise = Noise(rng, **size)
        for pi in shares:
            fits += [{"pi": pi} | noise.max_margin(labels(size["n"], pi), mu) for mu in signals]
    return pd.DataFrame(fits)


def margin_geometry(
    rng: Generator, *, n: int, pi: float, mu: float, tau: list[float]
) -> pd.DataFrame:
    """Fits the first sample that is separable."""
    y = labels(n, pi)
    for _ in range(1000):
        X = sample(rng, y, spread_mean(2, mu))
        try:
            models = [imblogit.MaxMarginClassifier(tau=ratio).fit(X, y) for ratio in tau]
        except NotSeparableError:
            continue
        rows = pd.DataFrame(X, columns=["x1", "x2"]).assign(y=y)
        points = [rows.assign(tau=m.tau, logit=m.decision_function(X)) for m in models]
        return stacked(*points, lines=[np.append(m.coef_, m.intercept_).tolist() for m in models])
    raise InputError(f"No sample of {n} rows was separable at mu = {mu:g}; raise mu or lower n.")


FITS: run.Functions = {
    "margin_geometry": margin_geometry,
    "error_vs_tau": error_vs_tau,
    "error_vs_pi": error_vs_pi,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
