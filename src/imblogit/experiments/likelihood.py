"""Maximum likelihood found numerically, beside the answers that are known another way."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import stats
from scipy.optimize import LinearConstraint, minimize, minimize_scalar
from scipy.special import expit, log_expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from imblogit.experiments.fitting import converged
from imblogit.experiments.rows import with_facts
from imblogit.grids import crossed

_TIGHT = {"method": "Nelder-Mead", "options": {"xatol": 1e-10, "fatol": 1e-15, "maxiter": 5000}}


def likelihood(
    rng: Generator, *, balls: int, pegs: int, heads: int, tosses: int, customers: int
) -> pd.DataFrame:
    if heads >= tosses:
        raise ValueError(f"heads must be fewer than tosses; got {heads} of {tosses}.")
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
    data = pd.concat(
        [
            pd.DataFrame({"panel": "board", "x": bins}),
            pd.DataFrame({"panel": "demand", "x": price, "value": bought.astype(float)}),
        ]
    )
    return with_facts(data, {"optima": optima, "line": line.tolist()})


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
        plane.assign(part="map", code=code, value=ours[:, code], library=theirs[:, code])
        for code in range(class_count)
    ]
    return pd.concat([pd.DataFrame(X, columns=["x1", "x2"]).assign(part="rows", code=codes), *maps])


def _unpenalised(X: np.ndarray, y: np.ndarray) -> LogisticRegression:
    return converged(LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10), X, y)
