"""The limit of logistic regression, and its proximal map."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtri

from common.distributions import histograms, law, quantiles
from common.tables import crossed, curves, simulation, stacked, where
from imblogit import theory
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def prox(*, gamma: list[float], **_: object) -> pd.DataFrame:
    plain = crossed(gamma=gamma, x=np.linspace(-10, 15, 126))
    scaled = crossed(gamma=[*(g for g in gamma if g > 1), 1e12, 1e100], x=np.linspace(-2, 3, 101))
    unit = np.log(scaled.gamma)
    return stacked(
        curves(plain, {"prox": theory.prox(plain.x, plain.gamma)}),
        curves(scaled, {"rescaled": theory.prox(scaled.x * unit, scaled.gamma) / unit}),
    )


def ridgeless_limit(fits: pd.DataFrame, *, n: int, d: int, mu: float, **_: object) -> pd.DataFrame:
    def angle(l2: float) -> float:
        return np.degrees(theory.ridgeless_angle(fits.share.iloc[0], mu, n / d, l2))

    fine = crossed(l2=np.geomspace(fits.l2.min(), fits.l2.max(), 31))
    limits = fits.l2.map({l2: angle(l2) for l2 in fits.l2.unique()})
    return stacked(
        simulation(fits[["l2"]], {"angle": fits.angle}, {"angle": limits}),
        curves(fine, {"angle": fine.l2.map(angle)}),
    )


def logistic_logits(
    fits: pd.DataFrame, *, pi: float, mu: float, l2: float, **_: object
) -> pd.DataFrame:
    panels = [_logistic_panel(rows, mu, delta, l2) for delta, rows in fits.groupby("delta")]
    return stacked(*panels, threshold=float(theory.separability_threshold(pi, mu)))


def _logistic_panel(logits: pd.DataFrame, mu: float, delta: float, l2: float) -> pd.DataFrame:
    limit = theory.logistic(np.mean(logits.y > 0), mu, delta, l2)

    def test(level: float, y: int) -> float:
        return limit.test_mean(y) + limit.norm * ndtri(level)

    def training(level: float, y: int) -> float:
        return limit.training_logit(test(level, y), y)

    return stacked(
        histograms(logits),
        law("test law", limit.test_density, logits.logit),
        law("training law", limit.training_density, logits.logit),
        quantiles(where(logits, rows="test"), test).assign(norm=limit.norm),
        quantiles(where(logits, rows="training"), training).assign(norm=limit.norm),
    ).assign(delta=delta)


TABLES: run.Functions = {
    "prox": prox,
    "ridgeless_limit": ridgeless_limit,
    "logistic_logits": logistic_logits,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
