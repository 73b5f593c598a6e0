"""What a model keeps of its training, in order to judge new data. No row's features are kept."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from imblogit import metrics
from imblogit.annotation.novelty import NoveltyLimits
from imblogit.annotation.reference import Reference
from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly
from imblogit.estimators.folds import group_folds, stratified_folds
from imblogit.estimators.robust import row_weights
from imblogit.metrics.errors import jeffreys_interval
from imblogit.rebalanced.decisions import OBJECTIVES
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
    error_limits: tuple[float | None, float | None]

    @classmethod
    def of(cls, fit: Fit, n_eff: Array, genes: bool) -> Self:
        data, model = fit.data, fit.model
        logits = fit.left_out - model.own_shift
        members = (np.flatnonzero(data.codes == k) for k in range(logits.shape[1]))
        kept = np.concatenate([rows[evenly(len(rows), _KEPT_PER_CLASS)] for rows in members])
        errors = errors_by_objective(model, logits, data.codes)

        X = data.sample.X
        codes = data.codes[data.sample.held]
        weights = row_weights(data.sample.Z, codes)
        likeliest = model.probabilities(logits[data.sample.held]).argmax(axis=1)
        return cls(
            reference=Reference.of(X, codes, weights, genes),
            novelty=NoveltyLimits.of(X, codes, weights, likeliest, _halves(data), genes),
            left_out=LeftOutRecord(logits[kept], data.codes[kept], errors, n_eff),
            error_limits=fit.request.error_limits,
        )


def errors_by_objective(model: LinearModel, logits: Array, codes: Array) -> Array:
    return np.array([model.errors(logits, codes, objective) for objective in OBJECTIVES])


def _halves(data: TrainingSet) -> Array:
    """A 0 or a 1 for each row of the sample. A group stays whole."""
    held = data.sample.held
    if data.groups is None:
        return stratified_folds(held, data.codes[held], 2)
    groups = np.unique(data.groups[held], return_inverse=True)[1]
    return group_folds(groups, data.codes[held], 2)
