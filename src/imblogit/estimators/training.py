"""From the rows to one blended linear score, and each row's score by a fit that lacked it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Array, Matrix
from imblogit.core.rows import Rows
from imblogit.estimators.folds import deal, group_codes, pack
from imblogit.solvers.blending import DISCRIMINANT, blend
from imblogit.solvers.candidates import candidates, candidates_by_fold
from imblogit.solvers.sample import Sample

# Where rows are too many to leave out one at a time, a fit keeps nine tenths of them.
_FOLDS = 10


@dataclass(frozen=True)
class TrainingSet:
    """Distinct rows, with their `groups` numbered and packed into `folds`, if they have any."""

    rows: Rows
    codes: Array
    groups: Array | None
    folds: Array | None
    sample: Sample
    # For each of the given rows, the first that it is a copy of.
    original: Array

    @classmethod
    def of(
        cls,
        rows: Rows,
        codes: Array,
        groups: ArrayLike | None,
        classes: Array,
        check: Callable[[Array], None],
    ) -> "TrainingSet":
        """`check` is given the classes' counts, if copies have lowered them."""

        def prepared(rows: Rows, codes: Array, groups: ArrayLike | None) -> "TrainingSet":
            members = None if groups is None else group_codes(groups, codes, classes)
            folds = None if members is None else pack(members, codes, _FOLDS)
            sample = Sample.of(rows, codes, folds)
            rows = Rows.of(sample.X) if len(sample.held) == len(codes) else rows
            return cls(rows, codes, members, folds, sample, np.arange(len(codes)))

        given = prepared(rows, codes, groups)
        original = given.sample.originals(given.rows, codes)
        if (kept := original == given.original).all():
            return given
        check(np.bincount(codes[kept]))
        groups = None if groups is None else np.asarray(groups)[kept]
        return replace(prepared(given.rows[kept], codes[kept], groups), original=original)


@dataclass(frozen=True)
class Blended:
    """The score is X·slopesᵀ + intercepts. `training` and `held_out` are rows × classes."""

    slopes: Array
    intercepts: Array
    penalty: float
    training: Array
    held_out: Array

    @classmethod
    def of(cls, data: TrainingSet) -> Self:
        sample, codes, folds = data.sample, data.codes, data.folds
        if folds is None and len(sample.held) == len(codes):
            found = candidates(sample.Z, sample.units, codes)
        else:
            if folds is None:
                folds = deal(np.arange(len(codes)), codes, _FOLDS)
                folds[sample.held] = deal(sample.held, codes[sample.held], _FOLDS)
            found = candidates_by_fold(
                data.rows, codes, folds, sample, grouped=data.folds is not None
            )
        own_folds = None if folds is None else folds[sample.held]
        best = blend(found.held_out, codes[sample.held], found.families, found.penalties, own_folds)
        factors = best.factors[None] if folds is None else np.vstack([best.without.T, best.factors])
        slopes = np.einsum("sc,sckd->skd", factors, found.slopes)
        intercepts = np.einsum("sc,sck->sk", factors, found.intercepts + best.midpoints)
        penalty = found.penalties[np.argmax(best.weights + (found.families == DISCRIMINANT))]
        del found
        sets = np.zeros(len(codes), int) if folds is None else folds
        training, held_out = data.rows.each_row(
            "Scoring", partial(_scores, slopes, intercepts), sets
        )
        held_out[sample.held] = best.held_out
        return cls(slopes[-1], intercepts[-1], penalty, training, held_out)


def _scores(slopes: Array, intercepts: Array, X: Matrix, sets: Array) -> tuple[Array, Array]:
    training = X @ slopes[-1].T + intercepts[-1]
    held_out = intercepts[sets]
    for fold in np.unique(sets) if len(slopes) > 1 else ():
        held_out[sets == fold] += X[sets == fold] @ slopes[fold].T
    return training, held_out
