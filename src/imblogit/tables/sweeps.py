"""Errors across the margin ratio and the imbalance."""

import numpy as np
import pandas as pd

from imblogit import theory
from imblogit.grids import Grid, crossed, even
from imblogit.solvers.margin_problem import rebalance
from imblogit.tables.layout import curves, errors, simulation, stacked


def at_ratio(fits: pd.DataFrame, keys: list[str], tau: pd.Series | float | None) -> pd.DataFrame:
    """Fits at a margin ratio beside the limit at their own minority share; None is its τ_opt."""
    plain = theory.max_margin(fits.share, fits.mu, fits.n / fits.d)
    ratio = plain.tau_opt if tau is None else np.asarray(tau)
    found = []
    for fit in (fits, plain):
        kappa, beta0 = rebalance(fit.kappa, fit.beta0, ratio)
        parameters = {"rho": fit.rho, "beta0": beta0, "kappa": kappa}
        found.append(errors(fit.rho * fits.mu, beta0, fits.share) | parameters)
    return simulation(fits[keys], *found)


def error_vs_tau(fits: pd.DataFrame, *, tau: Grid) -> pd.DataFrame:
    keys = ["n", "d", "pi", "share", "mu"]
    swept = fits.merge(crossed(tau=even(tau)), how="cross")
    panels = fits[keys].drop_duplicates()
    fine = panels.merge(crossed(tau=even(tau, 101)), how="cross")
    limit = theory.max_margin(fine.share, fine.mu, fine.n / fine.d, fine.tau)
    best = panels.assign(
        tau=theory.max_margin(panels.share, panels.mu, panels.n / panels.d).tau_opt
    )
    return stacked(
        at_ratio(swept, [*keys, "tau"], swept.tau),
        curves(fine, errors(limit.rho * fine.mu, limit.beta0, fine.share)),
        at_ratio(fits, keys, None).merge(best).assign(part="optimum"),
    )


def error_vs_pi(fits: pd.DataFrame, *, pi: Grid) -> pd.DataFrame:
    keys = ["n", "d", "mu", "pi", "share"]
    fine = fits[keys[:3]].drop_duplicates().merge(crossed(share=even(pi, 148)), how="cross")
    limit = theory.max_margin(fine.share, fine.mu, fine.n / fine.d)
    return stacked(
        at_ratio(fits, keys, 1).assign(margin="plain"),
        at_ratio(fits, keys, None).assign(margin="rebalanced"),
        curves(fine, errors(limit.rho * fine.mu, limit.beta0, fine.share)).assign(margin="plain"),
        curves(fine, errors(limit.rho * fine.mu, 0, fine.share)).assign(margin="rebalanced"),
    )


def optimal_tau(*, mu: float, delta: float, smallest_pi: float) -> pd.DataFrame:
    grid = crossed(pi=np.geomspace(smallest_pi, 0.5, 601))
    limit = theory.max_margin(grid.pi, mu, delta)
    negative = grid.pi[limit.tau_opt < 0]
    pole = np.sqrt(negative.max() * grid.pi[len(negative) % len(grid)]) if len(negative) else None
    values = {
        "tau_opt": limit.tau_opt,
        "shift": -limit.beta0,
        "reference": (grid.pi * delta) ** -0.5,
    }
    return stacked(curves(grid, values), pole=pole)
