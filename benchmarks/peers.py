"""The usual remedies for a rare class, each set up to do its best."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from imblogit.core.arrays import Array


def balanced_error(y: Array, predicted: Array) -> float:
    return float(np.mean(np.bincount(y, predicted != y) / np.bincount(y)))


def prepared(X: Array, X_test: Array) -> tuple[Array, Array]:
    """Centred, with a typical length of 10, which suits the default penalty.

    Wide rows are given in a basis of their span: the fits are the same, and much faster.
    """
    X, X_test = (rows - X.mean(axis=0) for rows in (X, X_test))
    scale = 10 / np.median(np.linalg.norm(X, axis=1))
    basis = np.linalg.qr(X.T)[0] if X.shape[1] > len(X) else np.eye(X.shape[1])
    return scale * X @ basis, scale * X_test @ basis


def predictions(X: Array, y: Array, X_test: Array) -> Iterator[tuple[str, Array]]:
    """Each peer's classes for the test rows, and last the calibrated one's probabilities."""
    yield "shrinkage LDA", shrinkage_lda(X, y, X_test)
    X, X_test = prepared(X, X_test)
    plain = LogisticRegression(max_iter=1000)
    # The same as scikit-learn's balanced accuracy, without its slow checks.
    scoring = make_scorer(balanced_error, greater_is_better=False)
    search = LogisticRegressionCV(
        scoring="neg_log_loss", max_iter=1000, use_legacy_attributes=False
    )
    C = search.fit(X, y).C_
    # Thresholds are tried on an even grid, which in probability skips most of a wide margin.
    on_logits = partial(
        TunedThresholdClassifierCV, scoring=scoring, response_method="decision_function"
    )
    models = {
        "tuned threshold": TunedThresholdClassifierCV(plain, scoring=scoring),
        "tuned logit threshold": on_logits(plain),
        "class weights": LogisticRegression(class_weight="balanced", max_iter=1000),
        "SMOTE": make_pipeline(SMOTE(random_state=0), plain),
        "undersampling": make_pipeline(RandomUnderSampler(random_state=0), plain),
        "weights and tuned C": LogisticRegressionCV(
            class_weight="balanced", scoring=scoring, max_iter=1000, use_legacy_attributes=False
        ),
        "tuned C and threshold": on_logits(LogisticRegression(C=C, max_iter=1000)),
    }
    for name, model in models.items():
        yield name, model.fit(X, y).predict(X_test)
    yield "calibrated", CalibratedClassifierCV(plain).fit(X, y).predict_proba(X_test)[:, 1]


def shrinkage_lda(X: Array, y: Array, X_test: Array) -> Array:
    """`LinearDiscriminantAnalysis("lsqr", "auto", priors=[0.5, 0.5])`, by Woodbury's identity.

    scikit-learn's takes minutes on thousands of features; it checks this one on a few.
    """
    diagonal, factors, means = 0, [], []
    for rows in (X[y == 0], X[y == 1]):
        (n, d), mean = rows.shape, rows.mean(axis=0)
        scale = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        gram = (standard := (rows - mean) / scale) @ standard.T
        # Ledoit and Wolf's shrinkage towards the mean variance.
        level, squares = gram.trace() / n / d, np.sum(gram**2) / n**2
        noise = (np.sum(gram.diagonal() ** 2) / n - squares) / n
        shrinkage = min(noise / (squares - d * level**2), 1)
        diagonal = diagonal + shrinkage * level * scale**2 / 2
        factors.append((rows - mean) * np.sqrt((1 - shrinkage) / n / 2))
        means.append(mean)
    F, start = np.vstack(factors), (means[1] - means[0]) / diagonal
    inner = np.eye(len(F)) + F / diagonal @ F.T
    slope = start - np.linalg.solve(inner, F @ start) @ F / diagonal
    predicted = ((X_test - np.mean(means, axis=0)) @ slope > 0).astype(int)
    if X.shape[1] <= 400:
        library = LinearDiscriminantAnalysis("lsqr", "auto", priors=[0.5, 0.5]).fit(X, y)
        assert np.mean(library.predict(X_test) == predicted) > 0.99
    return predicted
