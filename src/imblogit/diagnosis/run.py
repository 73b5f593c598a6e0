"""Read, fit and examine."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.executors import connected, together
from imblogit.core.files import check_writable, refuse_overwriting
from imblogit.diagnosis import targets
from imblogit.diagnosis.experience import Experience
from imblogit.diagnosis.findings import Findings, by_group, examine
from imblogit.diagnosis.held_out import HeldOut
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.outlook import outlooks
from imblogit.diagnosis.preprocessing import Preprocessing
from imblogit.diagnosis.result import OUTPUTS, Diagnosis
from imblogit.diagnosis.scorer import Scorer, left_out_logits
from imblogit.diagnosis.verdict import verdict
from imblogit.diagnosis.words import Words, visible
from imblogit.estimators.forecasting.blends import BlendForecast, is_balanced
from imblogit.estimators.forecasting.groups import gain_from_groups
from imblogit.estimators.rebalanced import RebalancedClassifier, checked_objective
from imblogit.readers.formats import as_path
from imblogit.readers.labelled import Labelled, read_labelled, with_all_features
from imblogit.readers.matching import namings
from imblogit.readers.sheet import Layout


def diagnose(
    data: Any,
    *,
    label: str | None = None,
    labels: Any = None,
    groups: str | None = None,
    positive: str | None = None,
    ignore: Collection[str] = (),
    objective: str = "balanced",
    recall: float | None = None,
    false_positive_rate: float | None = None,
    normalise: bool | None = None,
    top_features: int | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    matrix: str | None = None,
    id_column: str | None = None,
    header: bool | None = None,
    labels_header: bool | None = None,
    transpose: bool = False,
    test: Any = None,
    test_label: str | None = None,
    test_labels: Any = None,
    test_matrix: str | None = None,
    out: str | Path | None = None,
    parquet: bool = False,
    dask: str | None = None,
) -> Diagnosis:
    """Fit a rebalanced classifier, and find its honest errors on new rows.

    `data` and `test` are each an AnnData (in memory, backed or lazy), a DataFrame, a matrix or a
    path. The keywords are the options of `imblogit diagnose --help`; `labels` may also be an array,
    a Series or a DataFrame. With `out`, the result is saved there too. The data is not changed.

    >>> from sklearn.datasets import load_wine
    >>> diagnose(load_wine(as_frame=True).frame, label="target").classes.n.tolist()
    [59, 71, 48]
    """
    inputs = [as_path(source) for source in (data, labels, test, test_labels)]
    if out is not None:
        refuse_overwriting([Path(out, name) for name in OUTPUTS], inputs)
        check_writable(Path(out).expanduser())
    if test is None and not (test_label is test_labels is test_matrix is None):
        raise InputError("--test-label, --test-labels and --test-matrix need --test.")
    ignore, drop, keep = (
        [each] if isinstance(each, str) else each for each in (ignore, drop, keep)
    )
    layout, objective = Layout(matrix, id_column, header, transpose), checked_objective(objective)
    style = "{desc} {bar:12} {n}/{total} [{elapsed}]"
    stages = tqdm(total=3, desc="Reading", leave=False, bar_format=style, disable=None)
    with stages as progress, connected(dask):
        named: dict[str, Any] = {"label": label, "labels_header": labels_header}
        rows = read_labelled(data, layout, labels=labels, groups=groups, not_ids=keep, **named)
        rows, positive, lumped = targets.chosen_classes(rows, ignore, positive)
        rows = with_all_features(rows, [label, groups], drop, keep)

        _advance(progress, "Fitting" if groups is None else f"Fitting without each {groups}")
        steps, X, notes = Preprocessing.fit(rows.sheet, normalise, top_features)
        fit = targets.requested(rows.labels, positive, objective, recall, false_positive_rate)
        trained, training = fit.fit_and_score(X, rows.labels, rows.groups)

        _advance(progress, "Examining")
        known, forecast, more_groups = together(
            partial(Experience.of, fit, trained, bool(steps.base)),
            partial(BlendForecast, fit, trained) if is_balanced(fit) else lambda: None,
            partial(gain_from_groups, trained),
        )
        codes = trained.codes
        del trained
        names = [rows.sheet.features] if rows.sheet.var is None else namings(rows.sheet)
        where = matrix or "", id_column or ""
        model = Model(fit.classes_, names, steps, Scorer.of(fit), objective, known, *where)
        used = np.array(names[0], object)[steps.used]
        findings = examine(fit, training, codes, used, known.reference)
        table = _logit_table(model, fit, rows, training)
        summary = _summary(findings, fit, table) | vars(Words.of(rows.sheet))
        summary |= {"data": _name(data), "features": len(used), "groups": groups, "test": None}
        summary |= {"normalised": bool(steps.base), "unlabelled_rows": rows.unlabelled}
        hard = outlooks(forecast, fit.classes_) if forecast else []
        summary["more_rows"] = forecast and {each.name: each.plain(summary["row"]) for each in hard}
        summary["more_groups"] = more_groups
        classes, notes = findings.classes, [*rows.sheet.notes, *notes]
        if copies := len(table) - classes.n.sum():
            notes.append(
                f"Rows that are copies or near-copies of others: {copies:,}. Each was counted "
                "once, and left out with its original."
            )
        sentences = verdict(classes, summary, [] if groups else targets.confounders(rows, label))

        if test is not None:
            named |= {
                "label": test_label or label,
                "labels": test_labels,
                "not_ids": model.all_names(),
            }
            new = read_labelled(test, model.layout(replace(layout, matrix=test_matrix)), **named)
            new = new.take(~pd.Series(new.labels).isin(ignore).to_numpy())
            held_out = HeldOut.of(_name(test, "the test data"), model, new, X, lumped)
            said, first = held_out.sentences(classes)
            sentences.insert(0 if first else 1, said)
            classes, notes = classes.join(held_out.errors), notes + held_out.notes
            summary["test"], summary["balanced_error"]["test"] = (
                held_out.name,
                classes.test_error.mean(),
            )
    words = {"verdict": list(map(visible, sentences)), "notes": list(map(visible, notes))}
    summary = words | summary | {"classes": _plain(classes)}
    result = Diagnosis(
        classes, findings.confusion, table, model, summary, findings, forecast, inputs
    )
    if out is not None:
        result.save(out, parquet=parquet)
    return result


def _summary(findings: Findings, fit: RebalancedClassifier, table: pd.DataFrame) -> dict[str, Any]:
    classes = findings.classes
    others = {"training": classes.training_error.mean(), "before": classes.error_before.mean()}
    return {
        "rows": len(table),
        "balanced_error": metrics.balanced_error(classes) | others,
        "objective": fit.objective,
        "objectives": _plain(findings.objectives),
        "threshold": np.asarray(fit.threshold_).tolist(),
        "confusion": findings.confusion.to_numpy().tolist(),
        "by_group": _plain(by_group(table)) if "group" in table else None,
    } | findings.calibration


def _logit_table(
    model: Model, fit: RebalancedClassifier, rows: Labelled, training: Array
) -> pd.DataFrame:
    """Each row's training and left-out logits, and the prediction that goes with the latter."""
    table = model.table(rows.sheet, model.scorer, left_out_logits(fit), fit.objective)
    table.reset_index(inplace=True)
    table.insert(1, "label", rows.labels)
    if rows.groups is not None:
        table.insert(2, "group", rows.groups)
    parts = []
    for kind, values in (("training", training), ("loo", fit.loo_decision_)):
        values = np.outer(values, [-1, 1]) if values.ndim == 1 else values
        parts.append(
            pd.DataFrame(values, columns=[f"{kind}_logit_{c}" for c in fit.classes_], copy=False)
        )
    return pd.concat([table, *parts], axis=1)


def _plain(table: pd.DataFrame) -> dict[str, Any]:
    return json.loads(table.to_json(orient="index", double_precision=12))


def _name(data: Any, otherwise: str = "") -> str:
    return path.name if (path := as_path(data)) else otherwise or f"the {type(data).__name__}"


def _advance(progress: tqdm, stage: str) -> None:
    progress.update()
    progress.set_description_str(stage)
