"""Limits under other noise."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from common.distributions import beside_limit, histograms, law, quantiles
from common.simulation import spread_mean
from common.tables import CLASSES, curves, errors, simulation, stacked, where
from covariance.families import class_noises, covariances
from imblogit import theory
from imblogit.core.arrays import Array
from imblogit.theory.covariance import AnisotropicLimit
from imblogit.theory.gaussian import density
from imblogit.theory.unequal import TwoClassLimit
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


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


def unequal_covariances(
    fits: pd.DataFrame, *, n: int, d: int, mu: float, l2: float, **strengths: Any
) -> pd.DataFrame:
    share, keys, parts = np.mean(fits.y > 0), ["panel", "strength", "method"], []
    groups, ratio, angle = fits.groupby(keys), strengths["ratio"], strengths["angle"]
    ratios = np.union1d(np.geomspace(min(ratio), max(ratio), 15).round(9), ratio)
    counts, means = n * np.array([share, 1 - share]), np.outer([1, -1], spread_mean(d, mu))
    for family, strength, *both in class_noises(d, ratios, sorted(angle)):
        for method, penalty in (("max-margin", None), ("logistic", l2)):
            limit = theory.class_covariances(counts, means, both, penalty)
            expected = _with_means(limit.errors[0], limit.errors[1], share)
            setting = dict(zip(keys, (family, strength, method), strict=True))
            parts.append(curves(pd.DataFrame([setting]), expected))
            if (family, strength, method) not in groups.indices:
                continue
            logits = groups.get_group((family, strength, method))
            runs = logits.drop_duplicates("run")
            measured = _with_means(runs.minority, runs.majority, share)
            parts.append(simulation(runs[keys], measured, expected))
            if penalty is None:
                drawn = strength == max(angle if "turns" in family else ratio)
                parts.append(_on_the_margin(logits, limit, drawn).assign(**setting))
    return stacked(*parts)


def _with_means(minority: Any, majority: Any, share: float) -> dict[str, Any]:
    found = {"minority": minority, "majority": majority, "balanced": (minority + majority) / 2}
    return found | {"total": share * minority + (1 - share) * majority}


def _on_the_margin(logits: pd.DataFrame, limit: TwoClassLimit, drawn: bool) -> pd.DataFrame:
    margins = logits.y * logits.logit
    piled = margins < (1 + 1e-6) * margins.groupby(logits.run).transform("min")
    runs = piled.groupby([logits.run, logits.y]).mean().reset_index(name="share")
    masses = limit.margin_mass[(runs.y < 0).to_numpy(int)]
    checks = simulation(runs[["y"]], {"share": runs.share}, {"share": masses}).assign(
        series="check"
    )
    return stacked(checks, beside_limit(logits, limit, "test law", 30)) if drawn else checks


TABLES: run.Functions = {
    "anisotropic": anisotropic,
    "non_gaussian": non_gaussian,
    "unequal_covariances": unequal_covariances,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
