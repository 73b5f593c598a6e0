"""The high-imbalance phases: simulation, the limit at that size, and the trend in dimension."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from common.tables import Grid, crossed, curves, even, stacked
from imblogit import theory
from imblogit.core.arrays import Array
from imblogit.theory.separable import MaxMarginLimit
from rebalancing.ratio import at_ratio
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_DIMENSIONS = (1e3, 1e5, 1e7, 1e10)


def high_imbalance_tau(
    fits: pd.DataFrame, *, b: float, c: float, C: float, r: Grid, **_: object
) -> pd.DataFrame:
    swept = fits.merge(crossed(r=even(r)), how="cross")
    table = at_ratio(swept, ["scarcity", "r"], swept.d**swept.r)
    cells = swept[["b", "scarcity", "r"]].drop_duplicates()
    cells = cells[cells.scarcity < 1]
    phase = theory.high_imbalance(cells.scarcity + c, b, c)
    promised = cells[(phase.r_low <= cells.r) & (cells.r < phase.r_high)]
    hopeless = cells[phase.phase == "low signal"]
    trend = {
        "error where the theorem says 0": lambda d: _limit(promised, c, C, d).err_balanced,
        "gap to a coin where it says ½": lambda d: 0.5 - _limit(hopeless, c, C, d).err_balanced,
    }
    edges = crossed(scarcity=np.linspace(0, 2 * b, 241)[:-1])
    edges = edges[edges.scarcity < 1]
    bounds = theory.high_imbalance(edges.scarcity + c, b, c)
    return stacked(
        _errors_only(table),
        _trend(trend),
        curves(edges, {"r_low": bounds.r_low, "r_high": bounds.r_high}, "boundary").dropna(),
        n=int(fits.n.iloc[0]),
    )


def high_imbalance_phases(fits: pd.DataFrame, *, c: float, C: float, **_: object) -> pd.DataFrame:
    keys = ["b", "scarcity"]
    cells = fits.loc[fits.scarcity < 1, keys].drop_duplicates().assign(r=0)

    def plain(d: float) -> Array:
        return np.abs(_limit(cells, c, C, d).err_minority - (cells.scarcity > cells.b))

    def rebalanced(d: float) -> Array:
        limit = _limit(cells, c, C, d)
        return np.abs(ndtr(-limit.rho * limit.mu) - (cells.scarcity > 2 * cells.b) / 2)

    return stacked(
        _errors_only(at_ratio(fits, keys, 1)).assign(margin="plain"),
        _errors_only(at_ratio(fits, keys, None)).assign(margin="rebalanced"),
        _trend({"gap to a step at a − c = b": plain, "gap to a step at a − c = 2b": rebalanced}),
        n=int(fits.n.iloc[0]),
    )


def _limit(cells: pd.DataFrame, c: float, C: float, d: float) -> MaxMarginLimit:
    mu = np.minimum(C * d ** (cells.b / 2), 1000)
    return theory.max_margin(d ** -(cells.scarcity + c), mu, d**c, d**cells.r)


def _errors_only(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table.quantity.isin(["rho", "beta0", "kappa"])]


def _trend(gaps: dict[str, Callable[[float], Array]]) -> pd.DataFrame:
    """Each gap's mean over the cells, as the dimension grows."""
    means = {name: [np.nanmean(gap(d)) for d in _DIMENSIONS] for name, gap in gaps.items()}
    return curves(crossed(d=_DIMENSIONS), means, "check")


TABLES: run.Functions = {
    "high_imbalance_tau": high_imbalance_tau,
    "high_imbalance_phases": high_imbalance_phases,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
