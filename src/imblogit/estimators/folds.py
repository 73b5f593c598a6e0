"""Folds that keep each group of rows, such as a donor's cells, together."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.tensors import from_tensor

# With its largest group left out, a class needs this many rows to have a variance.
FEWEST_ELSEWHERE = 2


def group_codes(groups: ArrayLike, codes: Array, classes: Array) -> Array:
    """Number the groups, and check that no class vanishes with one of them."""
    groups = np.asarray(from_tensor(groups))
    if groups.shape != codes.shape:
        raise InputError(
            f"groups needs one value for each of {len(codes)} rows; got {groups.shape}."
        )
    if groups.dtype.kind == "f" and np.any(np.nan_to_num(groups) % 1):
        raise InputError(
            "groups has fractions, as sample weights do. It takes each row's group, by name or "
            "whole number."
        )
    numbers, names = pd.factorize(groups, sort=True)
    if missing := np.sum(numbers < 0):
        raise InputError(f"groups is missing for {missing} rows.")
    for code, name in enumerate(classes):
        sizes = np.bincount(numbers[codes == code])
        if (elsewhere := sizes.sum() - sizes.max()) < FEWEST_ELSEWHERE:
            raise InputError(
                f"Class {str(name)!r} lives in one group, {str(names[sizes.argmax()])!r}"
                f"{', but for one row' if elsewhere else ''}, so its error on a new group cannot "
                "be estimated. Drop the class, or do not leave out groups."
            )
    return numbers


def group_folds(groups: Array, codes: Array, most: int) -> Array:
    """Each row's fold: its group, or with more than `most` groups, an even share of each class.

    The largest groups are placed first, each in the fold that has least of its classes.
    """
    if groups.max() < most:
        return groups
    shares = np.zeros((groups.max() + 1, codes.max() + 1))
    np.add.at(shares, (groups, codes), 1 / np.bincount(codes)[codes])
    loads = np.zeros((most, shares.shape[1]))
    fold_of_group = np.empty(len(shares), int)
    for group in np.argsort(-shares.max(axis=1), kind="stable"):
        fold = np.argmin(loads @ shares[group])
        fold_of_group[group] = fold
        loads[fold] += shares[group]
    return fold_of_group[groups]


def stratified_folds(clusters: Array, codes: Array, count: int) -> Array:
    """Each row's fold: clusters of one class's rows are dealt out in turn, class by class."""
    _, first, cluster_of_row = np.unique(clusters, return_index=True, return_inverse=True)
    turns = np.argsort(np.argsort(codes[first], kind="stable"))
    return (turns % count)[cluster_of_row]
