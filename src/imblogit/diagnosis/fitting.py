"""From the views of labelled rows to the model, and to all else that needs the rows' features."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from imblogit.annotation.annotator import Annotator
from imblogit.annotation.blend import Blend
from imblogit.annotation.training_record import LeftOutRecord, TrainingRecord
from imblogit.core.arrays import Array
from imblogit.core.executors import together
from imblogit.core.rows import Rows
from imblogit.diagnosis.dependence.groupings import groupings
from imblogit.diagnosis.dependence.search import LEAST_CHANGE, NO_DEPENDENCE, Dependence, search
from imblogit.diagnosis.giveaways import Giveaway, giveaway
from imblogit.diagnosis.preparing import Prepared
from imblogit.diagnosis.reading import Selection, TrainingData
from imblogit.diagnosis.views.comparison import Comparison
from imblogit.diagnosis.views.directions import Directions
from imblogit.diagnosis.views.outcome import Outcome
from imblogit.diagnosis.views.several import (
    Concept,
    Views,
    ViewScores,
    blend_views,
    in_groups,
    score_views,
)
from imblogit.diagnosis.views.transformed import fit_one_view
from imblogit.forecasting.groups import GroupGain, gain_from_groups
from imblogit.forecasting.rebalanced import RebalancedForecast, is_balanced
from imblogit.readers.sheet import View
from imblogit.rebalanced import fitting
from imblogit.rebalanced.classifier import (
    RebalancedClassifier,
    adopt,
    doubts,
    request_of,
    training_set,
)
from imblogit.rebalanced.decisions import OBJECTIVES
from imblogit.rebalanced.scores import class_errors
from imblogit.rebalanced.training_set import TrainingSet, without_copies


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
    """`data` and X, the model's values, are the leading view's. `notes` say how those were made.

    There is no `forecast` unless the objective is the balanced one. If the search chose a grouping,
    `as_independent` has the errors without it. `counted` is the training set's.
    """

    data: TrainingData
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
    comparison: Comparison | None
    directions: dict[Hashable, Directions]
    notes: list[str]


def fit_models(views: Views, selections: list[Selection]) -> Iterator[Fitted]:
    """One for each label. The rows that a fit holds in memory are let go before it is given."""
    if len(views) == 1:
        (view,) = views.values()
        yield from (_of_one_view(view, selection) for selection in selections)
        return
    concepts = [Concept.of(views, selection) for selection in selections]
    for concept, scores in zip(concepts, score_views(views, concepts), strict=True):
        yield _of_several_views(views, concept, scores)


def _of_one_view(view: View, selection: Selection) -> Fitted:
    prepared = Prepared.of(view, selection)
    rows = prepared.data.rows
    classifier = prepared.data.classifier()
    data = training_set(classifier, prepared.X, rows.labels, rows.groups)
    request = request_of(classifier, data.codes)
    dependence = _dependence(prepared, data)
    if dependence.groups is None:
        return _fitted(classifier, fit_one_view(prepared, data, request), dependence, None)

    grouped = fit_one_view(prepared, data.in_groups(dependence.groups), request)
    held = data.sample.held
    if len(held) == len(data.codes) or grouped.transforms:
        independent = fit_one_view(prepared, data, request)
        return _unless_idle(classifier, grouped, independent, dependence)
    # Large data is spared a second pass.
    sample = without_copies(Rows.of(data.sample.X), data.codes[held], None, classifier.classes_)
    return _fitted(classifier, grouped, dependence, _errors(fitting.fit(sample, request)))


def _of_several_views(views: Views, concept: Concept, scores: ViewScores) -> Fitted:
    """Related rows flatter the best view most, so that one is searched."""
    independent = blend_views(views, concept, scores)
    dependence = _dependence(independent.lead, independent.own.data)
    if dependence.groups is None:
        return _fitted(concept.classifier, independent, dependence, None)
    grouped = in_groups(views, concept, dependence.groups)
    return _unless_idle(concept.classifier, grouped, independent, dependence)


def _dependence(prepared: Prepared, data: TrainingSet) -> Dependence:
    """It has no groups if the user gave some, or said that there are none."""
    rows, selection = prepared.data.rows, prepared.data.selection
    if selection.groups is False:
        return NO_DEPENDENCE
    # The rows of a category share its features, which says nothing about their being related.
    own_features = len(rows.sheet.features) - prepared.data.encoding.category_features
    measured = prepared.preprocessing.used < own_features
    candidates = groupings(rows, selection.label)
    return search(candidates, data, prepared.codes, measured, choose=rows.groups is None)


def _unless_idle(
    classifier: RebalancedClassifier, grouped: Outcome, independent: Outcome, dependence: Dependence
) -> Fitted:
    """The search's quick classifier may mind a grouping that the real ones do not."""
    pairs = (grouped.fit, independent.fit), (grouped.own, independent.own)
    changes = [
        _errors(first).error.mean() - _errors(second).error.mean() for first, second in pairs
    ]
    if np.abs(changes).max() < LEAST_CHANGE and not dependence.confounding:
        return _fitted(classifier, independent, NO_DEPENDENCE, None)
    return _fitted(classifier, grouped, dependence, _errors(independent.fit))


