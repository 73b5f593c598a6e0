"""Blend the classifiers of several views of the same rows, or choose one of them.

The views are weighted by their merit, as the candidates of one view are in `ensemble`. The least of
several left-out errors is too low, so each row is scored by the weights, or by the choice, that the
other rows make. A row also helped to score those others, by as much as they scored it, so it is
taken out of a view's merit twice.

With C the correlations of V views' left-out margins, they count as V² / ‖C‖² unrelated ones. The
more of those there are, the more an average gains on a choice, and the more luck is in the choice.
So that number sets the weights' temperature, and widens the intervals.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr, softmax

from imblogit.core.arrays import Array
from imblogit.estimators.linear import margins_of
from imblogit.rebalanced.ensemble import Measures, measured, root_rows
from imblogit.rebalanced.fitting import Average
from imblogit.rebalanced.hyperparameters import HYPERPARAMETERS
from imblogit.rebalanced.resampling import calibration_rows
from imblogit.rebalanced.training_set import Labelling

# Views with equal errors are told apart by this share of their Gaussian ones.
_TIE_BREAK = 1e-6
# One row can tip a choice, which makes its left-out error erratic. So the choice is blurred over
# this share of a standard error. More would make the estimate gloomy, and less would let it stray.
_BLUR = 0.4


@dataclass(frozen=True)
class Merits:
    """The views' `measures`, from the training rows at the positions `rows`.

    `without` (views × those rows) is each merit without the row, or without its fold of groups.
    """

    data: Labelling
    rows: Array
    measures: Measures
    without: Array
    unrelated_views: float

    @classmethod
    def of(cls, averages: list[Average], data: Labelling) -> Self:
        rows = calibration_rows(data)
        folds = None if data.folds is None else data.folds[rows]
        left_out = np.array([average.left_out[rows] for average in averages])
        measures = measured(left_out, data.codes[rows], folds, HYPERPARAMETERS)
        without = measures.merits_without
        if folds is not None:
            # `measured` takes a single row out twice, but a fold only once.
            without = (2 * without - measures.merits[:, None])[:, folds]
        return cls(data, rows, measures, without, _unrelated(left_out, data.codes[rows]))

    def weights(self) -> Array:
        """By view. They sum to 1."""
        return self._weights(self.measures.merits)

    def blended(self, averages: list[Average]) -> Average:
        """Its slopes are the views' own, side by side, each times its factor."""
        per_size = self.measures.per_size()
        factors = self.weights() * per_size
        factors_without = self._weights(self.without) * per_size[:, None]
        training = np.zeros(averages[0].training.shape)
        left_out = np.zeros(training.shape)
        intercepts = np.zeros_like(averages[0].intercepts)
        for view, average in enumerate(averages):
            midpoints = self.measures.midpoints[view]
            by_row = self._for_all_rows(factors_without[view], factors[view])
            left_out += by_row[:, None] * (average.left_out + midpoints)
            training += factors[view] * (average.training + midpoints)
            intercepts += factors[view] * (average.intercepts + midpoints)
        slopes = [factor * each.slopes for factor, each in zip(factors, averages, strict=True)]
        penalty = averages[0].penalty
        return Average(
            np.hstack(slopes), intercepts, penalty, training, left_out, self.unrelated_views
        )

    def choice(self, wrong: Array) -> tuple[int, Array]:
        """The view with the least balanced error, and each row's chance that it is wrong in the
        view that the other rows would choose. `wrong` (views × rows) marks the left-out mistakes.
        """
        errors, rises = _errors_and_rises(wrong, self.data)
        gaussian = ndtr(-self.measures.merits)
        best = int(np.argmin(errors + _TIE_BREAK * gaussian))
        for view, own in enumerate(ndtr(-self.without)):
            # Counted mistakes show the row's own part, and the merit its part in scoring others.
            rises[view] += (self._for_all_rows(own, gaussian[view]) - gaussian[view]) / 2

        counts = np.bincount(self.data.codes)
        p = np.clip(errors[best], 1 / counts.min(), 0.5)
        standard_error = np.sqrt(p * (1 - p)) / root_rows(self.data.codes)
        chances = softmax(-(errors[:, None] + rises) / (_BLUR * standard_error), axis=0)
        return best, np.sum(chances, axis=0, where=wrong)

    def _weights(self, merits: Array) -> Array:
        evidence = root_rows(self.data.codes[self.rows]) * merits
        temperature = HYPERPARAMETERS.between_views * np.sqrt(self.unrelated_views)
        return softmax(evidence / temperature, axis=0)

    def _for_all_rows(self, values: Array, otherwise: float) -> Array:
        """A row that is not among `rows` had no part in the merits, unless its fold had."""
        folds = self.data.folds
        if folds is None:
            by_row = np.full(len(self.data.codes), otherwise)
            by_row[self.rows] = values
            return by_row
        by_fold = np.full(folds.max() + 1, otherwise)
        by_fold[folds[self.rows]] = values
        return by_fold[folds]


def _unrelated(left_out: Array, codes: Array) -> float:
    margins = pd.DataFrame(np.column_stack([margins_of(scores, codes) for scores in left_out]))
    # By rank within each class, so that neither the signal nor a wild row counts.
    ranks = margins.groupby(codes).rank(pct=True)
    correlations = ranks.corr().fillna(0).to_numpy()
    return float(len(left_out) ** 2 / max(np.sum(correlations**2), len(left_out)))


def _errors_and_rises(wrong: Array, data: Labelling) -> tuple[Array, Array]:
    """Each view's balanced error, and how far that rises without each row, or without its fold."""
    codes = data.codes
    count = codes.max() + 1
    rows = np.arange(len(codes))
    folds = rows if data.folds is None else data.folds
    weights = np.bincount(rows[data.counted]).astype(float)
    totals = np.bincount(codes, weights)
    class_errors = wrong @ sparse.csr_array((weights / totals[codes], (rows, codes)))

    _, cells = np.unique(folds * count + codes, return_inverse=True)
    remaining = totals[codes] - np.bincount(cells, weights)[cells]
    pulls = (class_errors[:, codes] - wrong) * weights / remaining / count
    rises = np.array([np.bincount(folds, each)[folds] for each in pulls])
    return class_errors.mean(axis=1), rises
