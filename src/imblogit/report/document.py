"""A summary as the content of summary.json, which docs/reference.md describes."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from imblogit import metrics
from imblogit.core.words import visible
from imblogit.diagnosis.summary import Summary
from imblogit.diagnosis.views.comparison import Comparison
from imblogit.forecasting.learning_curves import LearningCurve
from imblogit.report.advice import about_rows
from imblogit.report.verdict import details, notes, verdict


def document(summary: Summary) -> dict[str, Any]:
    data, findings = summary.data, summary.findings
    balanced_error = asdict(summary.balanced_error)
    if summary.test:
        balanced_error["test"] = summary.test.errors.test_error.mean()
    more_rows = None
    if summary.learning_curves is not None:
        more_rows = {curve.name: _curve(curve, data.row_noun) for curve in summary.learning_curves}
    return {
        "verdict": [visible(sentence) for sentence in verdict(summary)],
        "details": [visible(sentence) for sentence in details(summary)],
        "notes": [visible(note) for note in notes(summary)],
        "rows": len(summary.rows),
        "balanced_error": balanced_error,
        "objective": summary.objective,
        "prevalence": None if summary.prevalence is None else summary.prevalence.tolist(),
        "objectives": _by_row(findings.objectives),
        "threshold": np.asarray(summary.threshold).tolist(),
        "confusion": findings.confusion.to_numpy().tolist(),
        "by_group": None if summary.by_group is None else _by_row(summary.by_group),
        "brier": findings.calibration.brier,
        "calibration_error": findings.calibration.error,
        "row": data.row_noun,
        "feature": data.feature_noun,
        "data": data.name,
        "features": data.features,
        "groups": data.groups,
        "as_independent": asdict(summary.as_independent) if summary.as_independent else None,
        "test": summary.test.name if summary.test else None,
        "normalised": data.normalised,
        "unlabelled_rows": data.unlabelled_rows,
        "more_rows": more_rows,
        "more_groups": asdict(summary.group_gain) if summary.group_gain else None,
        "classes": _by_row(summary.classes),
        "views": None if summary.views is None else _by_row(summary.views.table),
        "best_view": _best_view(summary.views),
    }


def _best_view(views: Comparison | None) -> dict[str, Any] | None:
    if views is None or not views.are_given:
        return None
    return {"view": str(views.best), **metrics.balanced_error(views.single)}


def _curve(curve: LearningCurve, row_noun: str) -> dict[str, Any]:
    return {
        **curve.errors.reset_index().to_dict("list"),
        "rows": curve.rows,
        "from_others": curve.from_others,
        "sentence": about_rows(curve, row_noun),
    }


def _by_row(table: pd.DataFrame) -> dict[str, Any]:
    """With Python's own numbers, and None for NaN."""
    return json.loads(table.to_json(orient="index", double_precision=12))
