"""What scikit-learn's smooth linear classifiers minimise, in the terms of `solvers.newton`."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg import helmert, solve_triangular
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_class_weight

from imblogit.core.arrays import Array, Matrix, Numbers
from imblogit.core.errors import InputError
from imblogit.core.matrices import dense, without_offset
from imblogit.solvers import losses
from imblogit.solvers.cholesky import in_own_span
from imblogit.solvers.hat_matrix import Design

Smooth: TypeAlias = LogisticRegression | LinearSVC | RidgeClassifier


@dataclass(frozen=True)
class Objective:
    """‖w‖² / 2 + Σ weight·loss. `start` is the model's own slope and intercept."""

    design: Design
    loss: losses.Loss
    weights: Array
    start: tuple[Array, Numbers]
    # Takes the logits to the model's columns of `decision_function`.
    columns: Array
    # Newton's tolerance; a logistic fit's Hessian hardly changes over such a step.
    tolerance: float


def plain(model: Smooth) -> Smooth:
    """For a LogisticRegressionCV, the unfitted LogisticRegression that it chose."""
    if not isinstance(model, LogisticRegressionCV):
        return model
    shared = ["class_weight", "fit_intercept", "intercept_scaling", "max_iter", "solver", "tol"]
    settings = {name: getattr(model, name) for name in [*shared, "random_state"]}
    return LogisticRegression(C=np.ravel(model.C_)[0], **settings)


def objectives(model: Smooth, X: Matrix, codes: Array, sample_weight: Array) -> list[Objective]:
    """One for each class that is fitted against the rest, or else one in all."""
    check_supported(model)
    count = len(model.classes_)
    ridge = isinstance(model, RidgeClassifier)
    by_class = compute_class_weight(
        model.class_weight,
        classes=model.classes_,
        y=model.classes_[codes],
        sample_weight=None if ridge else sample_weight,
    )
    slopes = dense(model.coef_).reshape(-1, X.shape[1])
    intercepts = np.zeros(len(slopes)) + model.intercept_
    free = model.fit_intercept
    if free and (isinstance(model, LinearSVC) or model.solver == "liblinear"):
        # liblinear penalises the intercept, as one more feature.
        constant = np.full((len(codes), 1), float(model.intercept_scaling))
        X = sparse.hstack([X, constant], "csr") if sparse.issparse(X) else np.hstack([X, constant])
        slopes = np.column_stack([slopes, intercepts / model.intercept_scaling])
        free = False
        intercepts = np.zeros(len(slopes))
    elif free:
        X, offset = without_offset(X)
        intercepts = intercepts + slopes @ offset

    C = np.broadcast_to(0.5 / np.asarray(model.alpha) if ridge else plain(model).C, len(slopes))
    weights = sample_weight * by_class[codes]
    if isinstance(model, LogisticRegression) and count > 2:
        basis = helmert(count)
        slopes = slopes.T @ basis.T
        design = Design(X, intercept=free)
        if X.shape[1] > len(codes):
            design = Design(in_own_span(X, np.zeros(X.shape[1])), intercept=free)
            slopes = solve_triangular(design.X, X @ slopes, lower=True)
        design.X = dense(design.X)
        start = (slopes, basis @ intercepts)
        return [Objective(design, losses.softmax_loss(codes), C[0] * weights, start, basis, 0.1)]

    design = Design(X, intercept=free)
    tasks = []
    fitted_classes = [1] if count == 2 else range(count)
    for column, code in enumerate(fitted_classes):
        y = np.where(codes == code, 1.0, -1.0)
        if isinstance(model, LogisticRegression):
            loss = losses.logistic_loss(y)
            tolerance = 0.1
        else:
            loss = losses.squared_loss(y) if ridge else losses.squared_hinge_loss(y)
            tolerance = 1e-8
        if isinstance(model, LinearSVC) and count > 2:
            # liblinear gives "the rest" no class weights.
            weights = sample_weight * np.where(y > 0, by_class[code], 1)
        start = (slopes[column], intercepts[column])
        columns = np.eye(len(slopes))[[column]]
        tasks.append(Objective(design, loss, C[column] * weights, start, columns, tolerance))
    return tasks


def check_supported(model: Smooth) -> None:
    if isinstance(model, RidgeClassifier):
        sound = not model.positive and np.min(model.alpha) > 0
        needs = "a positive alpha and positive=False"
    elif isinstance(model, LinearSVC):
        sound = (model.penalty, model.loss, model.multi_class) == ("l2", "squared_hinge", "ovr")
        needs = 'an L2 penalty, loss="squared_hinge" and multi_class="ovr"'
    else:
        searched = isinstance(model, LogisticRegressionCV)
        lasso = np.any(model.l1_ratio_ if searched else model.l1_ratio)
        sound = not lasso and getattr(model, "penalty", "l2") not in ("l1", None)
        sound = sound and plain(model).C < np.inf and (not searched or model.refit)
        needs = "an L2 penalty and a finite C"
        if searched:
            needs += ", with refit=True"
    if not sound:
        raise InputError(f"This needs a {type(model).__name__} with {needs}.")
