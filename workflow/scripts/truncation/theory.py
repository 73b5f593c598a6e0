"""Training logits beside their test law: the limit's, or on real data that of the test rows."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from common import steps
from common.distributions import distance, histograms, law
from common.splits import below, distribution_gaps, shares
from common.tables import CLASSES, check, stacked, where
from imblogit import theory
from imblogit.core.arrays import Array

# In units of the fit's margin, and clear of the solver's rounding.
_INSIDE = 1 - 1e-6


def gmm_logits(fits: pd.DataFrame, *, mu: float, **_: object) -> pd.DataFrame:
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
    bars["limit"] = bars["class"].map(masses).where(bars.series == "margin")
    test_law = law("test law", limit.test_density, fits.logit)
    return stacked(bars, test_law, pd.DataFrame(checks), limit=limits)


def _truncated_law(centre: float, kappa: float, margins: Array) -> Array:
    return ndtr(margins - centre) * (margins > kappa)


def real_logits(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """The first split is drawn, and all of them are checked."""
    drawn = where(fits, split=0)
    parts = [
        histograms(logits, margins=panel == "max-margin").assign(panel=panel)
        for panel, logits in drawn.groupby("panel", sort=False)
    ]
    method = "max-margin" if fits.attrs["separable"] else "logistic regression"
    test = where(fits, panel=method, rows="test")
    checks = [shares("test error", where(test, y=1), where(test, y=-1), _wrong)]
    if fits.attrs["separable"]:
        logits = where(fits, panel=method).eval("margin = y * logit / kappa")
        for y, name in CLASSES.items():
            parts.append(_truncation(where(logits, y=y)).assign(**{"class": name}))
        both = [rows.logit for _, rows in drawn.groupby("panel")]
        checks.append(check("agreement", np.corrcoef(*both)[0, 1], 0, 1))
    test = where(test, split=0)
    errors = _wrong(test).groupby(test.y).mean().rename(CLASSES).to_dict()
    return stacked(*parts, pd.DataFrame(checks), errors=errors | {"total": _wrong(test).mean()})


def _wrong(rows: pd.DataFrame) -> pd.Series:
    return rows.y * rows.logit < 0


def _truncation(logits: pd.DataFrame) -> pd.DataFrame:
    training, test = where(logits, rows="training"), where(logits, rows="test")
    inside = shares("inside the margin", test, training, below(_INSIDE))
    truncated = test.assign(margin=test.margin.clip(lower=1))
    gaps = distribution_gaps("truncation", training, truncated, _INSIDE)
    return stacked(pd.DataFrame([inside]), gaps)


ifnb_logits = pbmc_logits = cifar_logits = imdb_logits = real_logits


if __name__ == "__main__":
    steps.theory(globals())
