"""Logistic regression on the mixture, on either side of the separability threshold."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

from common.simulation import Noise, labels, logistic, logistic_path, max_margin
from common.tables import logit_rows
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def ridgeless_limit(
    rng: Generator, *, n: int, d: int, pi: float, mu: float, l2: list[float]
) -> pd.DataFrame:
    y, penalties = labels(n, pi), sorted(l2, reverse=True)
    X = Noise(rng, n, d).mixture(y, mu)
    direction = max_margin(X, y)[0]
    cosines = [w @ direction / np.linalg.norm(w) for w, _ in logistic_path(X, y, penalties)]
    angles = np.degrees(np.arccos(np.minimum(cosines, 1)))
    return pd.DataFrame({"l2": penalties, "share": np.mean(y > 0), "angle": angles})


def logistic_logits(
    rng: Generator, *, d: int, pi: float, mu: float, delta: list[float], l2: float
) -> pd.DataFrame:
    parts = []
    for ratio in delta:
        y = labels(round(ratio * d), pi)
        X = Noise(rng, len(y), d).mixture(y, mu)
        slope, beta0 = logistic(X, y, l2)
        # A new row's logit is exactly this Gaussian.
        test = y * mu * slope[0] + beta0 + np.linalg.norm(slope) * rng.standard_normal(len(y))
        parts += [
            logit_rows(X @ slope + beta0, y, "training", delta=ratio),
            logit_rows(test, y, "test", delta=ratio),
        ]
    return pd.concat(parts)


FITS: run.Functions = {
    "ridgeless_limit": ridgeless_limit,
    "logistic_logits": logistic_logits,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
