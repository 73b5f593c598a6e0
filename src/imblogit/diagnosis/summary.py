"""The numbers that `diagnose` writes."""

import json
from typing import Any

import numpy as np
import pandas as pd

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.diagnosis.findings import Findings
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.verdict import verdict
from imblogit.estimators.linear import decide
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.readers.labelled import Labelled


def add_test_errors(model: Model, rows: Labelled, y: Array, classes: pd.DataFrame) -> list[str]:
    """Add the held-out errors to `classes`, and return notes on the test file."""
    known = np.isin(y, classes.index)
    if not known.any():
        raise InputError(
            f"{rows.sheet.path} has none of the training classes; it has {listing(np.unique(y))}."
        )
    codes = classes.index.get_indexer(y[known])
    errors = metrics.class_errors(codes, decide(model.decide(rows.sheet))[known] != codes)
    errors = errors.reindex(range(len(classes))).fillna({"n": 0}).astype({"n": int})
    for column in errors:
        classes[f"test_{column}"] = errors[column].to_numpy()
    notes = [f"Test file: {note}" for note in rows.notes]
    if not known.all():
        notes.append(
            f"Test file: {np.sum(~known):,} rows of unseen classes were dropped: "
            f"{listing(np.unique(y[~known]))}."
        )
    return notes


def summarise(
    findings: Findings, classifier: RebalancedClassifier, groups: str | None
) -> dict[str, Any]:
    classes = findings.classes
    balanced = metrics.balanced_error(classes)
    balanced |= {"training": classes.training_error.mean(), "before": classes.error_before.mean()}
    if "test_error" in classes:
        balanced["test"] = classes.test_error.mean()
    return {
        "verdict": verdict(classes, balanced, groups),
        "balanced_error": balanced,
        "classes": json.loads(classes.to_json(orient="index", double_precision=12)),
        "threshold": np.asarray(classifier.threshold_).tolist(),
    } | findings.calibration


def logit_table(model: Model, rows: Labelled, y: Array, training: Array) -> pd.DataFrame:
    """Each row's training and left-out logits, and the prediction that goes with the latter."""
    left_out, classes = model.classifier.loo_decision_, model.classifier.classes_
    table = model.predictions(rows.sheet.row_names(), left_out)
    table.insert(1, "label", y)
    if rows.groups is not None:
        table.insert(2, "group", rows.groups)
    names = classes[1:] if len(classes) == 2 else classes
    logits = [
        pd.DataFrame(values.reshape(len(y), -1), columns=[f"{kind}_logit_{name}" for name in names])
        for kind, values in (("training", training), ("loo", left_out))
    ]
    return pd.concat([table, *logits], axis=1)
