"""What a model keeps of its training, in order to judge new data. No row's features are kept."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from imblogit import metrics
from imblogit.annotation.limits import NoveltyLimits
from imblogit.annotation.reference import Reference
from imblogit.annotation.thinning import Thinned
from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly
from imblogit.estimators.folds import group_folds, stratified_folds
from imblogit.estimators.robust import row_weights
from imblogit.metrics.errors import jeffreys_interval
from imblogit.rebalanced.decisions import OBJECTIVES, Decisions, Request
from imblogit.rebalanced.fitting import Fit
from imblogit.rebalanced.linear_model import LinearModel
from imblogit.rebalanced.training_set import TrainingSet

# This many rows of a class show its mean score to within 0.06 deviations.
_KEPT_PER_CLASS = 300


@dataclass(frozen=True)
class LeftOutRecord:
    """Some rows' left-out `logits` and `codes`, and the `errors` of each objective and class.

    `n_eff` are the classes' effective numbers of rows.
    """

    logits: Array
    codes: Array
    errors: Array
    n_eff: Array

    @classmethod
    def of(cls, fit: Fit, n_eff: Array) -> Self:
        codes = fit.data.codes
        logits = fit.left_out - fit.model.own_shift
        held = fit.data.sample.held
        kept = held[_some_of_each_class(codes[held])]
        return cls(logits[kept], codes[kept], errors_by_objective(fit.model, logits, codes), n_eff)

    def class_means(self) -> Array:
        """Classes × logits."""
        return np.array([self.logits[self.codes == k].mean(axis=0) for k in range(len(self.n_eff))])

    def balanced_error(self, objective: str) -> dict[str, float]:
        errors = self.errors[OBJECTIVES.index(objective)]
        low, high = jeffreys_interval(errors, self.n_eff)
        return metrics.balanced_error(pd.DataFrame({"error": errors, "low": low, "high": high}))


@dataclass(frozen=True)
class TrainingRecord:
    """`error_limits` are those of the `Request` that the model was fitted for."""

    reference: Reference
    novelty: NoveltyLimits
    left_out: LeftOutRecord
    thinned: Thinned
    error_limits: tuple[float | None, float | None]

    @classmethod
    def of(cls, fit: Fit, n_eff: Array, base: float) -> Self:
        """The rows are log(1 + counts) in this `base`, unless it is 0."""
        data, model = fit.data, fit.model
        genes = bool(base)
        X = data.sample.X
        codes = data.codes[data.sample.held]
        logits = fit.left_out[data.sample.held] - model.own_shift
        kept = _some_of_each_class(codes)
        weights = row_weights(data.sample.Z, codes)
        likeliest = model.probabilities(logits).argmax(axis=1)
        reference = Reference.of(X, codes, weights, genes)
        if genes:
            thinned = Thinned.of(X, codes, base, model, kept, logits[kept])
        else:
            thinned = Thinned.without_levels(reference, logits[kept])
        return cls(
            reference=reference,
            novelty=NoveltyLimits.of(X, codes, weights, likeliest, _halves(data, genes), genes),
            left_out=LeftOutRecord.of(fit, n_eff),
            thinned=thinned,
            error_limits=fit.request.error_limits,
        )


def errors_by_objective(model: LinearModel, logits: Array, codes: Array) -> Array:
    return np.array([model.errors(logits, codes, objective) for objective in OBJECTIVES])


def recalibrated(
    model: LinearModel, logits: Array, codes: Array, record: TrainingRecord
) -> tuple[LinearModel, LeftOutRecord]:
    """With the thresholds and probabilities for new rows that would get these `logits`.

    Those rows have less to go by than the `record`'s, so their errors are taken to be no lower.
    """
    request = Request(model.prevalence, error_limits=record.error_limits)
    decisions = Decisions.fit(logits, codes, request)
    linear = replace(
        model,
        slopes=decisions.gain * model.slopes,
        intercepts=decisions.gain * model.intercepts + decisions.offsets,
        floors=decisions.floors,
        shifts=decisions.shifts,
    )
    logits = decisions.gain * logits + decisions.offsets
    errors = max(errors_by_objective(linear, logits, codes), record.left_out.errors, key=np.sum)
    n_eff = np.minimum(record.left_out.n_eff, np.bincount(codes))
    return linear, LeftOutRecord(logits, codes, errors, n_eff)


def _some_of_each_class(codes: Array) -> Array:
    members = (np.flatnonzero(codes == k) for k in range(codes.max() + 1))
    return np.concatenate([rows[evenly(len(rows), _KEPT_PER_CLASS)] for rows in members])


def _halves(data: TrainingSet, genes: bool) -> Array:
    """A 0 or a 1 for each row of the sample.

    A group stays whole, unless the rows are of genes, whose shifts are measured in new data.
    """
    held = data.sample.held
    if data.groups is None or genes:
        return stratified_folds(held, data.codes[held], 2)
    groups = np.unique(data.groups[held], return_inverse=True)[1]
    return group_folds(groups, data.codes[held], 2)
