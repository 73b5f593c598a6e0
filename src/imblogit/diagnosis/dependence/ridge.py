"""A ridge classifier on some rows, from whose one inverse any group can be left out.

Let K be the centred Gram matrix of n rows, in units of the penalty, and A = (K + I)⁻¹ − 11ᵀ / n.
For the targets T, the fit that lacks the rows G of a group misses them by

    E = A_GG⁻¹·(A·T)_G

Its intercept is −ΣE / n. That is dropped, since it only tilts against the classes that G has most.
The hat matrix I − A says how far each row's label moves each other row's score, so it is also the
measure by which two rows are alike.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.special import betainc, ndtr

from imblogit.core.arrays import Array
from imblogit.core.matrices import scatter
from imblogit.estimators.linear import margins_of
from imblogit.forecasting.groups import scaled_rows
from imblogit.rebalanced.moments import MarginMoments
from imblogit.rebalanced.training_set import TrainingSet


@dataclass(frozen=True)
class Likeness:
    """The variance between groups over what chance gives, and the chance of so high a ratio."""

    ratio: float
    p_value: float


@dataclass(frozen=True)
class Ridge:
    """Of the `rows` at these positions among those given, whose classes are `codes`."""

    rows: Array
    codes: Array
    inverse: Array
    hat: Array

    @classmethod
    def of(cls, data: TrainingSet, features: Array) -> Self:
        rows, Z = scaled_rows(data)
        gram = scatter(Z.T if features.all() else Z[:, features].T)
        means = gram.mean(axis=0)
        gram += means.mean() - means - means[:, None]
        identity = np.eye(len(rows))
        # The penalty is the mean eigenvalue, which is in the middle of the classifier's own.
        gram /= gram.trace() / len(rows) or 1
        inverse = linalg.inv(gram + identity, assume_a="pos") - 1 / len(rows)
        return cls(np.unique(data.original)[rows], data.codes[rows], inverse, identity - inverse)

    def scores(self, folds: Array) -> Array:
        """Rows × classes, each by the fit that lacks its fold."""
        scores = self._targets.copy()
        for fold in np.unique(folds):
            own = np.flatnonzero(folds == fold)
            misses = np.linalg.solve(self.inverse[np.ix_(own, own)], self._duals[own])
            scores[own] += misses.sum(axis=0) / len(folds) - misses
        return scores

    def error(self, folds: Array) -> float:
        """The balanced error of those scores, smoothed over a quarter of a deviation."""
        scores = self.scores(folds)
        moments = MarginMoments(scores, self.codes)
        margins = margins_of(scores + moments.midpoints(), self.codes)
        spread = np.sqrt(np.mean(moments.pairs().pooled())) or 1
        return float(np.mean(np.bincount(self.codes, ndtr(-4 * margins / spread)) / moments.counts))

    def most_alike(self, rows: Array) -> Array:
        """For each of these rows, the other one whose residual is most like its own."""
        products = self._within_classes[0][rows]
        products[np.arange(len(rows)), rows] = -np.inf
        return products.argmax(axis=1)

    def likeness(self, groups: Array, *, given_class: bool = True) -> Likeness:
        """An analysis of variance of the rows, in the hat matrix's metric.

        Its law is Box's (1954) F, with the dimension that shuffling the rows would show.
        """
        n = len(groups)
        codes = self.codes if given_class else np.zeros(n, int)
        R, inverse_dimension = self._within_classes if given_class else _residuals(self.hat, codes)
        groups = np.unique(groups, return_inverse=True)[1]
        members = _indicators(groups)
        sizes = np.bincount(groups)
        between = np.sum((members @ R)[groups, np.arange(n)] / sizes[groups])

        crossed = (members @ _indicators(codes).T).toarray()
        total_freedom = n - crossed.shape[1]
        freedom = len(sizes) - np.sum(crossed**2 / sizes[:, None] / crossed.sum(axis=0))
        if not (1e-6 < freedom < total_freedom - 0.5 and R.trace() > 0):
            return Likeness(1, 1)
        share = np.clip(between / R.trace(), 0, 1)
        a, b = np.array([freedom, total_freedom - freedom]) / inverse_dimension / 2
        return Likeness(share * total_freedom / freedom, betainc(b, a, 1 - share))

    @cached_property
    def _targets(self) -> Array:
        targets = np.eye(self.codes.max() + 1)[self.codes] / np.bincount(self.codes)
        return targets - targets.mean(axis=0)

    @cached_property
    def _duals(self) -> Array:
        return self.inverse @ self._targets

    @cached_property
    def _within_classes(self) -> tuple[Array, float]:
        return _residuals(self.hat, self.codes)


def _indicators(codes: Array) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


def _residuals(products: Array, codes: Array) -> tuple[Array, float]:
    """The products of the rows' residuals from their classes, and 1 / their effective dimension.

    Each residual is given about unit length, so that a few long ones do not decide.
    """
    R = _centred(products, codes)
    lengths = np.sqrt(np.maximum(R.diagonal(), 0))
    lengths = np.maximum(lengths, np.median(lengths) / 2 + 1e-150)
    R = _centred(R / lengths / lengths[:, None], codes)
    freedom = len(R) - codes.max() - 1
    return R, max(np.vdot(R, R) / max(R.trace(), 1e-150) ** 2 - 1 / freedom, 1e-9)


def _centred(products: Array, codes: Array) -> Array:
    averaging = _indicators(codes) / np.bincount(codes)[:, None]
    for _ in range(2):
        products = np.ascontiguousarray((products - (averaging @ products)[codes]).T)
    return products
