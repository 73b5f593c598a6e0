"""Max-margin fits across imbalance. The slope does not depend on τ, so one fit serves every τ."""

import pandas as pd
from numpy.random import Generator

from imblogit.grids import Grid, even
from imblogit.simulation import Noise, labels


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
