"""What can be learnt, and repaired, from the training rows alone."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from numpy.random import Generator
from scipy.special import expit
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.svm import SVC

from common.dataset import Dataset
from common.simulation import mixture_dataset
from common.tables import logit_rows, stacked
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.estimators.leave_one_out import loo_logits as left_out_logits
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.rebalanced.classifier import RebalancedClassifier
from imblogit.rebalanced.training_set import MINIMUM_ROWS
from imblogit.solvers.hat_matrix import Design
from imblogit.solvers.newton import minimise
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def loo_logits(
    rng: Generator, cells: Dataset, *, n: int, d: int, pi: float, mu: float, splits: int
) -> pd.DataFrame:
    parts = []
    for panel, data in (("mixture", mixture_dataset(rng, n, d, pi, mu)), ("PBMC", cells)):
        for number, split in enumerate(data.splits(rng, splits, data.counts())):
            training, test = split["training"], split["test"]
            X, y = data.X[training], data.codes[training]
            model = MaxMarginClassifier().fit(X, y)
            logits = model.decision_function(data.X)
            parts += [
                logit_rows(values, data.codes[rows], kind, panel=panel, row=rows, split=number)
                for kind, rows, values in (
                    ("training", training, logits[training]),
                    ("left-out", training, left_out_logits(model, X, y)),
                    ("test", test, logits[test]),
                )
            ]
    return stacked(*parts, cells=cells.facts())


def remedies(
    rng: Generator, cells: Dataset, *, n: int, d: int, pi: float, mu: float, l2: float
) -> pd.DataFrame:
    found = []
    for panel, data in (
        ("mixture", mixture_dataset(rng, n, d, pi, mu)),
        ("PBMC", cells.halved(rng)),
    ):
        (X, y), (X_test, y_test) = data.train(), data.test()
        plain = MaxMarginClassifier().fit(X, y).decision_function(X_test)
        for remedy, logits, confidence in _remedies(rng, X, y, X_test, l2):
            scores = {
                "balanced": _balanced_error(y_test, logits > 0),
                "total": np.mean((logits > 0) != y_test),
                "brier": np.mean((confidence - y_test) ** 2),
                "change": np.abs(logits - plain).max(),
            }
            found.append({"panel": panel, "remedy": remedy} | scores)
    return stacked(pd.DataFrame(found), cells=cells.facts())


def _remedies(
    rng: Generator, X: Array, y: Array, X_test: Array, l2: float
) -> Iterator[tuple[str, Array, Array]]:
    """Each remedy's test logits and its confidence in the minority."""
    seed, odds = int(rng.integers(2**31)), np.mean(y == 0) / np.mean(y == 1)
    if (rare := int(y.sum())) < MINIMUM_ROWS:
        raise InputError(f"The remedies need {MINIMUM_ROWS} minority rows, and n·pi is {rare}")
    samplers = {
        "oversampling": RandomOverSampler(random_state=seed),
        "SMOTE": SMOTE(random_state=seed, k_neighbors=min(5, rare - 1)),
        "undersampling": RandomUnderSampler(random_state=seed),
    }
    logits = {"nothing": MaxMarginClassifier().fit(X, y).decision_function(X_test)}
    # Weights act on a soft margin's C, which is here too large to bind.
    weighted = SVC(kernel="linear", C=1e4, tol=1e-8, class_weight="balanced").fit(X, y)
    slope, intercept = weighted.coef_[0], weighted.intercept_[0]
    logits["class weights"] = (X_test @ slope + intercept) / np.linalg.norm(slope)
    for name, sampler in samplers.items():
        resampled = sampler.fit_resample(X, y)
        logits[name] = MaxMarginClassifier().fit(*resampled).decision_function(X_test)
    slope, intercept = _mixup(rng, X, y, l2)
    logits["mixup"] = X_test @ slope + intercept
    logits["LDAM margin"] = MaxMarginClassifier(tau=odds**0.25).fit(X, y).decision_function(X_test)
    # scikit-learn's own balanced accuracy spends far longer on checks than the fits take.
    scoring = make_scorer(_balanced_error, greater_is_better=False)
    tuned = TunedThresholdClassifierCV(MaxMarginClassifier(), scoring=scoring, cv=min(5, rare))
    tuned.fit(X, y)
    logits["tuned threshold"] = logits["nothing"] - tuned.best_threshold_
    for name, values in logits.items():
        yield name, values, expit(values)
    ours = RebalancedClassifier().fit(X, y)
    yield "RebalancedClassifier", ours.decision_function(X_test), ours.predict_proba(X_test)[:, 1]


def _balanced_error(y: Array, predicted: Array) -> float:
    return float(np.mean(np.bincount(y, predicted != y) / np.bincount(y)))


def _mixup(rng: Generator, X: Array, y: Array, l2: float) -> tuple[Array, float]:
    """Logistic regression on blends of two rows, each counted for both labels in proportion."""
    first, second = rng.integers(len(y), size=(2, 3 * len(y)))
    blend = rng.uniform(size=len(first))
    basis, coordinates = np.linalg.qr(X.T)
    rows = blend[:, None] * coordinates.T[first] + (1 - blend[:, None]) * coordinates.T[second]
    target = blend * y[first] + (1 - blend) * y[second]

    def loss(logits: Array) -> tuple[Array, Array, Array]:
        p = expit(logits)
        return np.logaddexp(0, logits) - target * logits, target - p, p * expit(-logits)

    weights = np.full(len(rows), 1 / len(rows))
    fit = minimise(Design(rows, costly=0), loss, weights, l2=l2, tolerance=1e-6)
    slope, intercept = fit.slope, fit.intercept
    return basis @ slope, intercept


FITS: run.Functions = {
    "loo_logits": loo_logits,
    "remedies": remedies,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
