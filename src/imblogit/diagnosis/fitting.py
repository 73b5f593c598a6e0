"""From labelled rows to the model, and to all else that needs the rows' features."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from imblogit.annotation.annotator import Annotator
from imblogit.annotation.source import Source
from imblogit.annotation.training_record import TrainingRecord
from imblogit.core.arrays import Array
from imblogit.core.executors import together
from imblogit.core.rows import Rows
from imblogit.diagnosis.reading import TrainingData
from imblogit.estimators.linear import rarer_class
from imblogit.forecasting.groups import GroupGain, gain_from_groups
from imblogit.forecasting.rebalanced import RebalancedForecast, is_balanced
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.matching import namings
from imblogit.readers.sheet import with_text_keys
from imblogit.rebalanced.classifier import RebalancedClassifier, fit_in_detail
from imblogit.rebalanced.fitting import Fit


@dataclass(frozen=True)
class Scores:
    """The distinct rows' classes, and their scores (rows × classes), whose largest decides."""

    codes: Array
    training: Array
    left_out: Array


@dataclass(frozen=True)
class Fitted:
    """X has the model's values of the training rows, and `notes` say how those were made.

    There is no `forecast` unless the objective is the balanced one.
    """

    classifier: RebalancedClassifier
    model: Annotator
    X: Rows
    scores: Scores
    forecast: RebalancedForecast | None
    group_gain: GroupGain | None
    notes: list[str]


def requested(
    data: TrainingData,
    objective: str,
    recall: float | None,
    false_positive_rate: float | None,
    prevalence: Any,
) -> RebalancedClassifier:
    """The classifier's rates are the rarer class's, and the user's are the positive class's."""
    codes, classes = pd.factorize(data.rows.labels, sort=True)
    positive = data.positive
    if positive is not None and len(classes) == 2 and classes[rarer_class(codes)] != positive:
        recall, false_positive_rate = _complement(false_positive_rate), _complement(recall)
    return RebalancedClassifier(
        objective=objective,
        recall=recall,
        false_positive_rate=false_positive_rate,
        prevalence=with_text_keys(prevalence),
    )


def fit_model(
    data: TrainingData,
    classifier: RebalancedClassifier,
    normalise: bool | None,
    top_features: int | None,
) -> Fitted:
    """The sample of rows that the fit holds in memory is let go when this returns."""
    rows = data.rows
    preprocessing, X, notes = Preprocessing.fit(rows.sheet, normalise, top_features)
    are_counts = bool(preprocessing.base)
    fit = fit_in_detail(classifier, X, rows.labels, rows.groups)
    record, forecast, group_gain = together(
        partial(TrainingRecord.of, fit, classifier.effective_rows_, preprocessing.base),
        partial(_forecast, classifier, fit),
        partial(gain_from_groups, fit.data),
    )
    source = Source(
        namings=[rows.sheet.features] if rows.sheet.var is None else namings(rows.sheet),
        matrix=data.selection.layout.matrix or "",
        id_column=data.selection.layout.id_column or "",
        any_counts=are_counts,
        label_type=rows.label_type,
    )
    model = Annotator(classifier.classes_, source, fit.model, preprocessing, record)
    scores = Scores(fit.data.codes, fit.training, fit.left_out)
    return Fitted(classifier, model, X, scores, forecast, group_gain, notes)


def _complement(rate: float | None) -> float | None:
    return None if rate is None else 1 - rate


def _forecast(classifier: RebalancedClassifier, fit: Fit) -> RebalancedForecast | None:
    return RebalancedForecast(classifier, fit) if is_balanced(classifier) else None
