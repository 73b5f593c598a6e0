"""Forecasts for max-margin and logistic regression, by the theory on a pilot's geometry.

The theory gives each class's margins the law N(m, σ²), at the pilot's counts and at the new ones.
Each pilot row's left-out margin, in those units, is carried from the one law to the other. So the
forecast keeps the shape of the real margins, and at the pilot's counts it is the left-out error.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr
from sklearn.base import clone

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import NotSeparableError, PrecisionError
from imblogit.core.matrices import dense
from imblogit.estimators.leave_one_out import loo_logits
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.estimators.newton_step import SmoothAudit
from imblogit.forecasting.pilot import Borrowing, Pilot, tabulate
from imblogit.theory.fixed_point import Equations, Solution, hard_margin_loss, logistic_loss
from imblogit.theory.unequal import TwoClassLimit, two_class_limit

# A class that lies wholly on the margin is just beyond its pilot's reach at its own count.
_WITHIN_REACH = 0.98
# A path to the solution is given up sooner than in the theory, since often there is none.
_SMALLEST_STRIDE = 0.01
# Left-out margins whose root mean square is this many times the theory's are not Gaussian.
# That only adds a note. All three were chosen by hand.
_ROUGH = 1.5


class PilotTheory:
    """The limit for a model's settings, on the geometry of the rows X. Arrays are by class."""

    def __init__(
        self, X: Matrix, codes: Array, kinds: Iterable[type[Pilot]] = (Pilot, Borrowing)
    ) -> None:
        self.rows = np.bincount(codes)
        # The geometry has the rarer class first. This order is its own inverse.
        self.order = np.argsort(self.rows, kind="stable")
        self.table = tabulate(*(X[codes == k] for k in self.order))
        self.geometries = [kind(self.table) for kind in kinds]
        self._latest: dict[int, Solution] = {}
        self._out_of_reach: dict[tuple[Any, int], list[Array]] = defaultdict(list)

    def solve(self, model: Any, counts: Array, geometry: int) -> Solution | None:
        """With the rarer class of the pilot first; None if the pilot cannot tell."""
        reached = np.minimum(counts, _WITHIN_REACH * (self.rows - 1))
        counts = np.where(counts <= self.rows, reached, counts)
        # Failing is slow, and more rows only give a fit more degrees of freedom.
        if any(np.all(counts >= failed) for failed in self._out_of_reach[model, geometry]):
            return None
        shape = self.geometries[geometry]
        n = counts[self.order]
        if isinstance(model, MaxMarginClassifier):
            tries = [Equations(shape, hard_margin_loss, n, 1, softness=0.5 / model.C)]
        else:
            weights = _class_weights(model, counts)[self.order]
            # Where the classes overlap, any penalty beyond the table's is as good as none.
            weakest = n @ weights / np.exp(min(grid[-1] for grid in self.table.grids))
            penalties = sorted({1 / model.C, max(1 / model.C, weakest)})
            tries = [Equations(shape, logistic_loss, n, l2, tuple(weights)) for l2 in penalties]
        for equations in tries:
            with suppress(PrecisionError, np.linalg.LinAlgError):
                solution = equations.solve(self._latest.get(geometry), _SMALLEST_STRIDE)
                self._latest[geometry] = solution
                return solution
        self._out_of_reach[model, geometry].append(counts)
        return None

    def law(self, model: Any, counts: Array, geometry: int) -> tuple[Array, Array] | None:
        """m and σ, with a max-margin model's boundary moved by its τ."""
        solution = self.solve(model, counts, geometry)
        if solution is None:
            return None
        tau = getattr(model, "tau", 1)
        rarer = np.arange(2) == int(counts[1] <= counts[0])
        shift = np.where(rarer, 1, -1) * (tau - 1) / (tau + 1)
        return solution.m[self.order] + shift, solution.sigma[self.order]

    def limit(self, model: Any, counts: Array, first: int) -> TwoClassLimit | None:
        """The Gaussian laws themselves, not anchored, with the class `first` as their class 0."""
        tries = (self.solve(model, counts, geometry) for geometry in range(len(self.geometries)))
        solution = next(filter(None, tries), None)
        if solution is None:
            return None
        order = self.order[[first, 1 - first]]
        solution = replace(
            solution, m=solution.m[order], sigma=solution.sigma[order], gamma=solution.gamma[order]
        )
        return two_class_limit(solution, isinstance(model, MaxMarginClassifier))


