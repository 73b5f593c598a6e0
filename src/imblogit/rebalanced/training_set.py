"""The distinct training rows, with their groups and the sample that is held in memory."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.rows import Rows
from imblogit.core.tensors import from_tensor
from imblogit.estimators.copies import occurrences
from imblogit.estimators.folds import group_codes, group_folds
from imblogit.rebalanced.sample import Sample

# With one row left out, two still give a class a variance.
MINIMUM_ROWS = 3
# The usual number for cross-validation: each fit keeps nine tenths of the rows.
FOLDS = 10


@dataclass(frozen=True)
class Labelling:
    """What a fit knows of the distinct rows, but for their features.

    `codes` are their classes. If there are `groups`, `folds` keeps each of them whole.
    """

    codes: Array
    groups: Array | None
    folds: Array | None
    # For each of the rows that were given, the first that it is a copy of; or else itself.
    original: Array

    @classmethod
    def of(cls, codes: Array, groups: ArrayLike | None, classes: Array, original: Array) -> Self:
        """`codes` and `groups` are for all the rows that were given."""
        distinct = original == np.arange(len(original))
        if not distinct.all():
            codes = codes[distinct]
            groups = None if groups is None else np.asarray(from_tensor(groups))[distinct]
            check_sizes(np.bincount(codes), classes, ", once copies count as one")
        numbered = None if groups is None else group_codes(groups, codes, classes)
        folds = None if numbered is None else group_folds(numbered, codes, FOLDS)
        return cls(codes, numbered, folds, original)

    @cached_property
    def counted(self) -> Array | slice:
        """An index that repeats each distinct row as often as it counts in an error."""
        if len(self.original) == len(self.codes):
            return slice(None)
        return np.repeat(np.arange(len(self.codes)), occurrences(self.original, self.codes))

    def in_groups(self, groups: Array) -> Self:
        """With these groups for the distinct rows. No class may lie in one group."""
        groups = np.unique(groups, return_inverse=True)[1]
        return replace(self, groups=groups, folds=group_folds(groups, self.codes, FOLDS))

    def with_rows(self, given: Rows, sample: Sample | None = None) -> "TrainingSet":
        """A `sample` that has all the distinct rows serves any labels of them."""
        rows = given[self.original == np.arange(len(self.original))]
        if sample is None or len(sample.held) < len(self.codes):
            sample = Sample.of(rows, self.codes, self.folds)
        if len(sample.held) == len(self.codes):
            rows = Rows.of(sample.X)
        return TrainingSet(self.codes, self.groups, self.folds, self.original, rows, sample)


@dataclass(frozen=True)
class TrainingSet(Labelling):
    rows: Rows
    sample: Sample

    def in_groups(self, groups: Array) -> Self:
        grouped = super().in_groups(groups)
        assert grouped.folds is not None
        # The sample must have each class in every fold that does.
        cells = grouped.folds * (self.codes.max() + 1) + self.codes
        if np.isin(cells, cells[self.sample.held]).all():
            return grouped
        return replace(grouped, sample=Sample.of(self.rows, self.codes, grouped.folds))


def without_copies(
    rows: Rows, codes: Array, groups: ArrayLike | None, classes: Array
) -> TrainingSet:
    given = Labelling.of(codes, groups, classes, np.arange(len(codes))).with_rows(rows)
    original = given.sample.originals(given.rows, codes)
    if np.array_equal(original, given.original):
        return given
    return Labelling.of(codes, groups, classes, original).with_rows(given.rows)


def for_all_rows(values: Array, original: Array) -> Array:
    """From a value for each distinct row to one for each given row. A copy gets its original's."""
    if len(values) == len(original):
        return values
    return values[np.unique(original, return_inverse=True)[1]]


def check_sizes(counts: Array, classes: Array, how_counted: str = "") -> None:
    if counts.min() < MINIMUM_ROWS:
        raise InputError(
            f"Each class needs at least {MINIMUM_ROWS} rows, and these have fewer{how_counted}: "
            f"{listing(classes[counts < MINIMUM_ROWS])}. Drop or merge them."
        )
