"""Everything that a diagnosis found, as numbers and tables. `imblogit.report` words it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.diagnosis import row_table
from imblogit.diagnosis.dependence.confounding import Confounding
from imblogit.diagnosis.evaluation import Evaluation
from imblogit.diagnosis.findings import Findings
from imblogit.diagnosis.fitting import Fitted
from imblogit.diagnosis.giveaways import Giveaway
from imblogit.diagnosis.views.comparison import Comparison
from imblogit.diagnosis.views.directions import Directions
from imblogit.forecasting.groups import GroupGain
from imblogit.forecasting.learning_curves import LearningCurve, learning_curves


@dataclass(frozen=True)
class Description:
    """What was diagnosed. `notes` say what was done to it on the way to the classifier."""

    name: str
    row_noun: str
    feature_noun: str
    features: int
    groups: str | None
    normalised: bool
    unlabelled_rows: int
    notes: list[str]


@dataclass(frozen=True)
class BalancedError:
    """The left-out `error` from `low` to `high`; that in `training`; that `before` rebalancing."""

    error: float
    low: float
    high: float
    training: float
    before: float


@dataclass(frozen=True)
class AsIndependent:
    """The balanced error on more rows of the same groups, from a fit to so many `rows`."""

    error: float
    low: float
    high: float
    rows: int


@dataclass(frozen=True)
class Summary:
    """`learning_curves` is None if the objective allows no forecast.

    `prevalence` is None unless the user gave one, and `as_independent` unless the search chose the
    groups. `views` is None if only one was fitted.
    """

    data: Description
    objective: str
    prevalence: Array | None
    threshold: float | Array
    balanced_error: BalancedError
    findings: Findings
    rows: pd.DataFrame
    by_group: pd.DataFrame | None
    as_independent: AsIndependent | None
    confounding: list[Confounding]
    giveaway: Giveaway | None
    doubts: list[str]
    learning_curves: list[LearningCurve] | None
    group_gain: GroupGain | None
    test: Evaluation | None
    views: Comparison | None
    directions: dict[Hashable, Directions]

    @cached_property
    def classes(self) -> pd.DataFrame:
        return self.findings.classes.join(self.test.errors) if self.test else self.findings.classes

    @cached_property
    def suspects(self) -> pd.DataFrame:
        return row_table.suspects(self.rows, self.classes.index.to_numpy())

    @property
    def copies(self) -> int:
        return len(self.rows) - self.classes.n.sum()


def summarise(name: str, fitted: Fitted, findings: Findings, test: Evaluation | None) -> Summary:
    data = fitted.data
    sheet = data.rows.sheet
    model = fitted.model
    dependence = fitted.dependence
    labelled = data.rows
    if chosen := dependence.grouping:
        labelled = replace(labelled, groups=chosen.levels[chosen.codes])
    classes, interval = _with_doubts(findings.classes, dependence.confounding)
    description = Description(
        name=name,
        row_noun=sheet.row_noun,
        feature_noun=sheet.feature_noun,
        features=len(model.preprocessing.used),
        groups=chosen.name if chosen else data.selection.group_name,
        normalised=bool(model.preprocessing.base),
        unlabelled_rows=data.rows.unlabelled,
        notes=[*sheet.notes, *fitted.notes],
    )
    balanced_error = BalancedError(
        **interval,
        training=classes.training_error.mean(),
        before=classes.error_before.mean(),
    )
    rows = row_table.row_table(labelled, fitted)
    has_groups = labelled.groups is not None
    forecast = fitted.forecast
    return Summary(
        data=description,
        objective=model.linear.objective,
        prevalence=None if fitted.classifier.prevalence is None else model.linear.prevalence,
        threshold=fitted.classifier.threshold_,
        balanced_error=balanced_error,
        findings=replace(findings, classes=classes),
        rows=rows,
        by_group=row_table.by_group(rows) if has_groups else None,
        as_independent=_as_independent(fitted.as_independent),
        confounding=dependence.confounding,
        giveaway=fitted.giveaway,
        doubts=fitted.doubts,
        learning_curves=learning_curves(forecast, model.classes) if forecast else None,
        group_gain=fitted.group_gain,
        test=test,
        views=_with_test(fitted.comparison, test),
        directions=fitted.directions,
    )


def _with_test(views: Comparison | None, test: Evaluation | None) -> Comparison | None:
    if not (views and test and test.by_view):
        return views
    return replace(views, table=views.table.assign(test_error=views.table.index.map(test.by_view)))


def _with_doubts(
    classes: pd.DataFrame, confounding: list[Confounding]
) -> tuple[pd.DataFrame, dict[str, float]]:
    """The classes and the balanced error, whose intervals reach a guess's where it is unknown."""
    interval = metrics.balanced_error(classes)
    doubted = [code for each in confounding for code in each.classes]
    if not doubted:
        return classes, interval
    # Of two classes, one cannot be told from its batch without the other.
    is_unknown = np.isin(np.arange(len(classes)), doubted) | (len(classes) == 2)
    guess = np.where(is_unknown, 1 - 1 / len(classes), 0)
    interval["high"] += np.mean(np.maximum(guess - classes.error, 0))
    interval["high"] = min(interval["high"], 1)
    return classes.assign(high=np.maximum(classes.high, guess)), interval


def _as_independent(errors: pd.DataFrame | None) -> AsIndependent | None:
    if errors is None:
        return None
    return AsIndependent(**metrics.balanced_error(errors), rows=int(errors.n.sum()))
