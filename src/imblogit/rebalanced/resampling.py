"""The three ways of leaving rows out, and the one place that chooses among them.

A row must be left out of all that its own score passes through: the candidates, their weights, and
the threshold. So a strategy fits the candidates, says which rows leave together, and corrects each
row's score for its part in the threshold.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly
from imblogit.estimators.folds import stratified_folds
from imblogit.estimators.linear import margins_of
from imblogit.rebalanced.candidates.families import (
    Candidates,
    Effort,
    candidates,
    candidates_by_fold,
    discriminants,
)
from imblogit.rebalanced.decisions import Request, deciding_offsets
from imblogit.rebalanced.sample import rows_to_calibrate_on
from imblogit.rebalanced.thresholds import own_advantage
from imblogit.rebalanced.training_set import FOLDS, Labelling, TrainingSet

# A group's rows of a class are thinned to this many times the median group's, so that no group sets
# the threshold alone, but never below this many. Both were chosen by hand.
_LARGEST_GROUP_RATIO = 3
_SMALLEST_THINNED_GROUP = 20
# A requested rate is an order statistic. Leaving a row out moves it by one place, so only the rows
# next to it can change sides; this many of each class are refitted.
_NEXT_TO_THRESHOLD = 3


@dataclass(frozen=True)
class Resampling(ABC):
    data: TrainingSet

    @property
    @abstractmethod
    def folds(self) -> Array | None:
        """Each row's fold, or None if rows are left out singly."""

    @abstractmethod
    def candidates(self, effort: Effort) -> Candidates:
        """The candidates, with the left-out scores of the rows of the sample."""

    def add_offsets(self, scores: Array, offsets: Array, rows: Array, request: Request) -> None:
        """Add to each row's scores, in place, the offsets that the other `rows` would choose.

        All those rows together chose `offsets`.
        """
        own_scores = scores[rows]
        own_codes = self.data.codes[rows]
        scores += offsets
        if not any(request.error_limits):
            scores[rows] += own_advantage(own_scores, own_codes)
            return
        margins = margins_of(own_scores + offsets, own_codes)
        right = [np.where((own_codes == k) & (margins > 0), margins, np.inf) for k in (0, 1)]
        nearest = np.unique([np.argsort(each)[:_NEXT_TO_THRESHOLD] for each in right])
        without = _offsets_without(rows, own_scores, own_codes, request)
        for row in rows[nearest]:
            scores[row] += without(row) - offsets


class LeaveOneOut(Resampling):
    """Each row is scored by the fit to all the others, by closed forms and Newton steps."""

    @property
    def folds(self) -> None:
        return None

    def candidates(self, effort: Effort) -> Candidates:
        sample = self.data.sample
        if effort.value is not None:
            return discriminants(sample, self.data.codes, effort.value)
        return candidates(sample.Z, sample.units, self.data.codes)


class StreamedFolds(Resampling):
    """The rows are too many to hold. They are read in blocks, and left out in stratified folds."""

    @property
    def folds(self) -> Array:
        codes = self.data.codes
        held = self.data.sample.held
        folds = stratified_folds(np.arange(len(codes)), codes, FOLDS)
        # The sample is stratified in itself too.
        folds[held] = stratified_folds(held, codes[held], FOLDS)
        return folds

    def candidates(self, effort: Effort) -> Candidates:
        data = self.data
        return candidates_by_fold(
            data.rows, data.codes, self.folds, data.sample, grouped=False, effort=effort
        )


class LeaveGroupsOut(Resampling):
    """Each group, or each fold of groups, is scored by real refits to the other groups."""

    @property
    def folds(self) -> Array:
        assert self.data.folds is not None
        return self.data.folds

    def candidates(self, effort: Effort) -> Candidates:
        data = self.data
        return candidates_by_fold(
            data.rows, data.codes, self.folds, data.sample, grouped=True, effort=effort
        )

    def add_offsets(self, scores: Array, offsets: Array, rows: Array, request: Request) -> None:
        without = _offsets_without(rows, scores[rows], self.data.codes[rows], request)
        for fold in range(self.folds.max() + 1):
            left_out = np.flatnonzero(self.folds == fold)
            scores[left_out] += without(left_out)


def resampling_for(data: TrainingSet) -> Resampling:
    if data.groups is not None:
        return LeaveGroupsOut(data)
    if len(data.sample.held) < len(data.codes):
        return StreamedFolds(data)
    return LeaveOneOut(data)


def calibration_rows(data: Labelling) -> Array:
    """The rows whose left-out scores set the thresholds and the probabilities."""
    if data.groups is None or data.folds is None:
        return rows_to_calibrate_on(data.codes, None)
    rows = _without_dominant_groups(data.groups, data.codes)
    return rows[rows_to_calibrate_on(data.codes[rows], data.folds[rows])]


def _offsets_without(
    rows: Array, scores: Array, codes: Array, request: Request
) -> Callable[[Array], Array]:
    """A function from rows that are left out to the offsets that the rest of `rows` choose."""

    def offsets(left_out: Array) -> Array:
        rest = ~np.isin(rows, left_out)
        return deciding_offsets(scores[rest], codes[rest], request)

    return offsets


def _without_dominant_groups(groups: Array, codes: Array) -> Array:
    chosen = np.zeros(len(codes), bool)
    for code in range(codes.max() + 1):
        own = np.flatnonzero(codes == code)
        members = [own[rows] for rows in pd.Series(own).groupby(groups[own]).indices.values()]
        median_size = int(np.median([len(rows) for rows in members]))
        most = max(_LARGEST_GROUP_RATIO * median_size, _SMALLEST_THINNED_GROUP)
        for rows in members:
            chosen[rows[evenly(len(rows), most)]] = True
    return np.flatnonzero(chosen)
