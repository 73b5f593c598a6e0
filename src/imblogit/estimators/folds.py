"""Folds that keep each group of rows, such as a donor's cells, together."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.arrays import Array


def group_codes(groups: ArrayLike, codes: Array, classes: Array) -> Array:
    """Number the groups, and check that no class vanishes with one of them."""
    groups = np.asarray(groups)
    if groups.shape != codes.shape:
        raise ValueError(
            f"groups needs one value for each of {len(codes)} rows; got {groups.shape}."
        )
    numbers, names = pd.factorize(groups, sort=True)
    if missing := np.sum(numbers < 0):
        raise ValueError(f"groups is missing for {missing} rows.")
    for code, name in enumerate(classes):
        sizes = np.bincount(numbers[codes == code])
        if (elsewhere := sizes.sum() - sizes.max()) < 2:
            raise ValueError(
                f"Class {str(name)!r} lives in one group, {str(names[sizes.argmax()])!r}"
                f"{', but for one row' if elsewhere else ''}, so its error on a new group cannot "
                "be estimated. Drop the class, or do not leave out groups."
            )
    return numbers


def pack(groups: Array, codes: Array, most: int = 10) -> Array:
    """Each row's fold: its group, or with more than `most` groups, an even share of each class."""
    if groups.max() < most:
        return groups
    shares = np.zeros((groups.max() + 1, codes.max() + 1))
    np.add.at(shares, (groups, codes), 1 / np.bincount(codes)[codes])
    loads, folds = np.zeros((most, shares.shape[1])), np.empty(len(shares), int)
    for group in np.argsort(-shares.max(axis=1), kind="stable"):
        folds[group] = np.argmin(loads @ shares[group])
        loads[folds[group]] += shares[group]
    return folds[groups]
