"""Training logits beside their test law: the limit's, or on real data that of the test rows."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from common.distributions import beside_limit, distance, histograms, law
from common.splits import below, distribution_gaps, shares
from common.tables import CLASSES, check, stacked, where
from imblogit import theory
from imblogit.core.arrays import Array
from imblogit.theory.unequal import TwoClassLimit
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# In units of the fit's margin, and clear of the solver's rounding.
_INSIDE = 1 - 1e-6
# In interquartile ranges beyond a quartile. A Gaussian passes it once in 400,000 times.
_FENCE = 3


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
    parts, far_out = [], 0
    for panel, logits in drawn.groupby("panel", sort=False):
        fenced = _fenced(logits)
        far_out = max(far_out, int(np.sum(fenced != logits.logit)))
        said = fits.attrs["forecasts"].get(panel)
        parts.append(_beside_forecast(logits.assign(logit=fenced), panel, said).assign(panel=panel))
    method = "max-margin" if fits.attrs["separable"] else "logistic regression"
    test = where(fits, panel=method, rows="test")
    checks = [shares("test error", where(test, y=1), where(test, y=-1), _wrong)]
    if fits.attrs["separable"]:
        logits = where(fits, panel=method).eval("margin = y * logit / kappa")
        for y, name in CLASSES.items():
            parts.append(_truncation(where(logits, y=y)).assign(**{"class": name}))
        both = [rows.logit for _, rows in drawn.groupby("panel")]
        checks.append(check("agreement", np.corrcoef(*both)[0, 1], 0, 1))
    facts = {"splits": test.split.nunique(), "far_out": far_out}
    test = where(test, split=0)
    errors = _wrong(test).groupby(test.y).mean().rename(CLASSES).to_dict()
    errors["total"] = _wrong(test).mean()
    forecast = fits.attrs["forecasts"].get(method)
    shapes = {
        name: _shape(where(test, y=y).logit, forecast["spreads"][k])
        for k, (y, name) in enumerate(CLASSES.items() if forecast else ())
    }
    facts |= {"errors": errors, "shapes": shapes, "forecast": forecast}
    return stacked(*parts, pd.DataFrame(checks), **facts)


def _fenced(logits: pd.DataFrame) -> pd.Series:
    """A few far logits, as of long texts, would squeeze all the others into one bar."""
    quartiles = logits.groupby(["rows", "y"]).logit.quantile(np.array([0.25, 0.75])).unstack()
    reach = _FENCE * (quartiles[0.75] - quartiles[0.25]).max()
    lowest = min(quartiles[0.25].min(), 0) - reach
    highest = max(quartiles[0.75].max(), 0) + reach
    return logits.logit.clip(lowest, highest) if reach else logits.logit


def _beside_forecast(logits: pd.DataFrame, panel: object, forecast: dict | None) -> pd.DataFrame:
    if forecast is None:
        return histograms(logits, margins=panel == "max-margin")
    fields: dict[str, Any] = {name: np.array(value, float) for name, value in forecast.items()}
    limit, checks = TwoClassLimit(**fields), []
    for k, y in enumerate(CLASSES):
        training, test = (where(logits, y=y, rows=kind) for kind in ("training", "test"))
        # The fit's own rows move its error as much as the test rows' sampling does.
        rows = 1 / (1 / len(training) + 1 / len(test))
        pairs = {"forecast error": (_wrong(test).mean(), limit.errors[k])}
        if panel == "max-margin":
            piled = np.mean(y * training.logit / training.kappa < 2 - _INSIDE)
            pairs["forecast share"] = piled, limit.margin_mass[k]
        checks += [
            check(name, found, np.sqrt((said * (1 - said) + 1 / rows) / rows), said)
            for name, (found, said) in pairs.items()
        ]
    return stacked(beside_limit(logits, limit, "test forecast"), pd.DataFrame(checks))


def _shape(logits: pd.Series, spread: float) -> dict[str, float]:
    return {"skewness": round(logits.skew(), 1), "width": round(spread / logits.std(), 1)}


def _wrong(rows: pd.DataFrame) -> pd.Series:
    return rows.y * rows.logit < 0


def _truncation(logits: pd.DataFrame) -> pd.DataFrame:
    training, test = where(logits, rows="training"), where(logits, rows="test")
    inside = shares("inside the margin", test, training, below(_INSIDE))
    truncated = test.assign(margin=test.margin.clip(lower=1))
    gaps = distribution_gaps("truncation", training, truncated, _INSIDE)
    return stacked(pd.DataFrame([inside]), gaps)


TABLES: run.Functions = {
    "gmm_logits": gmm_logits,
    "ifnb_logits": real_logits,
    "pbmc_logits": real_logits,
    "cifar_logits": real_logits,
    "imdb_logits": real_logits,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
