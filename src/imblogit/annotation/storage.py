"""The saved model: plain arrays in an .npz, with a format version and no pickle."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from imblogit.annotation.annotator import Annotator
from imblogit.annotation.blend import Blend, GivenView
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
from imblogit.preprocessing.transforms import Transform
from imblogit.rebalanced.decisions import OBJECTIVES
from imblogit.rebalanced.linear_model import LinearModel

FORMAT = 6
_MISFIT = "it is damaged: its arrays do not fit together"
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
    record = model.record
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "classes": model.classes.astype(str),
        "label_type": model.source.label_type,
        "views": np.array(model.source.views, str),
        "risks": [limit or 0.0 for limit in record.error_limits],
        **_linear_arrays(model.linear),
        **_source_arrays(model.source),
        **_arrays(model.encoding, model.preprocessing),
        **_arrays(record.reference, record.novelty, record.left_out, record.thinned),
    }
    if blend := model.blend:
        own = _linear_arrays(blend.linear) | _arrays(blend.left_out)
        own["views"] = np.array([view.name for view in blend.views], str)
        own["transforms"] = np.array([each.name for each in blend.transforms], str)
        own["log_totals"] = blend.log_totals
        arrays |= _under("blend", own)
        for at, view in enumerate(blend.views):
            own = _source_arrays(view.source) | _arrays(view.encoding, view.preprocessing)
            arrays |= _under(f"view{at}", own)
        for at, transform in enumerate(blend.transforms):
            arrays[f"transform{at}.centre"] = transform.centre
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _linear_arrays(linear: LinearModel) -> dict[str, Any]:
    """The file has scikit-learn's decision function, and offsets from that."""
    return {
        "coef": stored_rows(linear.slopes),
        "intercept": stored_rows(linear.intercepts + linear.own_shift),
        "probability_offset": -linear.own_shift,
        "probability_floor": linear.floors,
        "prevalence": linear.prevalence,
        "objective": linear.objective,
        "objective_shifts": [linear.shifts[name] - linear.own_shift for name in OBJECTIVES],
    }


def _source_arrays(source: Source) -> dict[str, Any]:
    features, *other_names = source.namings
    return {
        "features": features,
        "other_names": np.array(other_names, str).reshape(-1, len(features)),
        "matrix": source.matrix,
        "id_column": source.id_column,
        "normalise": source.any_counts,
    }


def _arrays(*parts: Any) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for part in parts:
        values = (getattr(part, field.name) for field in fields(part))
        arrays.update(zip(_ENTRIES[type(part)], values, strict=True))
    return arrays


def _under(prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _within(prefix: str, saved: dict[str, Array]) -> dict[str, Array]:
    own = (name for name in saved if name.startswith(f"{prefix}."))
    return {name.removeprefix(f"{prefix}."): saved[name] for name in own}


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
            _check(saved, saved)
            if saved["format"] < 3:
                return EarlyModel.of(saved)
            return _annotator(migrated(saved))
        except KeyError as error:
            raise InputError(f"it lacks the entry {error}") from None


def _annotator(saved: dict[str, Array]) -> Annotator:
    record = TrainingRecord(
        reference=_part(Reference, saved),
        novelty=_part(NoveltyLimits, saved),
        left_out=_part(LeftOutRecord, saved),
        thinned=_part(Thinned, saved),
        error_limits=tuple(saved["risks"]),
    )
    views = tuple(saved["views"].tolist())
    return Annotator(
        classes=saved["classes"].astype(object),
        source=replace(_source(saved), label_type=str(saved["label_type"]), views=views),
        linear=_linear(saved),
        encoding=_part(Encoding, saved),
        preprocessing=_part(Preprocessing, saved),
        record=record,
        blend=_blend(saved) if views or _within("blend", saved) else None,
    )


def _blend(saved: dict[str, Array]) -> Blend:
    own = _within("blend", saved)
    views = []
    for at, name in enumerate(own["views"].tolist()):
        view = _within(f"view{at}", saved)
        _check(view, saved)
        views.append(
            GivenView(name, _source(view), _part(Encoding, view), _part(Preprocessing, view))
        )
    transforms = [
        Transform(name, saved[f"transform{at}.centre"])
        for at, name in enumerate(own["transforms"].tolist())
    ]
    _check(own, saved)
    blend = Blend(_linear(own), _part(LeftOutRecord, own), views, transforms, own["log_totals"])
    if sum(blend.widths(len(saved["used"]))) != own["coef"].shape[1]:
        raise InputError(_MISFIT)
    return blend


def _part(kind: Any, saved: dict[str, Array]) -> Any:
    arrays = (saved[entry] for entry in _ENTRIES[kind])
    return kind(*(array if array.ndim else array.item() for array in arrays))


def _linear(saved: dict[str, Array]) -> LinearModel:
    offset = saved["probability_offset"]
    return LinearModel(
        slopes=rows_by_class(saved["coef"]),
        intercepts=rows_by_class(saved["intercept"]) + offset,
        floors=saved["probability_floor"],
        prevalence=saved["prevalence"],
        shifts=dict(zip(OBJECTIVES, saved["objective_shifts"] - offset, strict=True)),
        objective=str(saved["objective"]),
    )


def _source(saved: dict[str, Array]) -> Source:
    return Source(
        namings=[saved["features"].tolist(), *saved["other_names"].tolist()],
        matrix=str(saved["matrix"]),
        id_column=str(saved["id_column"]),
        any_counts=bool(saved["base"]),
    )


def _check(arrays: dict[str, Array], saved: dict[str, Array]) -> None:
    """The `arrays` are all that were `saved`, or those under one prefix."""
    if saved["format"] < 1 or not _fit_together(arrays, len(saved["classes"])):
        raise InputError(_MISFIT)


def _fit_together(arrays: dict[str, Array], count: int) -> bool:
    sizes = {"K": count, "S": 1 if count == 2 else count, "O": len(OBJECTIVES)}
    for name in _AXES.keys() & arrays.keys():
        array = arrays[name]
        if array.ndim != len(_AXES[name]):
            return False
        for axis, size in zip(_AXES[name], array.shape, strict=True):
            if sizes.setdefault(axis, size) != size:
                return False
        # That limit is infinite if there were too few rows to set it.
        if array.dtype.kind == "f" and name != "shared_limit" and not np.isfinite(array).all():
            return False
    if "transforms" in arrays:
        return True
    if arrays.get("fills", np.empty(0)).shape not in ((0,), arrays["features"].shape):
        return False
    used = arrays["used"]
    return bool(0 <= used.min() <= used.max() < len(arrays["features"]))
