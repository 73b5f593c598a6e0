"""The limits across δ = n / d, and how fast samples approach them."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtri

from common.tables import CLASSES, Grid, crossed, curves, errors, even, simulation, stacked
from imblogit import theory
from imblogit.core.arrays import Array
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def dimension_effects(
    fits: pd.DataFrame, *, pi: float, mu: float, l2: float, **_: object
) -> pd.DataFrame:
    def limits(share: Array | float, delta: Array) -> dict[str, Array]:
        limit = theory.logistic(share, mu, delta, l2)
        # The prox is positive exactly where the test margin is above −γ / 2.
        signal = limit.norm * limit.rho * mu + limit.gamma / 2
        training = errors(signal, limit.beta0, share, limit.norm)["balanced"]
        gap = limit.err_balanced - training
        return {"rho": limit.rho, "training": training, "test": limit.err_balanced, "gap": gap}

    test = errors(fits.rho * mu, fits["shift"], fits.share)["balanced"]
    measured = dict(fits[["rho", "training"]].items()) | {"test": test, "gap": test - fits.training}
    settings, which = np.unique(fits[["share", "delta"]], axis=0, return_inverse=True)
    expected = {name: values[which] for name, values in limits(*settings.T).items()}
    fine = crossed(delta=np.geomspace(fits.delta.min(), 4 * fits.delta.max(), 80), share=pi)
    return stacked(
        simulation(fits[["delta", "share"]], measured, expected),
        curves(fine, limits(pi, fine.delta)),
        threshold=float(theory.separability_threshold(pi, mu)),
    )


def separability(fits: pd.DataFrame, *, pi: list[float], mu: Grid, **_: object) -> pd.DataFrame:
    fine = crossed(pi=pi, mu=even(mu, 61))
    threshold = theory.separability_threshold(fine.pi, fine.mu)
    cells = fits.merge(crossed(delta=np.geomspace(1.2, 30, 48)), how="cross")
    shares = simulation(cells[["pi", "mu", "delta"]], {"separable": cells.delta < cells.critical})
    # A sample that was still separable at the largest size tried has no critical δ to average.
    seen = fits[np.isfinite(fits.groupby(["pi", "mu"]).critical.transform("max"))]
    name, expected = "log threshold", np.log(theory.separability_threshold(seen.pi, seen.mu))
    means = simulation(seen[["pi", "mu"]], {name: np.log(seen.critical)}, {name: expected})
    return stacked(shares.assign(series="map"), means, curves(fine, {"threshold": threshold}))


def convergence(fits: pd.DataFrame, *, mu: float, **_: object) -> pd.DataFrame:
    found = []
    for (n, d), runs in fits.groupby(["n", "d"]):
        limit = theory.max_margin(np.mean(runs.y > 0), mu, n / d)
        for number, rows in runs.groupby("run"):
            squares = 0.0
            for y in CLASSES:
                # In one dimension the best coupling matches quantiles; eight to a row resolve it.
                logits = np.repeat(np.sort(rows.logit[rows.y == y]), 8)
                test = limit.test_mean(y) + ndtri((np.arange(len(logits)) + 0.5) / len(logits))
                squares += np.sum((logits - limit.training_logit(test, y)) ** 2) / (8 * n)
            gaps = {p: abs(rows[p].iloc[0] - getattr(limit, p)) for p in ("rho", "beta0", "kappa")}
            found.append({"run": number, "n": n, "W2": np.sqrt(squares)} | gaps)
    gaps = pd.DataFrame(found).set_index(["run", "n"])
    log_n = np.log(gaps.index.unique("n").to_numpy(float))
    # One parameter's error is often near 0 by chance, which makes its logarithm noisy.
    sizes = {"W2": gaps.W2, "parameters": gaps.eval("sqrt(rho**2 + beta0**2 + kappa**2)")}
    exponents = {k: np.polyfit(log_n, np.log(v.unstack("run")), 1)[0] for k, v in sizes.items()}
    rates = simulation(pd.DataFrame(index=gaps.index.unique("run")), exponents)
    means = simulation(gaps.reset_index()[["n"]], dict(gaps.items()))
    return stacked(means, rates.assign(series="check"))


TABLES: run.Functions = {
    "dimension_effects": dimension_effects,
    "separability": separability,
    "convergence": convergence,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
