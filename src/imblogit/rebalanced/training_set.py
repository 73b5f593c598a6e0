"""The distinct training rows, with their groups and the sample that is held in memory."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.rows import Rows
from imblogit.estimators.copies import occurrences
from imblogit.estimators.folds import group_codes, group_folds
from imblogit.rebalanced.sample import Sample

# With one row left out, two still give a class a variance.
MINIMUM_ROWS = 3
# The usual number for cross-validation: each fit keeps nine tenths of the rows.
FOLDS = 10


@dataclass(frozen=True)
class TrainingSet:
    """`codes` are the rows' classes. If there are `groups`, `folds` keeps each of them whole."""

    rows: Rows
    codes: Array
    groups: Array | None
    folds: Array | None
    sample: Sample
    # For each of the rows that were given, the first that it is a copy of; or else itself.
    original: Array

    @classmethod
    def of(cls, rows: Rows, codes: Array, groups: ArrayLike | None, classes: Array) -> Self:
        given = cls._with_copies(rows, codes, groups, classes)
        original = given.sample.originals(given.rows, codes)
        distinct = original == given.original
        if distinct.all():
            return given
        check_sizes(np.bincount(codes[distinct]), classes, ", once copies count as one")
        groups = None if groups is None else np.asarray(groups)[distinct]
        kept = cls._with_copies(given.rows[distinct], codes[distinct], groups, classes)
        return replace(kept, original=original)

    @cached_property
    def counted(self) -> Array | slice:
        """An index that repeats each distinct row as often as it counts in an error."""
        if len(self.original) == len(self.codes):
            return slice(None)
        return np.repeat(np.arange(len(self.codes)), occurrences(self.original, self.codes))

    def in_groups(self, groups: Array) -> Self:
        """The same rows, with these groups for the distinct ones. No class may lie in one group."""
        groups = np.unique(groups, return_inverse=True)[1]
        folds = group_folds(groups, self.codes, FOLDS)
        sample = self.sample
        # The sample must have each class in every fold that does.
        cells = folds * (self.codes.max() + 1) + self.codes
        if not np.isin(cells, cells[sample.held]).all():
            sample = Sample.of(self.rows, self.codes, folds)
        return replace(self, groups=groups, folds=folds, sample=sample)

    @classmethod
    def _with_copies(
        cls, rows: Rows, codes: Array, groups: ArrayLike | None, classes: Array
    ) -> Self:
        numbered = None if groups is None else group_codes(groups, codes, classes)
        folds = None if numbered is None else group_folds(numbered, codes, FOLDS)
        sample = Sample.of(rows, codes, folds)
        if len(sample.held) == len(codes):
            rows = Rows.of(sample.X)
        return cls(rows, codes, numbered, folds, sample, np.arange(len(codes)))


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
