"""Three classes: training rows, and Gaussian contours of test rows or their limit."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats.qmc import MultivariateNormalQMC

from common.splits import shares
from common.tables import check, stacked, where
from imblogit import theory
from imblogit.core.arrays import Array
from imblogit.theory.many_equations import margin_matrix
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_LEADS = ["lead1", "lead2"]
_MOST_POINTS = 2500
# The logistic loss rounds the corner off over a few units; beyond these it moves nothing.
_DEEP = 8


def multiclass_cifar(fits: pd.DataFrame, **_: object) -> pd.DataFrame:
    """The first split is drawn, and all of them are checked."""
    parts, checks = [], []
    for code, rows in fits.assign(depth=fits[_LEADS].min(axis=1) - fits.corner).groupby("code"):
        training, test = where(rows, rows="training"), where(rows, rows="test")
        checks.append(shares("outside the corner", test, training, lambda r: r.depth < 0))
        checks.append(shares("deep in the corner", training, test, lambda r: r.depth > _DEEP))
        training, test = (where(kind, split=0)[_LEADS] for kind in (training, test))
        drawn = training[:_MOST_POINTS].assign(series="training")
        drawn = stacked(drawn, _contours("test", test.mean().to_numpy(), test.cov().to_numpy()))
        parts.append(drawn.assign(**{"class": fits.attrs["classes"][code]}))
    return stacked(*parts, pd.DataFrame(checks))


def multiclass_gmm(fits: pd.DataFrame, *, d: int, C: float, **_: object) -> pd.DataFrame:
    facts, parts, checks = fits.attrs, [multiclass_cifar(fits)], []
    limit = theory.multiclass(facts["counts"], facts["means"], facts["n"] / d, 1 / C / facts["n"])
    edge = fits.corner.iloc[0] + _DEEP / 2
    for code, name in enumerate(facts["classes"]):
        A, rows = margin_matrix(np.eye(3), code), where(fits, code=code)
        mean, covariance = limit.test_means[code], limit.test_covariance
        contours = _contours("limit", A @ mean, A @ covariance @ A.T)
        parts.append(contours.assign(**{"class": name}))
        draws = MultivariateNormalQMC(mean, covariance, rng=0).random(2**14)
        expected = np.mean(limit.training_logits(draws, code) @ A.T < edge, axis=0)
        training, test = (where(rows, rows=kind)[_LEADS] for kind in ("training", "test"))
        pairs = [("error", np.mean(test.min(axis=1) < 0), limit.errors[code])]
        pairs += zip(["on an edge"] * 2, (training < edge).mean(), expected, strict=True)
        # A share varies with the rows that are counted, and about as much again with the fit.
        checks += [check(q, v, np.sqrt(2 * p * (1 - p) / len(test)), p) for q, v, p in pairs]
    return stacked(*parts, pd.DataFrame(checks), limit_errors=limit.errors.tolist())


def _contours(kind: str, mean: Array, covariance: Array) -> pd.DataFrame:
    turn = np.linspace(0, 2 * np.pi, 91)
    circle = np.column_stack([np.cos(turn), np.sin(turn)]) @ np.linalg.cholesky(covariance).T
    return pd.concat(
        pd.DataFrame(mean + np.sqrt(-2 * np.log(1 - mass)) * circle, columns=_LEADS).assign(
            series=f"{mass:.0%} {kind} contour"
        )
        for mass in (0.5, 0.9, 0.99)
    )


TABLES: run.Functions = {
    "multiclass_gmm": multiclass_gmm,
    "multiclass_cifar": multiclass_cifar,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
