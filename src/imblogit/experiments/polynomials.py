"""Logistic regression on powers of two coordinates. The lecture's own points are not published."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression

from imblogit.arrays import Array
from imblogit.experiments.fitting import converged
from imblogit.grids import Grid, crossed
from imblogit.solvers.newton import logistic, logistic_path

_AXIS = np.linspace(-1, 1, 61)
_PLANE = crossed(x2=_AXIS, x1=_AXIS)[["x1", "x2"]].to_numpy()
# liblinear penalises its intercept, but on a feature this large by next to nothing.
_INTERCEPT_FEATURE = 100


def overconfidence(rng: Generator, *, n: int, degree: list[int], l2: float) -> pd.DataFrame:
    return polynomial_boundaries(rng, n=n, degree=degree, l2=l2)


def polynomial_boundaries(rng: Generator, *, n: int, degree: list[int], l2: float) -> pd.DataFrame:
    points, y = _draw(rng, n)
    fits = [(power, logistic(_powers(points, power), y, l2)) for power in degree]
    return _described(points, y, (({"degree": p}, l2, 0, *fit) for p, fit in fits))


def regularization_path(rng: Generator, *, n: int, degree: int, penalty: Grid) -> pd.DataFrame:
    points, y = _draw(rng, n)
    X = _powers(points, degree)
    strengths = np.geomspace(penalty["last"], penalty["first"], penalty["count"])
    fits: list[tuple] = []
    for strength, fit in zip(strengths, logistic_path(X, y, strengths), strict=True):
        fits.append(({"norm": "L2", "penalty": strength}, strength, 0, *fit))
        lasso = LogisticRegression(
            l1_ratio=1,
            C=1 / (n * strength),
            solver="liblinear",
            intercept_scaling=_INTERCEPT_FEATURE,
            tol=1e-8,
            max_iter=100_000,
            random_state=0,
        )
        converged(lasso, X, y)
        setting = {"norm": "L1", "penalty": strength}
        fits.append((setting, 0, strength, lasso.coef_[0], lasso.intercept_[0]))
    return _described(points, y, iter(fits))


def _truth(points: Array) -> Array:
    """P(y = +1): a parabola, blurred so that the classes overlap."""
    return expit(4 * (0.45 + 0.4 * points[:, 0] - 1.5 * points[:, 0] ** 2 - points[:, 1]))


def _draw(rng: Generator, n: int) -> tuple[Array, Array]:
    points = rng.uniform(-1, 1, (n, 2))
    return points, np.where(rng.uniform(size=n) < _truth(points), 1, -1)


def _powers(points: Array, degree: int) -> Array:
    """x₁, x₂, x₁², x₂², and so on."""
    return (points[:, None] ** np.arange(1, degree + 1)[:, None]).reshape(len(points), -1)


def _described(points: Array, y: Array, fits: Iterator[tuple]) -> pd.DataFrame:
    """The rows, and each fit's coefficients and scores. Test scores integrate over the plane."""
    parts = [pd.DataFrame(points, columns=["x1", "x2"]).assign(part="rows", y=y)]
    truth, scores = _truth(_PLANE), []
    for setting, l2, l1, slope, intercept in fits:
        X = _powers(points, len(slope) // 2)
        margins, logits = (
            y * (X @ slope + intercept),
            _powers(_PLANE, len(slope) // 2) @ slope + intercept,
        )
        gradient = l2 * slope - X.T @ (y * expit(-margins)) / len(y)
        excess = np.where(slope, np.abs(gradient + l1 * np.sign(slope)), np.abs(gradient) - l1)
        right = np.where(logits > 0, truth, 1 - truth)
        measured = {
            "training error": np.mean(margins < 0),
            "test error": 1 - right.mean(),
            "validation loss": -np.mean(
                truth * log_expit(logits) + (1 - truth) * log_expit(-logits)
            ),
            "confidence": expit(np.abs(logits)).mean(),
            "accuracy": right.mean(),
            "squared error of the probability": np.mean((expit(logits) - truth) ** 2),
            "log10 of the largest coefficient": np.log10(max(np.abs(slope).max(), 1e-9)),
            "zeros": np.sum(slope == 0),
            "gradient": max(excess.max(), 0) / (l1 + l2),
        }
        scores += [setting | {"quantity": name, "value": value} for name, value in measured.items()]
        weights = {"term": np.arange(len(slope) + 1), "value": np.append(intercept, slope)}
        parts.append(pd.DataFrame(setting | weights | {"part": "coefficients"}))
    return pd.concat([*parts, pd.DataFrame(scores).assign(part="scores")])
