"""The high-imbalance phases: simulation, the limit at that size, and the trend in dimension."""

import numpy as np
import pandas as pd

from common import steps
from common.tables import Grid, crossed, curves, even, stacked
from imblogit import theory
from rebalancing.ratio import at_ratio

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
    trend = [
        {
            "d": d,
            "error where the theorem says 0": np.nanmean(_limit(promised, c, C, d).err_balanced),
            "gap to a coin where it says ½": np.nanmean(
                0.5 - _limit(hopeless, c, C, d).err_balanced
            ),
        }
        for d in _DIMENSIONS
    ]
    edges = crossed(scarcity=np.linspace(0, 2 * b, 241)[:-1])
    edges = edges[edges.scarcity < 1]
    bounds = theory.high_imbalance(edges.scarcity + c, b, c)
    return stacked(
        _errors_only(table),
        _trend(trend),
        curves(edges, {"r_low": bounds.r_low, "r_high": bounds.r_high}, "boundary").dropna(),
        n=int(fits.n.iloc[0]),
        b=b,
    )


def high_imbalance_phases(fits: pd.DataFrame, *, c: float, C: float, **_: object) -> pd.DataFrame:
    keys = ["b", "scarcity"]
    cells = fits.loc[fits.scarcity < 1, keys].drop_duplicates().assign(r=0)
    trend = []
    for d in _DIMENSIONS:
        limit = _limit(cells, c, C, d)
        balanced = theory.gaussian.class_errors(limit.rho * limit.mu, 0)["err_minority"]
        plain = np.abs(limit.err_minority - (cells.scarcity > cells.b))
        rebalanced = np.abs(balanced - (cells.scarcity > 2 * cells.b) / 2)
        trend.append(
            {
                "d": d,
                "gap to a step at a − c = b": np.nanmean(plain),
                "gap to a step at a − c = 2b": np.nanmean(rebalanced),
            }
        )
    return stacked(
        _errors_only(at_ratio(fits, keys, 1)).assign(margin="plain"),
        _errors_only(at_ratio(fits, keys, None)).assign(margin="rebalanced"),
        _trend(trend),
        n=int(fits.n.iloc[0]),
    )


def _limit(cells: pd.DataFrame, c: float, C: float, d: float) -> theory.separable.MaxMarginLimit:
    mu = np.minimum(C * d ** (cells.b / 2), 1000)
    return theory.max_margin(d ** -(cells.scarcity + c), mu, d**c, d**cells.r)


def _errors_only(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table.quantity.isin(["rho", "beta0", "kappa"])]


def _trend(rows: list[dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows).melt("d", var_name="quantity").assign(part="trend")


if __name__ == "__main__":
    steps.theory(globals())
