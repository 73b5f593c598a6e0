"""The model's errors on a separate test set."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from imblogit import metrics
from imblogit.annotation import notes as prediction_notes
from imblogit.annotation.prediction import Settings
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.rows import Rows
from imblogit.diagnosis.fitting import Fitted
from imblogit.diagnosis.reading import Selection, TrainingData, name_of, read_test
from imblogit.diagnosis.targets import against_the_rest
from imblogit.estimators.copies import count_repeated
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import Sheet, loose


@dataclass(frozen=True)
class Evaluation:
    """`errors` has the columns test_n, test_error, test_low and test_high, by class.

    `repeated` counts the test rows that are training rows. `cautions` are a `Prediction`'s.
    `by_view` has the balanced error of each of the user's views alone.
    """

    name: str
    errors: pd.DataFrame
    repeated: int
    cautions: list[str]
    notes: list[str]
    by_view: dict[Hashable, float]


def evaluate(test: Any, selection: Selection, fitted: Fitted) -> Evaluation:
    model = fitted.model
    rows = read_test(test, selection, model.source)
    labels = _as_in_training(rows, model.classes, fitted.data)
    codes = pd.Index(model.classes).get_indexer(labels)
    known = codes >= 0
    if not known.any():
        theirs = listing(sorted(set(labels)))
        raise InputError(f"{rows.sheet.path} has none of the training classes; it has {theirs}.")

    prediction = model.apply(rows.sheet, Settings())
    wrong = prediction.table.predicted.to_numpy() != labels
    errors = metrics.class_errors(codes[known], wrong[known]).reindex(range(len(model.classes)))
    errors = errors.fillna({"n": 0}).astype({"n": int}).set_axis(model.classes)

    notes = [*prediction.notes, *prediction_notes.findings(prediction)]
    if not known.all():
        unseen = listing(sorted(set(labels[~known])))
        notes.append(f"{np.sum(~known):,} rows of unseen classes were dropped: {unseen}.")
    return Evaluation(
        name=name_of(test, otherwise="the test data"),
        errors=errors.add_prefix("test_"),
        repeated=count_repeated(prediction.X, fitted.X),
        cautions=prediction_notes.cautions(prediction),
        notes=notes,
        by_view=dict(_errors_by_view(rows.sheet, prediction.X, codes, fitted)),
    )


def _errors_by_view(
    sheet: Sheet, lead: Rows, codes: Array, fitted: Fitted
) -> Iterator[tuple[Hashable, float]]:
    """But for a view that lacks features. A row of an unseen class has the code −1."""
    views, blend = fitted.comparison, fitted.model.blend
    if not (views and blend and sheet.others and sheet.others.views):
        return
    others = {view.name: view for view in blend.views}
    known = codes >= 0
    for name, (slopes, intercepts) in views.rules.items():
        X = lead if name == views.best else others[str(name)].converted(sheet).X
        if X.width == slopes.shape[1]:
            calls = np.argmax(X.products("Testing", slopes) + intercepts, axis=1)
            yield name, metrics.class_errors(codes[known], (calls != codes)[known]).error.mean()


def _as_in_training(rows: Labelled, classes: Array, training: TrainingData) -> Array:
    """The labels in the training data's letter case, and merged as they were there."""
    given = pd.Series(rows.labels)
    respelt = given.map(loose).map({loose(name): name for name in classes}).fillna(given)
    labels = given.where(given.isin(classes), respelt).to_numpy()
    if training.positive is None or not training.has_rest:
        return labels
    if training.positive not in labels:
        problem = unknown("class", training.positive, sorted(set(labels)))
        raise InputError(f"{rows.sheet.path}: {problem}")
    return against_the_rest(labels, training.positive)
