"""From a training set to the linear model, and each row's score by a fit that lacked it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.estimators.linear import against_first_class
from imblogit.rebalanced.candidates.families import Effort
from imblogit.rebalanced.decisions import Decisions, Request, deciding_offsets
from imblogit.rebalanced.ensemble import DISCRIMINANT, ensemble
from imblogit.rebalanced.linear_model import LinearModel
from imblogit.rebalanced.resampling import calibration_rows, resampling_for
from imblogit.rebalanced.training_set import TrainingSet


@dataclass(frozen=True)
class Fit:
    """`training` and `left_out` are the distinct rows' scores (rows × classes).

    `penalty` is that of the discriminant with the most weight. `unrelated_views` is 1 but in
    a blend, for which see `blending`.
    """

    data: TrainingSet
    request: Request
    model: LinearModel
    penalty: float
    training: Array
    left_out: Array
    unrelated_views: float


@dataclass(frozen=True)
class Average:
    """The candidates' weighted average, whose score is X·slopesᵀ + intercepts."""

    slopes: Array
    intercepts: Array
    penalty: float
    training: Array
    left_out: Array
    unrelated_views: float = 1


def fit(data: TrainingSet, request: Request) -> Fit:
    return with_decisions(data, averaged(data, Effort.FULL), request)


def with_decisions(data: TrainingSet, average: Average, request: Request) -> Fit:
    """The average's scores are written over."""
    resampling = resampling_for(data)
    rows = calibration_rows(data)
    decisions = Decisions.fit(average.left_out[rows], data.codes[rows], request)
    offsets = decisions.deciding(request.objective)

    # In place, since with many rows and classes these are the largest arrays of the fit.
    training, left_out = average.training, average.left_out
    resampling.add_offsets(left_out, offsets, rows, request)
    training += offsets
    for scores in (training, left_out):
        scores *= decisions.gain
        against_first_class(scores)

    slopes = decisions.gain * average.slopes
    intercepts = decisions.gain * (average.intercepts + offsets)
    against_first_class(slopes.T)
    against_first_class(intercepts[None])
    model = LinearModel(
        slopes=slopes,
        intercepts=intercepts - decisions.shifts[request.objective],
        floors=decisions.floors,
        prevalence=request.shares,
        shifts=decisions.shifts,
        objective=request.objective,
    )
    return Fit(data, request, model, average.penalty, training, left_out, average.unrelated_views)


def with_offsets(data: TrainingSet, average: Average, request: Request) -> tuple[Array, Array]:
    """What to add to the scores so that the largest decides, and the left-out ones with that."""
    rows = calibration_rows(data)
    offsets = deciding_offsets(average.left_out[rows], data.codes[rows], request)
    left_out = average.left_out.copy()
    resampling_for(data).add_offsets(left_out, offsets, rows, request)
    return offsets, left_out


def averaged(data: TrainingSet, effort: Effort) -> Average:
    resampling = resampling_for(data)
    folds = resampling.folds
    held = data.sample.held
    candidates = resampling.candidates(effort)
    weighted = ensemble(
        candidates.left_out,
        data.codes[held],
        candidates.families,
        candidates.penalties,
        None if folds is None else folds[held],
    )
    # A row of factors for each training set: one without each fold, and last all the rows.
    factors = weighted.factors[None]
    if folds is not None:
        factors = np.vstack([weighted.without.T, factors])
    slopes = np.einsum("sc,sckd->skd", factors, candidates.slopes)
    intercepts = np.einsum("sc,sck->sk", factors, candidates.intercepts + weighted.midpoints)
    discriminants = candidates.families == DISCRIMINANT
    penalty = candidates.penalties[discriminants][weighted.weights[discriminants].argmax()]
    del candidates

    set_of_row = np.zeros(len(data.codes), int) if folds is None else folds
    scoring = partial(_scores, slopes, intercepts)
    training, left_out = data.rows.each_row("Scoring", scoring, set_of_row)
    left_out[held] = weighted.left_out
    return Average(slopes[-1], intercepts[-1], penalty, training, left_out)


def _scores(slopes: Array, intercepts: Array, X: Matrix, set_of_row: Array) -> tuple[Array, Array]:
    """A block's scores by the fit to all the rows, and by the fit without each row's fold."""
    training = X @ slopes[-1].T + intercepts[-1]
    left_out = intercepts[set_of_row]
    if len(slopes) > 1:
        for fold in np.unique(set_of_row):
            own = set_of_row == fold
            left_out[own] += X[own] @ slopes[fold].T
    return training, left_out
