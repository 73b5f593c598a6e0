"""The saved model: plain arrays in an .npz, with a format version and no pickle."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from imblogit.annotation.annotator import Annotator
from imblogit.annotation.limits import NoveltyLimits
from imblogit.annotation.model import Model
from imblogit.annotation.old_formats import EarlyModel, migrated
from imblogit.annotation.reference import Reference
from imblogit.annotation.source import Source
from imblogit.annotation.thinning import Thinned
from imblogit.annotation.training_record import LeftOutRecord, TrainingRecord
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.files import reading
from imblogit.estimators.linear import rows_by_class, stored_rows
from imblogit.preprocessing.encoding import Encoding
from imblogit.preprocessing.steps import Preprocessing
from imblogit.rebalanced.decisions import OBJECTIVES
from imblogit.rebalanced.linear_model import LinearModel

FORMAT = 5
# The entries that hold each part's fields, in the order of those.
_ENTRIES: dict[type, list[str]] = {
    Preprocessing: ["used", "base", "profile", "one_total", "whole", "signed", "genes", "size"],
    Encoding: ["encoded_columns", "encoded_levels", "fills", "gap_share"],
    Reference: ["class_counts", "class_means", "class_variances", "class_factors"],
    NoveltyLimits: ["own_limit", "shared_limit", "fewest_nonzero", "pool"],
    LeftOutRecord: ["left_out_logits", "left_out_codes", "left_out_errors", "left_out_n_eff"],
    Thinned: ["class_detected", "thinned_means", "thinned_variances", "thinned_logits"],
}
# The axes of each array: K classes, S scores, O objectives, d used features, D features in all,
# a other namings, e added features, r factors, n rows and L levels of depth.
_AXES = {
    "classes": "K",
    "features": "D",
    "other_names": "aD",
    "used": "d",
    "encoded_columns": "e",
    "encoded_levels": "e",
    "coef": "Sd",
    "intercept": "S",
    "probability_offset": "K",
    "probability_floor": "K",
    "prevalence": "K",
    "objective_shifts": "OK",
    "class_counts": "K",
    "class_means": "Kd",
    "class_variances": "Kd",
    "class_factors": "rd",
    "own_limit": "d",
    "shared_limit": "d",
    "fewest_nonzero": "d",
    "left_out_logits": "nK",
    "left_out_codes": "n",
    "left_out_errors": "OK",
    "left_out_n_eff": "K",
    "class_detected": "Kd",
    "thinned_means": "LKd",
    "thinned_variances": "LKd",
    "thinned_logits": "LnK",
}


def save(model: Annotator, path: Path) -> None:
    linear, source, record = model.linear, model.source, model.record
    features, *other_names = source.namings
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "classes": model.classes.astype(str),
        "features": features,
        "other_names": np.array(other_names, str).reshape(-1, len(features)),
        "matrix": source.matrix,
        "id_column": source.id_column,
        "normalise": source.any_counts,
        "label_type": source.label_type,
        # The file has scikit-learn's decision function, and offsets from that.
        "coef": stored_rows(linear.slopes),
        "intercept": stored_rows(linear.intercepts + linear.own_shift),
        "probability_offset": -linear.own_shift,
        "probability_floor": linear.floors,
        "prevalence": linear.prevalence,
        "objective": linear.objective,
        "objective_shifts": [linear.shifts[name] - linear.own_shift for name in OBJECTIVES],
        "risks": [limit or 0.0 for limit in record.error_limits],
    }
    parts: list[Any] = [model.encoding, model.preprocessing]
    parts += [record.reference, record.novelty, record.left_out, record.thinned]
    for part in parts:
        values = (getattr(part, field.name) for field in fields(part))
        arrays.update(zip(_ENTRIES[type(part)], values, strict=True))
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load(path: str | Path) -> Model:
    """Open a model that `diagnose` saved, in this release or any earlier one.

    Parameters
    ----------
    path : str or Path
        The file model.npz, or the folder that holds it. It has no pickle, so it can run no code.

    Returns
    -------
    Model
        With the methods `predict`, `shares` and `annotate`.
    """
    path = Path(path).expanduser()
    path = path / "model.npz" if path.is_dir() else path
    with reading(path, "an imblogit model"), path.open("rb") as file:
        if file.read(2) != b"PK":
            raise InputError("it is damaged, or not the model.npz that diagnose writes")
        file.seek(0)
        saved = dict(np.load(file, allow_pickle=False))
        if "format" in saved and saved["format"] > FORMAT:
            raise InputError(
                f"it has format {saved['format']}, from a newer version; this one reads up to "
                f"{FORMAT}. Upgrade imblogit"
            )
        try:
            if not _fits_together(saved):
                raise InputError("it is damaged: its arrays do not fit together")
            if saved["format"] < 3:
                return EarlyModel.of(saved)
            return _annotator(migrated(saved))
        except KeyError as error:
            raise InputError(f"it lacks the entry {error}") from None


def _annotator(saved: dict[str, Array]) -> Annotator:
    def part(kind: Any) -> Any:
        arrays = (saved[entry] for entry in _ENTRIES[kind])
        return kind(*(array if array.ndim else array.item() for array in arrays))

    offset = saved["probability_offset"]
    linear = LinearModel(
        slopes=rows_by_class(saved["coef"]),
        intercepts=rows_by_class(saved["intercept"]) + offset,
        floors=saved["probability_floor"],
        prevalence=saved["prevalence"],
        shifts=dict(zip(OBJECTIVES, saved["objective_shifts"] - offset, strict=True)),
        objective=str(saved["objective"]),
    )
    source = Source(
        namings=[saved["features"].tolist(), *saved["other_names"].tolist()],
        matrix=str(saved["matrix"]),
        id_column=str(saved["id_column"]),
        any_counts=bool(saved["base"]),
        label_type=str(saved["label_type"]),
    )
    record = TrainingRecord(
        reference=part(Reference),
        novelty=part(NoveltyLimits),
        left_out=part(LeftOutRecord),
        thinned=part(Thinned),
        error_limits=tuple(saved["risks"]),
    )
    classes = saved["classes"].astype(object)
    return Annotator(classes, source, linear, part(Encoding), part(Preprocessing), record)


def _fits_together(saved: dict[str, Array]) -> bool:
    count = len(saved["classes"])
    sizes = {"S": 1 if count == 2 else count, "O": len(OBJECTIVES)}
    for name in _AXES.keys() & saved.keys():
        array = saved[name]
        if array.ndim != len(_AXES[name]):
            return False
        for axis, size in zip(_AXES[name], array.shape, strict=True):
            if sizes.setdefault(axis, size) != size:
                return False
        # That limit is infinite if there were too few rows to set it.
        if array.dtype.kind == "f" and name != "shared_limit" and not np.isfinite(array).all():
            return False
    if saved.get("fills", np.empty(0)).shape not in ((0,), saved["features"].shape):
        return False
    used = saved["used"]
    return bool(saved["format"] >= 1 and 0 <= used.min() <= used.max() < len(saved["features"]))
