"""For each class, the direction in which its rows lie, and the one that classifies them."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense
from imblogit.core.rows import Rows


@dataclass(frozen=True)
class Directions:
    """Classes × `features`. The `slopes` are those of the view's own classifier, at unit length.

    A mean difference is a class's mean less that of all the other rows.
    """

    features: Array
    mean_differences: Array
    slopes: Array

    @classmethod
    def of(cls, X: Rows, features: Array, codes: Array, slopes: Array) -> Self:
        counts = np.bincount(codes)[:, None]
        sums = reduce(np.add, X.map("Averaging", partial(_class_sums, len(counts)), codes))
        rest = (sums.sum(axis=0) - sums) / (len(codes) - counts)
        against_the_rest = slopes - slopes.mean(axis=0)
        lengths = np.linalg.norm(against_the_rest, axis=1, keepdims=True)
        return cls(features, sums / counts - rest, against_the_rest / np.where(lengths, lengths, 1))


def _class_sums(count: int, X: Matrix, codes: Array) -> Array:
    members = sparse.csr_array(
        (np.ones(len(codes)), (codes, np.arange(len(codes)))), (count, len(codes))
    )
    return dense(members @ X)
