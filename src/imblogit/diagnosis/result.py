"""What `diagnose` returns."""

import html
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from imblogit.core.errors import InputError
from imblogit.core.files import refuse_overwriting, whole
from imblogit.diagnosis.findings import Findings
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.planning import plan
from imblogit.diagnosis.report import render
from imblogit.diagnosis.spreadsheet import write_csv
from imblogit.diagnosis.storage import save
from imblogit.estimators.forecasting.blends import ONLY_BALANCED, BlendForecast

OUTPUTS = ("report.html", "summary.json", "logits.csv", "logits.parquet", "model.npz")


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """In a notebook it shows its report, and printed it gives its verdict.

    Attributes
    ----------
    classes : DataFrame
        By class: `n`, the left-out `error` from `low` to `high`, `precision`, `f1` and more.
    confusion : DataFrame
        Left-out counts, with a row for each class and a column for each prediction.
    rows : DataFrame
        Each training row's label, left-out prediction, probabilities and logits.
    model : Model
        With `predict` and `annotate`.
    summary : dict
        The content of summary.json.
    """

    classes: pd.DataFrame
    confusion: pd.DataFrame
    rows: pd.DataFrame
    model: Model
    summary: dict[str, Any]
    findings: Findings
    forecast: BlendForecast | None
    inputs: list[Path | None]

    @cached_property
    def report(self) -> str:
        """One self-contained HTML page."""
        return render(self.findings, self.summary, self.rows)

    def plan(self, target_error: float) -> dict[str, Any]:
        """The rows of each class that this balanced error would take, as `imblogit plan --json`."""
        if self.forecast is None:
            raise InputError(ONLY_BALANCED)
        return plan(self.forecast, self.model.classes, target_error)

    def save(self, folder: str | Path, *, parquet: bool = False) -> None:
        """Write report.html, summary.json, logits.csv and model.npz, all together or not at all.

        With `parquet`, logits.parquet takes the place of logits.csv.
        """
        folder, page = Path(folder).expanduser(), self.report
        refuse_overwriting([folder / name for name in OUTPUTS], self.inputs)
        with whole(folder) as draft:
            draft.mkdir()
            (draft / "report.html").write_text(page, encoding="utf-8")
            (draft / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")
            if parquet:
                self.rows.to_parquet(draft / "logits.parquet", index=False)
            else:
                write_csv(self.rows, draft / "logits.csv")
            save(self.model, draft / "model.npz")
        # An earlier run's would not go with this model.
        (folder / ("logits.csv" if parquet else "logits.parquet")).unlink(missing_ok=True)

    def __repr__(self) -> str:
        return "\n".join(self.summary["verdict"] + [f"Note: {n}" for n in self.summary["notes"]])

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles out of the notebook.
        size = "width: 100%; height: 48rem; border: 0"
        return f'<iframe sandbox style="{size}" srcdoc="{html.escape(self.report)}"></iframe>'
