"""The saved model: plain arrays in an .npz, with a format version and no pickle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.files import reading
from imblogit.diagnosis.preprocessing import Preprocessing
from imblogit.estimators.linear import decide
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.readers.sheet import Sheet

FORMAT = 2


@dataclass(frozen=True)
class Model:
    """`matrix` and `id_column` say where the training file kept things; "" is the default."""

    features: list[str]
    preprocessing: Preprocessing
    classifier: RebalancedClassifier
    matrix: str
    id_column: str

    def decide(self, sheet: Sheet) -> Array:
        return self.classifier.decision_function(self.preprocessing.apply(sheet))

    def predictions(self, ids: Array, decision: Array) -> pd.DataFrame:
        classes = self.classifier.classes_
        probabilities = self.classifier.decision_to_proba(decision)
        columns = {
            f"p_{name}": column for name, column in zip(classes, probabilities.T, strict=True)
        }
        return pd.DataFrame({"id": ids, "predicted": classes[decide(decision)]} | columns)

    def save(self, path: Path) -> None:
        np.savez(
            path,
            format=FORMAT,
            features=self.features,
            counts=self.preprocessing.counts,
            normalise=self.preprocessing.normalise,
            used=self.preprocessing.used,
            classes=self.classifier.classes_.astype(str),
            coef=self.classifier.coef_,
            intercept=self.classifier.intercept_,
            probability_offset=self.classifier.probability_offset_,
            probability_floor=self.classifier.probability_floor_,
            prevalence=self.classifier.prevalence_,
            matrix=self.matrix,
            id_column=self.id_column,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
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
                return cls._from_arrays(saved)
            except KeyError as error:
                raise InputError(f"it lacks the entry {error}") from None

    @classmethod
    def _from_arrays(cls, saved: dict[str, Array]) -> Self:
        classifier = RebalancedClassifier()
        classifier.classes_, classifier.coef_ = saved["classes"], saved["coef"]
        classifier.intercept_ = saved["intercept"]
        count, used = len(saved["classes"]), saved["used"]
        if saved["format"] == 1:
            # Its probabilities are a plain softmax, whose offsets hold the prevalence.
            saved |= {"probability_floor": np.zeros(count), "prevalence": np.full(count, 1 / count)}
        classifier.probability_offset_ = saved["probability_offset"]
        classifier.probability_floor_ = saved["probability_floor"]
        classifier.prevalence_ = saved["prevalence"]
        scores = 1 if count == 2 else count
        shapes = {
            "coef": (scores, len(used)),
            "intercept": (scores,),
        } | dict.fromkeys(["probability_offset", "probability_floor", "prevalence"], (count,))
        sound = all(
            saved[k].shape == shape and np.isfinite(saved[k]).all() for k, shape in shapes.items()
        )
        if not (
            sound
            and saved["format"] >= 1
            and 0 <= used.min() <= used.max() < len(saved["features"])
        ):
            raise InputError("it is damaged: its arrays do not fit together")
        preprocessing = Preprocessing(bool(saved["counts"]), bool(saved["normalise"]), used)
        return cls(
            saved["features"].tolist(),
            preprocessing,
            classifier,
            str(saved["matrix"]),
            str(saved["id_column"]),
        )
