"""One large fit to the mixture, beside its limit."""

from functools import partial

import pandas as pd
from scipy.special import ndtr

from imblogit import theory
from imblogit.arrays import Array
from imblogit.tables.distributions import check, distance, histograms, law
from imblogit.tables.layout import CLASSES, stacked


def gmm_logits(fits: pd.DataFrame, *, mu: float) -> pd.DataFrame:
    facts, fit = fits.attrs, fits.attrs["fit"]
    limit = theory.max_margin(facts["pi"], mu, facts["n"] / facts["d"])
    limits = {name: float(getattr(limit, name)) for name in fit}
    checks = [
        check(name, fit[name], facts["fit_se"][name], limits[name], facts["pilot_runs"])
        for name in fit
    ]
    for y, name in CLASSES.items():
        centre = fit["rho"] * mu + y * fit["beta0"]
        margins = y * fits.logit[fits.y == y].to_numpy()
        truncated = distance("truncation", margins, partial(_truncated_law, centre, fit["kappa"]))
        checks.append(truncated | {"class": name})
    bars = histograms(fits, margins=True, bins=48)
    masses = {name: limit.margin_mass(y) for y, name in CLASSES.items()}
    bars["limit"] = bars["class"].map(masses).where(bars.part == "margin")
    return stacked(
        bars, law("test law", limit.test_density, fits.logit), pd.DataFrame(checks), limit=limits
    )


def _truncated_law(centre: float, kappa: float, margins: Array) -> Array:
    return ndtr(margins - centre) * (margins > kappa)