class MarginForecast:
    """For an unfitted `model` whose class weights are by code, from the distinct rows X."""

    rivalry = 1 - np.eye(2)

    def __init__(self, model: Any, X: Matrix, codes: Array) -> None:
        self.model = model
        self.anchor = model
        self.theory = PilotTheory(X, codes)
        try:
            margins = _left_out_margins(model, X, codes)
        except NotSeparableError:
            # Fewer rows may yet be separable. A soft margin then shows the margins' shape.
            self.anchor = clone(model).set_params(C=soft_margin_C(self.theory.table.traces.mean()))
            margins = _left_out_margins(self.anchor, X, codes)
        self.rows = self.theory.rows
        self.n_eff = self.theory.rows
        self.left_out = np.bincount(codes, margins < 0) / self.n_eff
        self.radii = [_radii(X[codes == k]) for k in (0, 1)]
        self.unevenness = float(np.std(np.concatenate(self.radii) ** 2))
        # For each geometry that reaches the pilot's counts: the margins in its units, and m / σ.
        self._anchors: dict[int, tuple[list[Array], float]] = {}
        for geometry in (0, 1):
            if law := self.theory.law(self.anchor, self.theory.rows, geometry):
                z = [(margins[codes == k] - law[0][k]) / law[1][k] for k in (0, 1)]
                self._anchors[geometry] = z, _strength(*law)
        self.misfit = 1.0
        if self._anchors:
            standardised, _ = self._anchors[min(self._anchors)]
            self.misfit = max(1.0, *(np.sqrt(np.mean(z**2)) for z in standardised))

    def errors(self, counts: Array) -> tuple[Array, str]:
        """NaN if the pilot cannot tell, and a note."""
        if self.anchor is self.model and np.array_equal(counts, self.theory.rows):
            return self.left_out, ""
        for geometry, anchor in self._anchors.items():
            if law := self.theory.law(self.model, counts, geometry):
                notes = []
                if isinstance(self.theory.geometries[geometry], Borrowing):
                    notes.append("The rarer class borrows the other's covariance.")
                if self.misfit > _ROUGH:
                    notes.append("The margins are far from Gaussian.")
                return self._carried(*anchor, *law), " ".join(notes)
        cause = "the fit would have more degrees of freedom than the pilot has rows"
        if self.model.C == np.inf:
            cause += ", or the classes would not be separable"
        return np.full(2, np.nan), f"The pilot cannot tell: {cause}."

    def errors_by_shift(self, counts: Array, shifts: Array) -> Array | None:
        """Shifts × classes: the errors with each shift added to the logit; None if it cannot tell.

        A max-margin logit is in units of its margin.
        """
        for geometry, anchor in self._anchors.items():
            if law := self.theory.law(self.model, counts, geometry):
                m, sigma = law
                shifted = m + np.outer(shifts, [-1, 1])
                return np.array([self._carried(*anchor, each, sigma) for each in shifted])
        return None

    def _carried(self, z: list[Array], strength: float, m: Array, sigma: Array) -> Array:
        """A larger sample's scores are a smaller one's less some noise, hence their correlation ρ.

        A row's part of that noise goes with its distance from its class's mean.
        """
        ratio = _strength(m, sigma) / strength
        rho = min(ratio, 1 / ratio)
        noise = [radii * np.sqrt(1 - rho**2) + 1e-9 for radii in self.radii]
        return np.array([ndtr(-(m[k] / sigma[k] + rho * z[k]) / noise[k]).mean() for k in (0, 1)])


def soft_margin_C(total_variance: float) -> float:
    """A C for classes that overlap. Its softness, 1 / 2C, is a twentieth of a row's variance."""
    return 10 / total_variance


def _strength(m: Array, sigma: Array) -> float:
    return max(m.sum() / sigma.sum(), 1e-9)


def _left_out_margins(model: Any, X: Matrix, codes: Array) -> Array:
    """As in the theory: at the optimum's scale, and with any margin at 1."""
    y = 2.0 * codes - 1
    if isinstance(model, MaxMarginClassifier):
        return y * loo_logits(model.fit(X, codes), X, codes) * 2 / (model.margin_ * (1 + model.tau))
    audit = SmoothAudit(model.fit(X, codes), X, codes, np.ones(len(y)))
    if audit.as_the_model() is None:
        # A solver that stops far short of the optimum has errors of its own.
        return y * loo_logits(model, X, codes) / audit.gain
    return y * audit.left_out[:, 0]


def _class_weights(model: Any, counts: Array) -> Array:
    if model.class_weight == "balanced":
        return counts.sum() / 2 / counts
    return np.array([(model.class_weight or {}).get(code, 1.0) for code in (0, 1)])


def _radii(X: Matrix) -> Array:
    """The rows' distances from their mean, with a mean square of 1."""
    squares = np.sum((dense(X) - X.mean(axis=0)) ** 2, axis=1)
    return np.sqrt(squares / squares.mean())
