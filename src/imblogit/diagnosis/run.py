"""Read, fit, examine and write."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from imblogit.core.errors import InputError
from imblogit.core.files import check_writable, refuse_overwriting, whole
from imblogit.diagnosis.findings import examine
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.preprocessing import Preprocessing, variances
from imblogit.diagnosis.report import render
from imblogit.diagnosis.spreadsheet import write_csv
from imblogit.diagnosis.summary import add_test_errors, logit_table, summarise
from imblogit.diagnosis.targets import class_named, lookalikes, requested, targets
from imblogit.readers.labelled import read_labelled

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
        raise InputError("--test-labels needs --test.")
    layout: dict[str, Any] = {"label": label, "id_column": id_column, "matrix": matrix}
    progress = tqdm(
        total=4, desc="Reading", leave=False, bar_format="{desc} {bar:12} {n}/{total} [{elapsed}]"
    )
    with progress:
        rows = read_labelled(data, labels=labels, groups=groups, drop=drop, keep=keep, **layout)
        features = rows.sheet.features
        held_out = test and read_labelled(test, labels=test_labels, features=features, **layout)
        positive = None if positive is None else class_named(str(positive), rows.labels)
        y = targets(rows.labels, positive, rows.labels)

        _advance(progress, "Fitting" if groups is None else f"Fitting without each {groups}")
        preprocessing = Preprocessing.choose(rows.sheet, normalise, top_features)
        X = preprocessing.apply(rows.sheet)
        classifier = requested(y, positive, recall, false_positive_rate).fit(X, y, rows.groups)
        model = Model(features, preprocessing, classifier, matrix or "", id_column or "")

        _advance(progress, "Examining")
        training, codes = classifier.decision_function(X), np.searchsorted(classifier.classes_, y)
        used = np.array(features)[preprocessing.used]
        findings = examine(classifier, training, codes, used, np.sqrt(variances(X)))
        notes = rows.notes + preprocessing.notes(len(features)) + lookalikes(rows.labels)
        if copies := len(y) - findings.classes.n.sum():
            notes.append(
                f"{copies:,} rows are copies or near-copies of others. Each was counted once, and "
                "left out with its original."
            )
        if held_out:
            notes += add_test_errors(
                model, held_out, targets(held_out.labels, positive, rows.labels), findings.classes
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
        summary = summarise(findings, classifier, groups) | facts

        _advance(progress, "Writing")
        page = render(findings, summary)
    with whole(out) as folder:
        folder.mkdir()
        (folder / "report.html").write_text(page, encoding="utf-8")
        (folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        write_csv(logit_table(model, rows, y, training), folder / "logits.csv")
        model.save(folder / "model.npz")
    return summary


def _advance(progress: tqdm, stage: str) -> None:
    progress.update()
    progress.set_description_str(stage)
