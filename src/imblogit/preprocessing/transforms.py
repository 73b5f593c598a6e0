"""Further views of one matrix, each made a row at a time. No label is used.

With x a row, m the training rows' mean, and u(·) the scaling of a row to unit length:

    square roots      u(sign(x)·√|x|), which for counts is Hellinger's transform
    deviations        u((x − m)₊, (m − x)₊), so that high and low values have slopes of their own
    unscaled counts   log(1 + x), with no scaling to one total
"""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from sklearn.preprocessing import normalize

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, values_of, with_values
from imblogit.core.rows import Rows

SQUARE_ROOTS = "square roots"
DEVIATIONS = "deviations"
UNSCALED = "unscaled counts"


@dataclass(frozen=True)
class Transform:
    """Only `DEVIATIONS` have a `centre`."""

    name: str
    centre: Array = field(default_factory=partial(np.empty, 0))

    def width(self, features: int) -> int:
        return 2 * features if self.name == DEVIATIONS else features

    def of(self, rows: Rows) -> Rows:
        return rows.then(self, self.width(rows.width))

    def __call__(self, X: Matrix) -> Matrix:
        values = values_of(X)
        if self.name == UNSCALED:
            return with_values(X, np.log1p(np.maximum(values, 0)))
        if self.name == SQUARE_ROOTS:
            return _at_unit_length(with_values(X, np.sign(values) * np.sqrt(np.abs(values))))
        deviations = dense(X) - self.centre
        return _at_unit_length(np.maximum(np.hstack([deviations, -deviations]), 0))


def _at_unit_length(X: Matrix) -> Matrix:
    # By the largest value first, so that no square overflows or vanishes.
    return normalize(normalize(X, "max", copy=False), copy=False)
