"""The experiments and the theory against the plain recipes."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.optimize import fsolve
from scipy.stats import norm
from sklearn.svm import SVC

from common.seeds import stream
from common.simulation import labels
from common.tables import even
from data.mixture import gaussian_mixture
from high_imbalance.fit import high_imbalance_tau
from imblogit import theory
from rebalancing.fit import error_vs_pi, error_vs_tau
from timing import cost
from truncation.fit import gmm_logits

FIGURES = yaml.safe_load((Path(__file__).parents[1] / "config/config.yaml").read_text("utf-8"))[
    "figures"
]


def recipe(settings: list[tuple[int, int, float, float]], test_rows: int) -> float:
    """Draw, fit and test each (n, d, π, ‖μ‖) in the usual way; the mean cosine of slope and μ."""
    rng, cosines = np.random.default_rng(0), []
    for n, d, pi, mu in settings:

        def draw(y: np.ndarray, d: int = d, mu: float = mu) -> np.ndarray:
            mean = mu * np.eye(1, d)[0]
            return np.vstack(
                [rng.multivariate_normal(s * mean, np.eye(d), np.sum(y == s)) for s in (1, -1)]
            )

        y, y_test = labels(n, pi), labels(test_rows, pi)
        model = SVC(kernel="linear", C=1, tol=1e-8).fit(draw(y), y)
        # The product with coef_ is far quicker than SVC.predict, which favours the recipe.
        np.mean(y_test * (draw(y_test) @ model.coef_[0] + model.intercept_) < 0)
        cosines.append(model.coef_[0, 0] / np.linalg.norm(model.coef_))
    return float(np.mean(cosines))


def experiments(_: Path) -> pd.DataFrame:
    """One run of each is timed, or three settings of one, and scaled to the config's runs."""
    gmm, by_pi, by_tau, high = (
        FIGURES[f] for f in ("gmm_logits", "error_vs_pi", "error_vs_tau", "high_imbalance_tau")
    )
    size = {"n": 1000, "d": 500}
    d, n, mu = (
        high["d"],
        round(high["d"] ** (1 + high["c"])),
        high["C"] * high["d"] ** (high["b"] / 2),
    )
    keys = {key: high[key] for key in ("b", "c", "d", "C", "scarcity")}
    plans = {
        "gmm_logits": (
            lambda rng: gmm_logits(rng, gaussian_mixture(rng, **gmm), mu=gmm["mu"]).attrs["fit"][
                "rho"
            ],
            [(gmm["n"], gmm["d"], gmm["pi"], gmm["mu"])],
        ),
        "error_vs_pi": (
            lambda rng: error_vs_pi(rng, sizes=[size], mu=by_pi["mu"], pi=by_pi["pi"]).rho.mean(),
            [(1000, 500, pi, mu) for pi in even(by_pi["pi"]) for mu in by_pi["mu"]],
        ),
        "error_vs_tau": (
            lambda rng: error_vs_tau(
                rng, sizes=[size], mu=by_tau["mu"], pi=by_tau["pi"]
            ).rho.mean(),
            [(1000, 500, pi, by_tau["mu"]) for pi in by_tau["pi"]],
        ),
        "high_imbalance_tau": (
            lambda rng: high_imbalance_tau(rng, **keys).rho.mean(),
            [(n, d, d ** -(scarcity + high["c"]), mu) for scarcity in even(high["scarcity"])],
        ),
    }
    rows = {}
    for name, (run, settings) in plans.items():
        timed, runs = (
            settings[::25] if len(settings) > 30 else settings,
            FIGURES[name].get("runs", 1),
        )
        mine = cost(lambda run=run: run(stream("speed")))
        plain = cost(partial(recipe, timed, 10_000 if name == "error_vs_pi" else 100_000))
        assert abs(mine.answer - plain.answer) < 0.05, name
        seconds = {
            "ours, s": mine.seconds * runs,
            "recipe, s": plain.seconds * runs * len(settings) / len(timed),
        }
        rows[name] = seconds | {"MB": mine.megabytes, "MB, recipe": plain.megabytes}
    table = pd.DataFrame(rows).T
    table.loc["all four"] = table[["ours, s", "recipe, s"]].sum()
    return table.assign(ratio=table["recipe, s"] / table["ours, s"])


def by_fsolve(pi: float, mu: float, delta: float) -> float:
    def equations(unknowns: np.ndarray) -> list[float]:
        rho, beta0, kappa = unknowns
        classes = [(pi, kappa - rho * mu - beta0), (1 - pi, kappa - rho * mu + beta0)]
        first = [
            2 * mu * delta * share * (t * norm.cdf(t) + norm.pdf(t)) - rho for share, t in classes
        ]
        second = sum(share * ((t * t + 1) * norm.cdf(t) + t * norm.pdf(t)) for share, t in classes)
        return [*first, delta * second - 1 + rho**2]

    return fsolve(equations, [0.5, 0, 1])[0]


def limits(_: Path) -> pd.DataFrame:
    settings = stream("speed").uniform([0.01, 0.5, 0.1], [0.5, 4, 2], (100_000, 3))
    mine = cost(lambda: theory.max_margin(*settings.T).rho[:300])
    plain = cost(lambda: [by_fsolve(*setting) for setting in settings[:300]])
    assert np.median(np.abs(mine.answer - plain.answer)) < 1e-8
    ratio = plain.seconds / 300 * len(settings) / mine.seconds
    rows = {"max_margin, 100,000 settings": {"ms": 1e3 * mine.seconds, "× fsolve": ratio}}
    for setting in [
        (0.15, 1, 8, 0),
        (0.15, 1, 1.01 * 5.578328, 0),
        (0.1, 1.5, 2, 0.05),
        (0.1, 2.5, 0.5, 1e-10),
    ]:
        found = cost(lambda setting=setting: theory.logistic(*setting).rho)
        rows["logistic({:g}, {:g}, {:.3g}, l2={:g})".format(*setting)] = {"ms": 1e3 * found.seconds}
    return pd.DataFrame(rows).T
