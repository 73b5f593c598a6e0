"""Reliability curves and calibration metrics, beside their limits."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from common.tables import crossed, curves, simulation, stacked
from imblogit import theory
from imblogit.core.arrays import Array, Numbers
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_SMALLEST_BIN = 20


def reliability(fits: pd.DataFrame, *, n: int, d: int, mu: float, **_: object) -> pd.DataFrame:
    table = imdb_reliability(fits.assign(fold=fits.run))
    rho = theory.max_margin(table.pi, mu, n / d).rho
    expected = theory.calibration(table.pi, mu, rho, 0).calibration_error
    table["limit"] = np.where(table.stage == "rebalanced", expected, 0)
    table["limit"] = table.limit.where(table.series == "simulation")
    confidence = np.linspace(0.005, 0.995, 100)
    fine = crossed(stage="rebalanced", pi=fits.pi.unique(), confidence=confidence)
    rho = theory.max_margin(fine.pi, mu, n / d).rho
    frequency = theory.reliability_curve(fine.confidence, fine.pi, mu, rho, 0)
    return stacked(table, curves(fine, {"frequency": frequency}))


def imdb_reliability(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """Bins pooled over the folds, with a standard error from how the folds differ."""
    keys, hits = ["pi", "stage", "bin"], fits.frequency * fits.n
    rows = fits.assign(confidence=fits.confidence * fits.n, value=hits)
    pooled = rows.groupby(keys)[["value", "n"]].transform("sum")
    rows["se"] = (hits - fits.n * pooled.value / pooled.n) ** 2
    sums = rows.groupby(keys)[["n", "confidence", "value", "se"]].sum().eval("se = sqrt(se)")
    bins = sums[sums.n >= _SMALLEST_BIN].div(sums.n, axis=0).dropna()
    folds = fits.drop_duplicates(["pi", "stage", "fold"])
    return stacked(
        bins.reset_index().drop(columns=["bin", "n"]).assign(series="bins", quantity="frequency"),
        simulation(folds[["pi", "stage"]], {"calibration_error": folds.calibration_error}),
    )


def calibration_metrics(fits: pd.DataFrame, *, d: int, base: dict, **_: object) -> pd.DataFrame:
    cells = fits[["varied", "x"]].assign(minority_rows=fits.share * fits.n)
    limits = _limits(fits.share, fits.mu, fits.n / fits.d)
    parts = [simulation(cells, _metrics(fits.share, fits.mu, fits.rho), limits)]
    for varied, rows in fits.groupby("varied", sort=False):
        fine = crossed(varied=varied, x=np.linspace(rows.x.min(), rows.x.max(), 60))
        at = base | {varied: fine.x}
        parts.append(curves(fine.assign(minority_rows=at["pi"] * at["delta"] * d), _limits(**at)))
    return stacked(*parts, _monotonicity(0.5), _monotonicity(0.25))


def _monotonicity(largest_pi: float) -> pd.DataFrame:
    """The largest rise of each metric along each axis of a grid, where the data are separable."""
    axes = {
        "pi": np.geomspace(0.01, largest_pi, 12),
        "mu": np.linspace(0.25, 4, 16),
        "delta": np.geomspace(0.1, 10, 12),
    }
    found = _limits(*np.meshgrid(*axes.values(), indexing="ij"))
    return pd.DataFrame(
        {"quantity": name, "varied": varied, "value": np.nanmax(np.diff(values, axis=axis))}
        for name, values in found.items()
        for axis, varied in enumerate(axes)
    ).assign(series="check", largest_pi=largest_pi)


def _limits(pi: Numbers, mu: Numbers, delta: Numbers) -> dict[str, Array]:
    return _metrics(pi, mu, theory.max_margin(pi, mu, delta).rho)


def _metrics(pi: Numbers, mu: Numbers, rho: Numbers) -> dict[str, Array]:
    return {"error": ndtr(-rho * mu)} | vars(theory.calibration(pi, mu, rho, 0))


TABLES: run.Functions = {
    "reliability": reliability,
    "calibration_metrics": calibration_metrics,
    "imdb_reliability": imdb_reliability,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
