"""Estimates of the minority's share, beside their limits."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from common.simulation import minority_rows
from common.tables import curves, simulation, stacked, where
from imblogit import theory
from imblogit.core.arrays import Array
from imblogit.theory.gaussian import log_partial_moments
from imblogit.theory.separable import MaxMarginLimit
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def class_shares(
    fits: pd.DataFrame, *, n: int, d: int, pi: float, mu: float, **_: object
) -> pd.DataFrame:
    limit = theory.max_margin(minority_rows(n, pi) / n, mu, n / d)
    measured = {name: fits[name] for name in ("counting", "training", "left-out", "model")}
    # Whole rows cannot always make up the share that was asked for.
    limits = _limits(limit, fits.truth.to_numpy())
    for name in ("counting", "training"):
        limits[name] = np.where(fits.panel == "mixture", limits[name], np.nan)
    estimates = simulation(fits[["panel", "share"]], measured, limits)

    ends = np.array([0, fits.share.max()])
    drawn = {name: _limits(limit, ends)[name] for name in ("counting", "training")}
    lines = curves(pd.DataFrame({"panel": "mixture", "share": ends}), drawn)

    # A run's samples share its model and its test rows, so each run counts once.
    outcomes = fits.assign(covered=fits.truth.between(fits.low, fits.high))
    by_run = outcomes.groupby(["panel", "run"], sort=False).covered.mean().reset_index()
    coverage = simulation(by_run[["panel"]], {"covered": by_run.covered}).assign(series="check")
    largest = where(fits, share=fits.share.max())
    excess = abs(largest.training - largest.truth) - abs(largest["left-out"] - largest.truth)
    further = simulation(largest[["panel"]], {"excess error": excess}).assign(series="check")
    return stacked(estimates, lines, coverage, further, covered=outcomes.covered.mean())


def _limits(limit: MaxMarginLimit, shares: Array) -> dict[str, Array]:
    test_mean = shares * limit.test_mean(1) + (1 - shares) * limit.test_mean(-1)
    minority, majority = _training_mean(limit, 1), _training_mean(limit, -1)
    return {
        "counting": shares * (1 - limit.err_minority) + (1 - shares) * limit.err_majority,
        "training": (test_mean - majority) / (minority - majority),
        "left-out": shares,
        "model": shares,
    }


def _training_mean(limit: MaxMarginLimit, y: int) -> float:
    """E max(Z, κ) = E Z + g₁(κ − E Z), in the class's own direction."""
    shortfall = y * (limit.margin_logit(y) - limit.test_mean(y))
    _, log_g1, _ = log_partial_moments(shortfall)
    return float(limit.test_mean(y) + y * np.exp(log_g1))


TABLES: run.Functions = {"class_shares": class_shares}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
