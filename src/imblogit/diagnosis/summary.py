"""Everything that a diagnosis found, as numbers and tables. `imblogit.report` words it."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.diagnosis import row_table, targets
from imblogit.diagnosis.evaluation import Evaluation
from imblogit.diagnosis.findings import Findings
from imblogit.diagnosis.fitting import Fitted
from imblogit.diagnosis.reading import TrainingData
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
class Summary:
    """`learning_curves` is None if the objective allows no forecast.

    `prevalence` is None unless the user gave one.
    """

    data: Description
    objective: str
    prevalence: Array | None
    threshold: float | Array
    balanced_error: BalancedError
    findings: Findings
    rows: pd.DataFrame
    by_group: pd.DataFrame | None
    confounders: list[str]
    learning_curves: list[LearningCurve] | None
    group_gain: GroupGain | None
    test: Evaluation | None

    @cached_property
    def classes(self) -> pd.DataFrame:
        return self.findings.classes.join(self.test.errors) if self.test else self.findings.classes

    @cached_property
    def suspects(self) -> pd.DataFrame:
        return row_table.suspects(self.rows, self.classes.index.to_numpy())

    @property
    def copies(self) -> int:
        return len(self.rows) - self.classes.n.sum()


def summarise(
    data: TrainingData, fitted: Fitted, findings: Findings, test: Evaluation | None
) -> Summary:
    sheet = data.rows.sheet
    model = fitted.model
    classes = findings.classes
    description = Description(
        name=data.name,
        row_noun=sheet.row_noun,
        feature_noun=sheet.feature_noun,
        features=len(model.preprocessing.used),
        groups=data.selection.groups,
        normalised=bool(model.preprocessing.base),
        unlabelled_rows=data.rows.unlabelled,
        notes=[*sheet.notes, *fitted.notes],
    )
    balanced_error = BalancedError(
        **metrics.balanced_error(classes),
        training=classes.training_error.mean(),
        before=classes.error_before.mean(),
    )
    rows = row_table.row_table(data.rows, fitted)
    has_groups = data.rows.groups is not None
    forecast = fitted.forecast
    return Summary(
        data=description,
        objective=model.linear.objective,
        prevalence=None if fitted.classifier.prevalence is None else model.linear.prevalence,
        threshold=fitted.classifier.threshold_,
        balanced_error=balanced_error,
        findings=findings,
        rows=rows,
        by_group=row_table.by_group(rows) if has_groups else None,
        confounders=[] if has_groups else targets.confounders(data.rows, data.selection.label),
        learning_curves=learning_curves(forecast, model.classes) if forecast else None,
        group_gain=fitted.group_gain,
        test=test,
    )
