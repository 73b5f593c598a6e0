"""Maximum likelihood, and polynomial logistic regression on simulated points."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats
from scipy.optimize import LinearConstraint, minimize, minimize_scalar
from scipy.special import expit, log_expit, logsumexp, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from common.simulation import logistic, logistic_path
from common.tables import Grid, crossed, stacked
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_TIGHT = {"method": "Nelder-Mead", "options": {"xatol": 1e-10, "fatol": 1e-15, "maxiter": 5000}}
_AXIS = np.linspace(-1, 1, 61)
_PLANE = crossed(x2=_AXIS, x1=_AXIS)[["x1", "x2"]].to_numpy()
# liblinear penalises its intercept, but on a feature this large by next to nothing.
_LASSO = {"l1_ratio": 1, "solver": "liblinear", "intercept_scaling": 100}
_LASSO |= {"tol": 1e-8, "max_iter": 100_000, "random_state": 0}


def likelihood(
    rng: Generator, *, balls: int, pegs: int, heads: int, tosses: int, customers: int
) -> pd.DataFrame:
    if heads >= tosses:
        raise InputError(f"heads must be fewer than tosses; got {heads} of {tosses}.")
    bins = rng.binomial(pegs, 0.5, balls)
    board = minimize(
        lambda p: -stats.norm.logpdf(bins, p[0], np.exp(p[1])).mean(), [0, 1], **_TIGHT
    ).x
    coin = minimize_scalar(
        lambda p: -stats.binom.logpmf(heads, tosses, p), bounds=(0, 1), options={"xatol": 1e-10}
    ).x

    price = rng.uniform(0, 10, customers)
    bought = rng.uniform(size=customers) < expit(3.5 - 0.7 * price)
    design, sign = np.column_stack([np.ones(customers), price]), 2 * bought - 1
    curve = minimize(lambda w: -log_expit(sign * (design @ w)).mean(), [0, 0], **_TIGHT).x
    # A line is a probability only while it stays between 0 and 1 at every price.
    line = minimize(
        lambda w: -np.log(np.maximum(1 - bought + sign * (design @ w), 1e-300)).mean(),
        [0.5, 0],
        constraints=LinearConstraint([[1, 0], [1, 10]], 0, 1),
        tol=1e-12,
    ).x
    library = _unpenalised(price[:, None], bought)

    optima = {
        "Galton mean": [board[0], bins.mean()],
        "Galton deviation": [np.exp(board[1]), bins.std()],
        "coin bias": [coin, heads / tosses],
        "logistic intercept": [curve[0], library.intercept_[0]],
        "logistic slope": [curve[1], library.coef_[0, 0]],
    }
    sales = pd.DataFrame({"panel": "demand", "x": price, "value": bought.astype(float)})
    counts = pd.DataFrame({"panel": "board", "x": bins})
    return stacked(counts, sales, optima=optima, line=line.tolist())


def multiclass_boundaries(rng: Generator, *, n: int, class_count: int) -> pd.DataFrame:
    codes = np.arange(n) % class_count
    angles = 2 * np.pi * (codes + 0.2) / class_count
    X = 1.7 * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.standard_normal((n, 2))

    def logits(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The lecture's form: the last class is the reference, with logit 0."""
        free = np.column_stack([np.ones(len(rows)), rows]) @ weights.reshape(3, -1)
        return np.column_stack([free, np.zeros(len(rows))])

    def loss(weights: np.ndarray) -> float:
        scores = logits(weights, X)
        return np.mean(logsumexp(scores, axis=1) - scores[np.arange(n), codes])

    weights = minimize(loss, np.zeros(3 * (class_count - 1)), jac="3-point", tol=1e-9).x
    library = _unpenalised(X, codes)
    axis = np.linspace(-4.5, 4.5, 91)
    plane = crossed(x2=axis, x1=axis)
    points = plane[["x1", "x2"]].to_numpy()
    ours, theirs = softmax(logits(weights, points), axis=1), library.predict_proba(points)
    maps = [
        plane.assign(series="map", code=code, value=ours[:, code], library=theirs[:, code])
        for code in range(class_count)
    ]
    return pd.concat(
        [pd.DataFrame(X, columns=["x1", "x2"]).assign(series="rows", code=codes), *maps]
    )


def _converged(model: LogisticRegression, X: Array, y: Array) -> LogisticRegression:
    """Fit, and fail if the optimiser stopped early: no picture may depend on an iteration cap."""
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        return model.fit(X, y)


def _unpenalised(X: np.ndarray, y: np.ndarray) -> LogisticRegression:
    return _converged(LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10), X, y)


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
        lasso = _converged(LogisticRegression(C=1 / (n * strength), **_LASSO), X, y)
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
    return points[:, None].repeat(degree, axis=1).cumprod(axis=1).reshape(len(points), -1)


def _described(points: Array, y: Array, fits: Iterator[tuple]) -> pd.DataFrame:
    """The rows, and each fit's coefficients and scores. Test scores integrate over the plane."""
    parts = [
        pd.DataFrame(points, columns=["x1", "x2"]).assign(series="rows", quantity="y", value=y)
    ]
    truth, scores = _truth(_PLANE), []
    for setting, l2, l1, slope, intercept in fits:
        X, plane = (_powers(rows, len(slope) // 2) for rows in (points, _PLANE))
        margins, logits = y * (X @ slope + intercept), plane @ slope + intercept
        loss = -np.mean(truth * log_expit(logits) + (1 - truth) * log_expit(-logits))
        gradient = l2 * slope - X.T @ (y * expit(-margins)) / len(y)
        excess = np.where(slope, np.abs(gradient + l1 * np.sign(slope)), np.abs(gradient) - l1)
        right = np.where(logits > 0, truth, 1 - truth)
        measured = {
            "training error": np.mean(margins < 0),
            "test error": 1 - right.mean(),
            "validation loss": loss,
            "confidence": expit(np.abs(logits)).mean(),
            "accuracy": right.mean(),
            "squared error of the probability": np.mean((expit(logits) - truth) ** 2),
            "log10 of the largest coefficient": np.log10(max(np.abs(slope).max(), 1e-9)),
            "zeros": np.sum(slope == 0),
            "gradient": max(excess.max(), 0) / (l1 + l2),
        }
        scores += [setting | {"quantity": name, "value": value} for name, value in measured.items()]
        terms = [f"x{term % 2 + 1}^{term // 2 + 1}" for term in range(len(slope))]
        weights = {"quantity": ["intercept", *terms], "value": np.append(intercept, slope)}
        parts.append(pd.DataFrame(setting | weights | {"series": "coefficients"}))
    return pd.concat([*parts, pd.DataFrame(scores).assign(series="scores")])


FITS: run.Functions = {
    "likelihood": likelihood,
    "polynomial_boundaries": polynomial_boundaries,
    "overconfidence": polynomial_boundaries,
    "regularization_path": regularization_path,
    "multiclass_boundaries": multiclass_boundaries,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
