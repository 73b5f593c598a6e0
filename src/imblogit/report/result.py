"""What `diagnose` returns."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imblogit.annotation.annotator import Annotator
from imblogit.annotation.storage import save
from imblogit.core.errors import InputError
from imblogit.core.files import atomic_write, refuse_overwriting
from imblogit.core.spreadsheet import write_csv
from imblogit.diagnosis.summary import Summary
from imblogit.forecasting.planning import plan
from imblogit.forecasting.rebalanced import ONLY_BALANCED, RebalancedForecast
from imblogit.report.document import document
from imblogit.report.page import framed, render

OUTPUTS = (
    "report.html",
    "summary.json",
    "logits.csv",
    "logits.parquet",
    "model.npz",
    "directions.npz",
)


class Diagnosis:
    """What `diagnose` found. In a notebook it shows its report, and printed it gives its verdict.

    Parameters
    ----------
    summary : Summary
        The numbers, from `imblogit.diagnosis`.
    model : Model
        The fitted model.
    forecast : RebalancedForecast or None
        What `plan` asks.
    inputs : list of Path or None
        The files that `save` must not write over.

    Attributes
    ----------
    classes : DataFrame
        By class: `n`, the left-out `error` from `low` to `high`, `precision`, `f1` and more.
    confusion : DataFrame
        Left-out counts, with a row for each class and a column for each prediction.
    rows : DataFrame
        Each training row's label, left-out prediction, probabilities and logits.
    views : DataFrame or None
        By view, if there are several: the balanced `error` from `low` to `high`, the `auc`,
        `recall_at_1pct_fpr`, the `gap` to the best view, whether it is surely `worse`, and its
        `weight` in the blend. For the best view's honest error see `summary["best_view"]`.
    mean_differences : dict of DataFrame
        By view, and then by class and feature: the class's mean less that of the other rows. This
        is the direction to steer along. A single matrix of genes has none.
    slopes : dict of DataFrame
        The same for the slope of each view's own classifier, at unit length. It classifies better,
        and steers worse.
    model : Model
        With `predict`, `shares` and `annotate`.
    summary : dict
        The content of summary.json.
    """

    def __init__(
        self,
        summary: Summary,
        model: Annotator,
        forecast: RebalancedForecast | None,
        inputs: list[Path | None],
    ) -> None:
        self.classes: pd.DataFrame = summary.classes
        self.confusion = summary.findings.confusion
        self.rows = model.source.with_label_type(summary.rows.copy(deep=False))
        self.views = summary.views.table if summary.views else None
        self.mean_differences = {}
        self.slopes = {}
        for view, each in summary.directions.items():
            axes = self.classes.index, each.features
            self.mean_differences[view] = pd.DataFrame(each.mean_differences, *axes)
            self.slopes[view] = pd.DataFrame(each.slopes, *axes)
        self.model = model
        self.summary = document(summary)
        self._numbers = summary
        self._forecast = forecast
        self._inputs = inputs

    @cached_property
    def report(self) -> str:
        """The report, as one self-contained HTML page."""
        return render(self._numbers, self.summary)

    def plan(self, target_error: float) -> dict[str, Any]:
        """Find how many training rows of each class a balanced error would take.

        Parameters
        ----------
        target_error : float
            The balanced error to reach, between 0 and 1.

        Returns
        -------
        dict
            The error `now`, and two ways to grow: `rarest_first` and `in_proportion`. Each must
            add from `fewest` to `most` rows. If `fewest` is None, no number will do. If only `most`
            is, these rows cannot tell, and a `pilot` with so many rare rows could. The best guess
            has the `counts` by class, their `error` from `low` to `high`, and whether it `reached`
            the target.
        """
        if self._forecast is None:
            raise InputError(ONLY_BALANCED)
        return plan(self._forecast, self.model.classes, target_error)

    def save(self, folder: str | Path, *, parquet: bool = False) -> None:
        """Write report.html, summary.json, logits.csv and model.npz, all together or not at all.

        With several views of your own it also writes directions.npz.

        Parameters
        ----------
        folder : str or Path
            Where to write them. It is made if it does not exist.
        parquet : bool, default False
            Write logits.parquet in place of logits.csv.
        """
        folder = Path(folder).expanduser()
        page = self.report
        refuse_overwriting([folder / name for name in OUTPUTS], self._inputs)
        with atomic_write(folder) as draft:
            draft.mkdir()
            (draft / "report.html").write_text(page, encoding="utf-8")
            (draft / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")
            if parquet:
                self.rows.to_parquet(draft / "logits.parquet", index=False)
            else:
                write_csv(self._numbers.rows, draft / "logits.csv")
            save(self.model, draft / "model.npz")
            if self.summary["best_view"]:
                self._save_directions(draft / "directions.npz")
            written = {path.name for path in draft.iterdir()}
        # An earlier run's would not go with this model.
        for name in set(OUTPUTS) - written:
            (folder / name).unlink(missing_ok=True)

    def _save_directions(self, path: Path) -> None:
        arrays: dict[str, Any] = {"classes": self.classes.index.to_numpy(str)}
        for view, each in self._numbers.directions.items():
            arrays[f"mean_difference_{view}"] = each.mean_differences
            arrays[f"slope_{view}"] = each.slopes
            arrays[f"features_{view}"] = each.features.astype(str)
        np.savez_compressed(path, **arrays)

    def __repr__(self) -> str:
        notes = [f"Note: {note}" for note in self.summary["notes"]]
        return "\n".join([*self.summary["verdict"], *notes])

    def _repr_html_(self) -> str:
        return framed(self.report)
