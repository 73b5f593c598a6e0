"""Left-out logits of one fitted linear model, on the features X (n × d) that it was given.

Both routines take one Newton step from the fit: f₋ᵢ = fᵢ − Aᵢᵢ·uᵢ / (1 − Aᵢᵢ·Wᵢ), in the terms of
`solvers.newton`. The hard margin is its limit for great weights on the support, where u = y·α.
"""

import warnings

import numpy as np
from scipy.special import ndtr
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.matrices import without_offset
from imblogit.estimators.linear import margins_of, per_class, rarer_class
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.estimators.objectives import Objective, Smooth, objectives, plain
from imblogit.solvers.hat_matrix import Design
from imblogit.solvers.newton import Optimum, left_out, minimise

_OTHER_ROWS = "X and y must be the rows that the model was fitted to"
# These limits were chosen by hand.
# An optimum describes a fit if, once their scales agree, their logits differ from row to row by a
# quarter of the left-out logits' deviation, and in level by what moves an error 3 points, at most.
_MOST_SCATTER = 0.25
_MOST_SHIFT = 0.03
# Other rows are suspected if a fit is this many times as far from their optimum as a fresh fit is.
# A search goes on from the fits of its folds, so a fresh start tells less about it.
_SLACK_RATIO = 3
_SEARCH_SLACK_RATIO = 10
# One step is too few for a support vector whose absence shortens ‖w‖² by this share.
_PIVOTAL = 0.2


class SmoothAudit:
    """A model's `own` logits, the `optimal` ones, and those `left_out` of the optimum."""

    def __init__(self, model: Smooth, X: Matrix, codes: Array, sample_weight: Array) -> None:
        self.codes = codes
        self.own = model.decision_function(X).reshape(len(codes), -1)
        self.optimal, self.left_out = np.zeros((2, *self.own.shape))
        self._fits = []
        for task in objectives(model, X, codes, sample_weight):
            problem = task.design, task.loss, task.weights
            fit = minimise(*problem, start=task.start, tolerance=task.tolerance)
            self._fits.append((task, fit))
            self.optimal += fit.logits.reshape(len(codes), -1) @ task.columns
            self.left_out += left_out(*problem, codes, fit).reshape(len(codes), -1) @ task.columns
        by_class = [_centred(self.left_out[codes == k]) for k in range(codes.max() + 1)]
        self.spread = _size(np.vstack(by_class))

    @property
    def gain(self) -> float:
        """The model's scale over the optimum's."""
        return _size(_centred(self.own)) / (_size(_centred(self.optimal)) or 1) or 1

    def as_the_model(self) -> Array | None:
        """`left_out` at the model's scale and level, or None if it stopped too far from them."""
        gain = self.gain
        gap = self.own / gain - self.optimal
        shifted = self.left_out + gap.mean(axis=0)
        unseen = max(_unseen_shift(task, fit, gain) for task, fit in self._fits)
        errors = self._smoothed_errors(self.left_out)
        changes = [self._smoothed_errors(shifted, by) - errors for by in (-unseen, unseen)]
        is_shifted = np.abs(changes).max() > _MOST_SHIFT
        if is_shifted or _size(_centred(gap)) > _MOST_SCATTER * self.spread:
            return None
        return np.squeeze(gain * shifted)

    def _smoothed_errors(self, logits: Array, added_margin: float = 0) -> Array:
        """Each class's error, with the boundary blurred over half a deviation."""
        margins = margins_of(per_class(np.squeeze(logits)), self.codes) + added_margin
        wrong = ndtr(-2 * margins / (self.spread or 1))
        return np.bincount(self.codes, wrong) / np.bincount(self.codes)


def smooth_logits(model: Smooth, X: Matrix, codes: Array, sample_weight: Array) -> Array | None:
    """None if one step from the optimum would not describe this fit."""
    audit = SmoothAudit(model, X, codes, sample_weight)
    distance = _size(audit.own - audit.optimal)
    if distance > 1e-3 * audit.spread:
        # Is that how far its solver stops short on these rows?
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            again = clone(plain(model)).fit(X, model.classes_[codes], sample_weight=sample_weight)
        slack = _size(again.decision_function(X).reshape(audit.own.shape) - audit.optimal)
        if distance > (_SLACK_RATIO if plain(model) is model else _SEARCH_SLACK_RATIO) * slack:
            raise InputError(f"{_OTHER_ROWS}, with the same sample_weight.")
    return audit.as_the_model()


def _unseen_shift(task: Objective, fit: Optimum, gain: float) -> float:
    """How far the model's level may differ from the optimum's on new rows, but not on these.

    A solver that stops early may use the noise in the rows' mean for an intercept. That noise is
    about σ / √n in a feature of deviation σ.
    """
    X = task.design.X
    gaps = np.abs(task.start[0] / gain - fit.slope)
    deviations = np.sqrt(np.maximum((X**2).mean(axis=0) - X.mean(axis=0) ** 2, 0))
    return float(np.max(deviations @ gaps) / np.sqrt(X.shape[0]))


def _centred(logits: Array) -> Array:
    return logits - logits.mean(axis=0)


def _size(values: Array) -> float:
    """The root mean square, but that a few wild rows do not decide it."""
    sizes = np.abs(values)
    return float(np.sqrt(np.mean(np.minimum(sizes, 5 * np.quantile(sizes, 0.95)) ** 2)))


def max_margin_logits(model: MaxMarginClassifier, X: Matrix, codes: Array) -> tuple[Array, Array]:
    """By one Newton step that holds the support fixed; and the rows for which that is too few."""
    y = 2.0 * codes - 1
    logits = model.decision_function(X)
    y_alpha = np.bincount(model.support_, model.dual_coef_[0], len(y))[: len(y)]
    # The boundary lies τκ from the rarer class's margin and κ from the other's.
    ratios = np.where(codes == rarer_class(codes), model.tau, 1)
    shortfall = ratios - y * logits / model.margin_
    # A row that lies on the margin with no multiplier takes over from its twin.
    support = np.flatnonzero((y_alpha != 0) | (shortfall > -1e-9))
    rows = without_offset(X[support])[0]
    y_alpha = y_alpha[support]
    if (
        np.any(y_alpha * y[support] < 0)
        or np.linalg.norm(y_alpha @ rows - model.coef_[0]) > 1e-3
        or np.any(shortfall[support][y_alpha == 0] > 1e-4)
    ):
        raise InputError(f"{_OTHER_ROWS}, in that order.")

    # This weight is as good as infinite, and leaves five digits to the factorisation.
    hard_weight = 1e11 * len(support) / (rows**2).sum()
    weights = np.full(len(support), min(2 * model.C, hard_weight))
    drops = -Design(rows).hat_matrix(weights, 1).without_each_row(y_alpha, np.zeros(len(support)))
    logits[support] = (logits[support] - drops) / np.sqrt(np.maximum(1 - y_alpha * drops, 1e-12))
    return logits, support[y_alpha * drops > _PIVOTAL]
