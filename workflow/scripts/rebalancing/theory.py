"""The limiting errors across the margin ratio τ and the imbalance π."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from common.tables import CLASSES, Grid, crossed, curves, errors, even, stacked
from imblogit import theory
from rebalancing.ratio import at_ratio
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def error_vs_tau(fits: pd.DataFrame, *, tau: Grid, **_: object) -> pd.DataFrame:
    keys = ["n", "d", "pi", "share", "mu"]
    swept = fits.merge(crossed(tau=even(tau)), how="cross")
    panels = fits[keys].drop_duplicates()
    fine = panels.merge(crossed(tau=even(tau, 101)), how="cross")
    limit = theory.max_margin(fine.share, fine.mu, fine.n / fine.d, fine.tau)
    best = theory.max_margin(panels.share, panels.mu, panels.n / panels.d).tau_opt
    return stacked(
        at_ratio(swept, [*keys, "tau"], swept.tau),
        curves(fine, errors(limit.rho * fine.mu, limit.beta0, fine.share)),
        at_ratio(fits, keys, None).merge(panels.assign(tau=best)).assign(series="optimum"),
    )


def error_vs_pi(fits: pd.DataFrame, *, pi: Grid, **_: object) -> pd.DataFrame:
    keys = ["n", "d", "mu", "pi", "share"]
    fine = fits[keys[:3]].drop_duplicates().merge(crossed(share=even(pi, 148)), how="cross")
    fine["pi"], limit = fine.share, theory.max_margin(fine.share, fine.mu, fine.n / fine.d)
    return stacked(
        at_ratio(fits, keys, 1).assign(margin="plain"),
        at_ratio(fits, keys, None).assign(margin="rebalanced"),
        curves(fine, errors(limit.rho * fine.mu, limit.beta0, fine.share)).assign(margin="plain"),
        curves(fine, errors(limit.rho * fine.mu, 0, fine.share)).assign(margin="rebalanced"),
    )


def optimal_tau(*, mu: float, delta: float, smallest_pi: float, **_: object) -> pd.DataFrame:
    grid = crossed(pi=np.geomspace(smallest_pi, 0.5, 601))
    limit = theory.max_margin(grid.pi, mu, delta)
    negative = grid.pi[limit.tau_opt < 0]
    pole = np.sqrt(negative.max() * grid.pi[len(negative) % len(grid)]) if len(negative) else None
    values = {"tau_opt": limit.tau_opt, "shift": -limit.beta0}
    return stacked(curves(grid, values | {"reference": (grid.pi * delta) ** -0.5}), pole=pole)


def margin_geometry(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """The rows, and two points on each line."""
    lines, ratios = [], fits.groupby("tau", sort=False)
    for (tau, rows), (w1, w2, beta0) in zip(ratios, fits.attrs["lines"], strict=True):
        levels = {
            f"{c} margin": y * (y * rows.logit[rows.y == y]).min() for y, c in CLASSES.items()
        }
        for name, level in (levels | {"boundary": 0}).items():
            ends = (level - beta0) * np.array([w1, w2]) + [[0, 0], [-w2, w1]]
            line = pd.DataFrame(ends, columns=["x1", "x2"])
            lines.append(line.assign(tau=tau, logit=level, series=name))
    return stacked(fits.assign(series=fits.y.map(CLASSES)).drop(columns=["y", "run"]), *lines)


TABLES: run.Functions = {
    "margin_geometry": margin_geometry,
    "error_vs_tau": error_vs_tau,
    "error_vs_pi": error_vs_pi,
    "optimal_tau": optimal_tau,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
