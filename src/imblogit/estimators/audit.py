"""Left-out logits of one fitted linear model, on the features that it was given."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from imblogit.arrays import Array, Matrix
from imblogit.estimators.linear import rarer_class
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.estimators.objectives import Smooth, objectives, plain
from imblogit.solvers.matrices import without_offset
from imblogit.solvers.newton import left_out, minimise
from imblogit.solvers.smoother import Design

_OTHER_ROWS = "X and y must be the rows that the model was fitted to"
# A fit describes its optimum if, in deviations of the left-out logits, the two differ by no more
# than these in level and row by row. A shift of 0.1 moves an error by 4 points at most.
_MOST_SHIFT, _MOST_SCATTER = 0.1, 0.25


def smooth_logits(model: Smooth, X: Matrix, codes: Array, sample_weight: Array) -> Array:
    """Those of the objective's optimum, on the scale of the model's own logits."""
    own, optimal, found = model.decision_function(X).reshape(len(codes), -1), 0, 0
    for task in objectives(model, X, codes, sample_weight):
        problem = task.design, task.loss, task.weights
        fit = minimise(*problem, start=task.start, tolerance=task.tolerance)
        optimal += fit.logits.reshape(len(codes), -1) @ task.columns
        found += left_out(*problem, codes, fit).reshape(len(codes), -1) @ task.columns
    optimal, found = np.asarray(optimal), np.asarray(found)
    own = own - own.mean(axis=1, keepdims=True) if len(task.columns) > 1 else own
    spread = _size(np.vstack([_centred(found[codes == k]) for k in range(codes.max() + 1)]))

    if _size(own - optimal) > 1e-3 * spread:
        # Is that how far its solver stops short on these rows?
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            again = clone(plain(model)).fit(X, model.classes_[codes], sample_weight=sample_weight)
        slack = _size(again.decision_function(X).reshape(own.shape) - optimal)
        # A search goes on from the fits of its folds, so a fresh start tells less about it.
        if _size(own - optimal) > (3 if plain(model) is model else 10) * slack:
            raise ValueError(
                f"The model is not their optimum, so {_OTHER_ROWS}, with the same sample_weight."
            )
    gain = _size(_centred(own)) / (_size(_centred(optimal)) or 1) or 1
    gap = own / gain - optimal
    if _size(gap.mean(axis=0)) > _MOST_SHIFT * spread or _size(gap) > _MOST_SCATTER * spread:
        raise ValueError(
            "The fit stopped too far from its optimum for that to describe it. Fit it again with "
            "a smaller tol and a larger max_iter, or with a stronger penalty."
        )
    return np.squeeze(gain * found)


def _centred(logits: Array) -> Array:
    return logits - logits.mean(axis=0)


def _size(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def max_margin_logits(model: MaxMarginClassifier, X: Matrix, codes: Array) -> tuple[Array, Array]:
    """By one Newton step that holds the support fixed; and the rows for which that is too few."""
    y, logits = 2.0 * codes - 1, model.decision_function(X)
    pulls = np.bincount(model.support_, model.dual_coef_[0], len(y))[: len(y)]
    # The boundary lies τκ from the rarer class's margin and κ from the other's.
    ratios = np.where(codes == rarer_class(codes), model.tau, 1)
    shortfall = ratios - y * logits / model.margin_
    # A row that lies on the margin with no multiplier takes over from its twin.
    support = np.flatnonzero((pulls != 0) | (shortfall > -1e-9))
    rows, pulls = without_offset(X[support])[0], pulls[support]
    if (
        np.any(pulls * y[support] < 0)
        or np.linalg.norm(pulls @ rows - model.coef_[0]) > 1e-3
        or np.any(shortfall[support][pulls == 0] > 1e-4)
    ):
        raise ValueError(f"{_OTHER_ROWS}, in that order.")

    # A hard margin is the limit of great weights.
    weights = np.full(len(support), min(2 * model.C, 1e11 * len(support) / (rows**2).sum()))
    drops = -Design(rows).smoother(weights, 1).without_each_row(pulls, np.zeros(len(support)))
    logits[support] = (logits[support] - drops) / np.sqrt(np.maximum(1 - pulls * drops, 1e-12))
    return logits, support[pulls * drops > 0.2]
