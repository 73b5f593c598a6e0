"""The confidence of rebalanced fits. On the mixture, that takes the true μ."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from common.dataset import Dataset
from common.simulation import Noise, labels, logistic
from common.tables import stacked
from imblogit import metrics, theory
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# The test rows are dealt into this many parts, whose jackknife values give the sampling error.
_PARTS = 50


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
    rng: Generator, *, d: int, base: dict[str, float], **sweeps: list[float]
) -> pd.DataFrame:
    """`sweeps` has the values of pi, mu and delta, each of which is varied alone."""
    noise, fits = Noise(rng, int(np.ceil(d * max(*sweeps["delta"], base["delta"]))), d), []
    for varied in ("pi", "mu", "delta"):
        for value in sweeps[varied]:
            setting = base | {varied: value}
            y = labels(round(setting["delta"] * d), setting["pi"])
            fits.append({"varied": varied, "x": value} | noise.max_margin(y, setting["mu"]))
    return pd.DataFrame(fits)


def imdb_reliability(rng: Generator, data: Dataset, *, pi: list[float], l2: float) -> pd.DataFrame:
    X_test, test_codes = data.test()
    majority, minority = np.flatnonzero(test_codes == 0), np.flatnonzero(test_codes == 1)
    parts = []
    for share in pi:
        X, codes = data.cut(share).train()
        slope, intercept = logistic(X, codes, l2, len(codes) / (2 * np.bincount(codes)[codes]))
        rare = rng.permutation(minority)[: int(len(majority) * share / (1 - share))]
        rows = np.append(majority, rare)
        labels, confidence = test_codes[rows], expit(X_test[rows] @ slope + intercept)
        for part in range(_PARTS):
            mine = np.arange(len(rows)) % _PARTS == part
            whole, rest = (
                metrics.calibration(labels[kept], confidence[kept], bins=10)["calibration_error"]
                for kept in (slice(None), ~mine)
            )
            error = _PARTS * whole - (_PARTS - 1) * rest
            bins = metrics.reliability(labels[mine], confidence[mine])
            parts.append(bins.assign(pi=share, calibration_error=error, fold=part))
    return stacked(*parts, **data.facts()).assign(stage="rebalanced")


FITS: run.Functions = {
    "reliability": reliability,
    "calibration_metrics": calibration_metrics,
    "imdb_reliability": imdb_reliability,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
