"""Max-margin fits at τ = 1, moved to another margin ratio."""

import numpy as np
import pandas as pd

from common.tables import errors, simulation
from imblogit import theory
from imblogit.solvers.max_margin.problem import rebalance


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
