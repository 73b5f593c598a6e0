"""Limits under other noise."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from common import steps
from common.distributions import histograms, law, quantiles
from common.tables import CLASSES, curves, errors, simulation, stacked, where
from covariance.families import covariances
from imblogit import theory
from imblogit.core.arrays import Array
from imblogit.theory.covariance import AnisotropicLimit
from imblogit.theory.gaussian import density


def anisotropic(
    fits: pd.DataFrame, *, n: int, d: int, mu: float, l2: float, **strengths: Any
) -> pd.DataFrame:
    share, keys, parts = np.mean(fits.y > 0), ["panel", "strength", "method"], []
    groups, spike, exponent = fits.groupby(keys), strengths["spike"], strengths["exponent"]
    spikes = np.union1d(np.geomspace(min(spike), max(spike), 15), spike).tolist()
    exponents = np.union1d(np.linspace(min(exponent), max(exponent), 15), exponent).tolist()
    for family, strength, mean, eigenvalues in covariances(d, mu, spikes, exponents):
        for method, penalty in (("max-margin", None), ("logistic", l2)):
            limit = theory.anisotropic(share, mean, eigenvalues, n, l2=penalty)
            expected = errors(limit.signal, limit.beta0, share, limit.spread)
            setting = dict(zip(keys, (family, strength, method), strict=True))
            parts.append(curves(pd.DataFrame([setting]), expected))
            if (family, strength, method) not in groups.indices:
                continue
            logits = groups.get_group((family, strength, method))
            runs = logits.drop_duplicates("run")
            measured = errors(runs.signal, runs.beta0, share, runs.spread)
            parts.append(simulation(runs[keys], measured, expected))
            if penalty is None and strength == max(exponent if family == "power law" else spike):
                parts.append(_truncated(logits, limit).assign(**setting))
    return stacked(*parts)


def _truncated(logits: pd.DataFrame, limit: AnisotropicLimit) -> pd.DataFrame:
    def test_density(x: Array, y: int) -> Array:
        return density((x - y * limit.signal - limit.beta0) / limit.spread) / limit.spread

    def training(level: float, y: int) -> float:
        return y * max(limit.signal + y * (limit.beta0 + limit.spread * ndtri(level)), limit.kappa)

    return stacked(
        histograms(logits, margins=True, bins=30),
        law("test law", test_density, logits.logit),
        quantiles(logits, training).assign(spread=limit.spread),
    )


def non_gaussian(fits: pd.DataFrame, *, n: int, d: int, mu: float, **_: object) -> pd.DataFrame:
    share = np.mean(fits.y[fits.rows == "training"] > 0)
    limit = theory.max_margin(share, mu, n / d)
    test = where(fits, rows="test").eval("wrong = y * logit < 0")
    runs = test.pivot_table("wrong", ["layout", "noise", "run"], "y", sort=False)
    runs = runs.rename(columns=CLASSES).assign(balanced=runs.mean(axis=1))
    runs["total"] = share * runs.minority + (1 - share) * runs.majority
    expected = errors(limit.rho * mu, limit.beta0, share)
    panels = [
        stacked(
            histograms(logits, margins=True, bins=36),
            law("test law", limit.test_density, test.logit),
        ).assign(layout=layout, noise=noise)
        for (layout, noise), logits in fits.groupby(["layout", "noise"], sort=False)
    ]
    settings = runs.index.to_frame(index=False)[["layout", "noise"]]
    return stacked(simulation(settings, dict(runs.items()), expected), *panels)


if __name__ == "__main__":
    steps.theory(globals())
