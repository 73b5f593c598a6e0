"""One view of the labelled rows, as the values that a classifier is fitted to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from imblogit.annotation.source import Source
from imblogit.core.arrays import Array
from imblogit.core.rows import Rows
from imblogit.diagnosis.reading import Selection, TrainingData, read_training
from imblogit.estimators.copies import refuse_oversampled
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.matching import namings
from imblogit.readers.sheet import View


@dataclass(frozen=True)
class Prepared:
    """X has the model's values of the rows, and `notes` say how those were made."""

    data: TrainingData
    preprocessing: Preprocessing
    X: Rows
    notes: list[str]

    @classmethod
    def of(cls, view: View, selection: Selection) -> Self:
        data = read_training(view, selection)
        sheet = data.rows.sheet
        steps, X, notes = Preprocessing.fit(sheet, selection.normalise, selection.top_features)
        if steps.base and not isinstance(sheet.X, Rows):
            refuse_oversampled(sheet.X[:, steps.used], pd.factorize(data.rows.labels)[0])
        return cls(data, steps, X, notes)

    @property
    def source(self) -> Source:
        sheet = self.data.rows.sheet
        layout = self.data.selection.layout
        return Source(
            namings=[sheet.features] if sheet.var is None else namings(sheet),
            matrix=layout.matrix or "",
            id_column=layout.id_column or "",
            any_counts=bool(self.preprocessing.base),
            label_type=self.data.rows.label_type,
        )

    @property
    def features(self) -> Array:
        """The names of the columns of X."""
        return np.array(self.source.namings[0], object)[self.preprocessing.used]

    @property
    def codes(self) -> Array:
        """Each row's class, in the classifier's order."""
        return pd.factorize(self.data.rows.labels, sort=True)[0]
