"""The saved model: plain arrays in an .npz, with a format version and no pickle."""

import math
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.files import reading
from imblogit.diagnosis.experience import Experience
from imblogit.diagnosis.familiarity import Familiarity
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.preprocessing import EarlyPreprocessing, Preprocessing
from imblogit.diagnosis.reference import Reference
from imblogit.diagnosis.scorer import Scorer, with_first_class
from imblogit.solvers.decisions import OBJECTIVES

FORMAT = 3
_LEFT_OUT = "logits", "codes", "errors", "n_eff"
# The axes of each array: K classes, S scores, d used features, D features in all, and others.
_SHAPES = {"coef": "Sd", "intercept": "S", "used": "d"}
_SHAPES |= dict.fromkeys(["classes", "probability_offset", "probability_floor", "prevalence"], "K")
_SHAPES |= {"features": "D", "other_names": "aD", "objective_shifts": "OK", "left_out_errors": "OK"}
_SHAPES |= {
    "class_counts": "K",
    "class_means": "Kd",
    "class_variances": "Kd",
    "class_factors": "rd",
}
_SHAPES |= {"left_out_logits": "nK", "left_out_codes": "n", "left_out_n_eff": "K"}
_SHAPES |= dict.fromkeys(["own_limit", "shared_limit", "fewest_nonzero"], "d")


def save(model: Model, path: Path) -> None:
    scorer, known, steps = model.scorer, model.experience, model.preprocessing
    assert known, "only a new diagnosis is saved"
    # Of two classes, the first one's score is 0 and is not kept.
    offset, first = -scorer.shifts[model.objective], int(len(model.classes) == 2)
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "features": model.namings[0],
        "classes": model.classes.astype(str),
        "coef": scorer.slopes[first:],
        "intercept": (scorer.intercepts - offset)[first:],
        "probability_offset": offset,
        "probability_floor": scorer.floors,
        "prevalence": scorer.prevalence,
        "normalise": bool(steps.base),
        "matrix": model.matrix,
        "id_column": model.id_column,
        "other_names": np.array(model.namings[1:], str).reshape(-1, len(model.namings[0])),
        "objective": model.objective,
        "objective_shifts": [scorer.shifts[name] + offset for name in OBJECTIVES],
        "risks": known.risks,
    }
    arrays |= vars(steps) | vars(known.familiarity)
    arrays |= {f"class_{name}": array for name, array in vars(known.reference).items()}
    arrays |= {f"left_out_{name}": getattr(known, name) for name in _LEFT_OUT}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load(path: str | Path) -> Model:
    """The model that `diagnose` saved, from its model.npz or its folder."""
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
            return _model(saved)
        except KeyError as error:
            raise InputError(f"it lacks the entry {error}") from None


def _model(saved: dict[str, Array]) -> Model:
    count, offset = len(saved["classes"]), saved["probability_offset"]
    if saved["format"] == 1:
        # Its probabilities are a plain softmax, whose offsets hold the prevalence.
        saved |= {"probability_floor": np.zeros(count), "prevalence": np.full(count, 1 / count)}
    _check(saved)

    def built(kind: Any, prefix: str = "") -> Any:
        arrays = (saved[prefix + field.name] for field in fields(kind))
        return kind(*(array if array.ndim else array.item() for array in arrays))

    namings, objective, known, shifts = (
        [saved["features"].tolist()],
        "balanced",
        None,
        [np.zeros(count)],
    )
    if saved["format"] < 3:
        base = math.e * bool(saved["normalise"])
        steps = EarlyPreprocessing(saved["used"], base, bool(saved["counts"]))
    else:
        namings, objective = namings + saved["other_names"].tolist(), str(saved["objective"])
        steps, shifts = built(Preprocessing), list(saved["objective_shifts"])
        left_out = {name: saved[f"left_out_{name}"] for name in _LEFT_OUT}
        known = Experience(
            built(Reference, "class_"), built(Familiarity), **left_out, risks=saved["risks"]
        )
    scorer = Scorer(
        with_first_class(saved["coef"]),
        with_first_class(saved["intercept"]) + offset,
        saved["probability_floor"],
        saved["prevalence"],
        {name: shift - offset for name, shift in zip(OBJECTIVES, shifts, strict=False)},
    )
    where = str(saved["matrix"]), str(saved["id_column"])
    return Model(saved["classes"].astype(object), namings, steps, scorer, objective, known, *where)


def _check(saved: dict[str, Array]) -> None:
    count, used = len(saved["classes"]), saved["used"]
    sizes, sound = {"S": 1 if count == 2 else count, "O": len(OBJECTIVES)}, saved["format"] >= 1
    for name in _SHAPES.keys() & saved.keys():
        array, axes = saved[name], _SHAPES[name]
        sound &= array.shape == tuple(
            map(sizes.setdefault, axes, array.shape)
        ) and array.ndim == len(axes)
        sound &= array.dtype.kind != "f" or name == "shared_limit" or np.isfinite(array).all()
    if not (sound and 0 <= used.min() <= used.max() < len(saved["features"])):
        raise InputError("it is damaged: its arrays do not fit together")
