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
from imblogit.diagnosis.dependence.groupings import groupings
from imblogit.diagnosis.dependence.search import LEAST_CHANGE, NO_DEPENDENCE, Dependence, search
from imblogit.diagnosis.giveaways import Giveaway, giveaway
from imblogit.diagnosis.reading import TrainingData
from imblogit.estimators.copies import refuse_oversampled
from imblogit.estimators.linear import rarer_class
from imblogit.forecasting.groups import GroupGain, gain_from_groups
from imblogit.forecasting.rebalanced import RebalancedForecast, is_balanced
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.matching import namings
from imblogit.readers.sheet import with_text_keys
from imblogit.rebalanced.classifier import (
    RebalancedClassifier,
    doubts,
    fit_to,
    refitted,
    training_set,
)
from imblogit.rebalanced.fitting import Fit


@dataclass(frozen=True)
class Scores:
    """The distinct rows' classes, and their scores (rows × classes), whose largest decides."""

    codes: Array
    training: Array
    left_out: Array

    def take(self, rows: Array | slice) -> "Scores":
        return Scores(self.codes[rows], self.training[rows], self.left_out[rows])


@dataclass(frozen=True)
class Fitted:
    """X has the model's values of the training rows, and `notes` say how those were made.

    There is no `forecast` unless the objective is the balanced one. If the search chose a grouping,
    `as_independent` has the errors without it. `counted` is the training set's.
    """

    classifier: RebalancedClassifier
    model: Annotator
    X: Rows
    scores: Scores
    counted: Array | slice
    doubts: list[str]
    forecast: RebalancedForecast | None
    group_gain: GroupGain | None
    dependence: Dependence
    as_independent: pd.DataFrame | None
    giveaway: Giveaway | None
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
        prevalence=_among_the_fitted(with_text_keys(prevalence), data.set_aside),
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
    if are_counts and not isinstance(rows.sheet.X, Rows):
        refuse_oversampled(rows.sheet.X[:, preprocessing.used], pd.factorize(rows.labels)[0])
    fit, dependence, as_independent = _fit(data, classifier, X, preprocessing.used)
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
    model = Annotator(classifier.classes_, source, fit.model, data.encoding, preprocessing, record)
    scores = Scores(fit.data.codes, fit.training, fit.left_out)
    gives_away = None
    if not rows.sheet.holds_genes:
        estimates = classifier.class_errors_, as_independent
        lowest = min(each.error.mean() for each in estimates if each is not None)
        gives_away = giveaway(classifier, fit.data, model.features, lowest)
    return Fitted(
        classifier=classifier,
        model=model,
        X=X,
        scores=scores,
        counted=fit.data.counted,
        doubts=list(doubts(classifier, fit)),
        forecast=forecast,
        group_gain=group_gain,
        dependence=dependence,
        as_independent=as_independent,
        giveaway=gives_away,
        notes=notes,
    )


def _fit(
    data: TrainingData, classifier: RebalancedClassifier, X: Rows, used: Array
) -> tuple[Fit, Dependence, pd.DataFrame | None]:
    """With the user's groups, or else with any that the rows show and the errors without those."""
    rows = data.rows
    training = training_set(classifier, X, rows.labels, rows.groups)
    dependence = NO_DEPENDENCE
    if data.selection.groups is not False:
        codes = pd.Index(classifier.classes_).get_indexer(rows.labels)
        # The rows of a category share its features, which says nothing about their being related.
        measured = used < len(rows.sheet.features) - data.encoding.category_features
        candidates = groupings(rows, data.selection.label)
        dependence = search(candidates, training, codes, measured, choose=rows.groups is None)
    if dependence.groups is None:
        return fit_to(classifier, training), dependence, None

    fit = fit_to(classifier, training.in_groups(dependence.groups))
    sample = training.sample
    as_independent = refitted(classifier, sample.X, training.codes[sample.held]).class_errors_
    # The search's quick classifier may mind a grouping that the real one does not.
    change = classifier.class_errors_.error.mean() - as_independent.error.mean()
    has_all_rows = len(sample.held) == len(training.codes)
    if has_all_rows and abs(change) < LEAST_CHANGE and not dependence.confounding:
        return fit_to(classifier, training), NO_DEPENDENCE, None
    return fit, dependence, as_independent


def _among_the_fitted(prevalence: Any, set_aside: set[str]) -> Any:
    if not isinstance(prevalence, dict) or set_aside.isdisjoint(prevalence):
        return prevalence
    rest = 1 - sum(share for name, share in prevalence.items() if name in set_aside)
    return {name: share / rest for name, share in prevalence.items() if name not in set_aside}


def _complement(rate: float | None) -> float | None:
    return None if rate is None else 1 - rate


def _forecast(classifier: RebalancedClassifier, fit: Fit) -> RebalancedForecast | None:
    return RebalancedForecast(classifier, fit) if is_balanced(classifier) else None
