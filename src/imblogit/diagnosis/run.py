"""Read, fit, examine and write."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from imblogit import metrics
from imblogit.arrays import Array
from imblogit.diagnosis.findings import Findings, examine
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.preprocessing import Preprocessing, variances
from imblogit.diagnosis.report import render
from imblogit.diagnosis.spreadsheet import write_csv
from imblogit.diagnosis.verdict import verdict
from imblogit.errors import listing, unknown
from imblogit.estimators.linear import decide
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.files import check_writable, refuse_overwriting, whole_folder
from imblogit.readers.labelled import Labelled, read_labelled
from imblogit.readers.sheet import loose

_OUTPUTS = ("report.html", "summary.json", "logits.csv", "model.npz")


def diagnose(
    data: Path,
    out: Path,
    *,
    label: str | None = None,
    labels: Path | None = None,
    positive: str | None = None,
    groups: str | None = None,
    id_column: str | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    matrix: str | None = None,
    normalise: bool | None = None,
    top_features: int | None = None,
    recall: float | None = None,
    false_positive_rate: float | None = None,
    test: Path | None = None,
    test_labels: Path | None = None,
) -> dict[str, Any]:
    """Write the report, summary, logits and model into `out`, and return the summary."""
    refuse_overwriting([out / name for name in _OUTPUTS], [data, labels, test, test_labels])
    check_writable(out)
    if test is None and test_labels is not None:
        raise ValueError("--test-labels needs --test.")
    layout: dict[str, Any] = {"label": label, "id_column": id_column, "matrix": matrix}
    progress = tqdm(
        total=4, desc="Reading", leave=False, bar_format="{desc} {bar:12} {n}/{total} [{elapsed}]"
    )
    with progress:
        rows = read_labelled(data, labels=labels, groups=groups, drop=drop, keep=keep, **layout)
        features = rows.sheet.features
        held_out = test and read_labelled(test, labels=test_labels, features=features, **layout)
        positive = None if positive is None else _class_named(str(positive), rows.labels)
        y = _targets(rows.labels, positive, rows.labels)

        _advance(progress, "Fitting" if groups is None else f"Fitting without each {groups}")
        preprocessing = Preprocessing.choose(rows.sheet, normalise, top_features)
        X = preprocessing.apply(rows.sheet)
        classifier = RebalancedClassifier(recall=recall, false_positive_rate=false_positive_rate)
        classifier.fit(X, y, rows.groups)
        model = Model(features, preprocessing, classifier, matrix or "", id_column or "")

        _advance(progress, "Examining")
        training, codes = classifier.decision_function(X), np.searchsorted(classifier.classes_, y)
        used = np.array(features)[preprocessing.used]
        findings = examine(classifier, training, codes, used, np.sqrt(variances(X)))
        notes = rows.notes + preprocessing.notes(len(features)) + _lookalikes(rows.labels)
        if held_out:
            notes += _test(
                model, held_out, _targets(held_out.labels, positive, rows.labels), findings.classes
            )
        facts = {
            "data": data.name,
            "rows": len(y),
            "features": len(used),
            "unlabelled_rows": rows.unlabelled,
        }
        facts |= {
            "groups": groups,
            "test": test and test.name,
            "normalised": preprocessing.normalise,
            "notes": notes,
        }
        summary = _summary(findings, classifier, groups) | facts

        _advance(progress, "Writing")
        page = render(findings, summary)
    with whole_folder(out) as folder:
        (folder / "report.html").write_text(page, encoding="utf-8")
        (folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        write_csv(_logits(model, rows, y, training), folder / "logits.csv")
        model.save(folder / "model.npz")
    return summary


def _advance(progress: tqdm, stage: str) -> None:
    progress.update()
    progress.set_description_str(stage)


def _class_named(name: str, labels: Array) -> str:
    known = np.unique(labels).tolist()
    found = [name] if name in known else [other for other in known if loose(other) == loose(name)]
    if len(found) != 1:
        raise ValueError(unknown("class", name, known))
    return found[0]


def _targets(labels: Array, positive: str | None, training_labels: Array) -> Array:
    if positive is None or len(np.unique(training_labels)) == 2:
        return labels
    return np.where(labels == positive, positive, "others" if positive == "rest" else "rest")


def _lookalikes(labels: Iterable[str]) -> list[str]:
    names = pd.Series(sorted(set(labels)))
    twins = names[names.map(loose).duplicated(keep=False)]
    return [f"These classes differ only in letter case, and were kept apart: {listing(twins)}."] * (
        len(twins) > 0
    )


def _test(model: Model, rows: Labelled, y: Array, classes: pd.DataFrame) -> list[str]:
    """Add the held-out errors to `classes`, and return notes on the test file."""
    known = np.isin(y, classes.index)
    if not known.any():
        raise ValueError(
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


def _summary(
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


def _logits(model: Model, rows: Labelled, y: Array, training: Array) -> pd.DataFrame:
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
