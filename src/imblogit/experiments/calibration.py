"""The confidence of max-margin fits whose intercept is set to 0, which needs the true μ."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from imblogit import metrics, theory
from imblogit.simulation import Noise, labels


def reliability(
    rng: Generator, *, n: int, d: int, mu: float, pi: list[float], test_rows: int
) -> pd.DataFrame:
    noise, parts = Noise(rng, n, d), []
    for share in pi:
        fit = noise.max_margin(labels(n, share), mu)
        y = labels(test_rows, fit["share"])
        confidence = expit(y * fit["rho"] * mu + rng.standard_normal(test_rows))
        rho = theory.max_margin(fit["share"], mu, n / d).rho
        repaired = theory.reliability_curve(confidence, fit["share"], mu, rho, 0)
        for stage, p in (("rebalanced", confidence), ("repaired", repaired)):
            error = metrics.calibration(y, p)["calibration_error"]
            bins = metrics.reliability(y, p)
            parts.append(bins.assign(pi=fit["share"], stage=stage, calibration_error=error))
    return pd.concat(parts)


def calibration_metrics(
    rng: Generator,
    *,
    d: int,
    base: dict[str, float],
    pi: list[float],
    mu: list[float],
    delta: list[float],
) -> pd.DataFrame:
    noise, fits = Noise(rng, int(np.ceil(d * max(*delta, base["delta"]))), d), []
    for varied, values in {"pi": pi, "mu": mu, "delta": delta}.items():
        for value in values:
            setting = base | {varied: value}
            y = labels(round(setting["delta"] * d), setting["pi"])
            fits.append({"varied": varied, "x": value} | noise.max_margin(y, setting["mu"]))
    return pd.DataFrame(fits)