def _errors(fit: fitting.Fit) -> pd.DataFrame:
    return class_errors(fit.data, fit.training, fit.left_out, fit.unrelated_views)


def _fitted(
    classifier: RebalancedClassifier,
    outcome: Outcome,
    dependence: Dependence,
    as_independent: pd.DataFrame | None,
) -> Fitted:
    lead, fit = outcome.lead, outcome.fit
    adopt(classifier, fit)
    model, forecast, group_gain = together(
        partial(_model, classifier, outcome),
        partial(_forecast, classifier, fit),
        partial(gain_from_groups, fit.data),
    )
    gives_away = None
    # Only a single table can be refitted without some columns, for a comparable error.
    if not (lead.data.rows.sheet.holds_genes or outcome.others):
        estimates = classifier.class_errors_, as_independent
        lowest = min(each.error.mean() for each in estimates if each is not None)
        gives_away = giveaway(classifier, fit.data, model.features, lowest)
    return Fitted(
        data=lead.data,
        classifier=classifier,
        model=model,
        X=lead.X,
        scores=Scores(fit.data.codes, fit.training, fit.left_out),
        counted=fit.data.counted,
        doubts=list(doubts(classifier, fit)),
        forecast=forecast,
        group_gain=group_gain,
        dependence=dependence,
        as_independent=as_independent,
        giveaway=gives_away,
        comparison=outcome.comparison,
        directions=outcome.directions,
        notes=[*lead.notes, *outcome.notes],
    )


def _model(classifier: RebalancedClassifier, outcome: Outcome) -> Annotator:
    lead, fit, own = outcome.lead, outcome.fit, outcome.own
    n_eff = classifier.effective_rows_
    own_n_eff = n_eff if own is fit else _errors(own).n_eff.to_numpy()
    record = TrainingRecord.of(own, own_n_eff, lead.preprocessing.base)
    blend = None
    if outcome.comparison:
        left_out = LeftOutRecord.of(fit, n_eff)
        blend = Blend(fit.model, left_out, outcome.others, outcome.transforms, outcome.log_totals)
    if outcome.comparison and outcome.comparison.are_given:
        record = _as_picked(record, outcome.comparison, own.model.objective)
    return Annotator(
        classes=classifier.classes_,
        source=replace(lead.source, views=outcome.names),
        linear=own.model,
        encoding=lead.data.encoding,
        preprocessing=lead.preprocessing,
        record=record,
        blend=blend,
    )


def _as_picked(record: TrainingRecord, views: Comparison, objective: str) -> TrainingRecord:
    """The best view's own errors were flattered by its being picked, under any objective."""
    errors = record.left_out.errors
    optimism = views.single.error.to_numpy() - errors[OBJECTIVES.index(objective)]
    errors = np.clip(errors + optimism, 0, 1)
    left_out = replace(record.left_out, errors=errors, n_eff=views.single.n_eff.to_numpy())
    return replace(record, left_out=left_out)


def _forecast(classifier: RebalancedClassifier, fit: fitting.Fit) -> RebalancedForecast | None:
    return RebalancedForecast(classifier, fit) if is_balanced(classifier) else None
