"""The three families of candidates, fitted on each feature scale and gathered in one table."""

from dataclasses import dataclass
from enum import Enum
from typing import Self

import numpy as np

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import squared_lengths
from imblogit.core.rows import Rows
from imblogit.estimators.robust import Units, feature_scales, length_limits, row_weights
from imblogit.rebalanced.candidates.class_means import Classes, Means, Path, products
from imblogit.rebalanced.candidates.discriminants import (
    PENALTIES,
    mean_difference_scores,
    ridge_path,
)
from imblogit.rebalanced.candidates.krylov import ridge_slopes
from imblogit.rebalanced.candidates.markers import marker_path, marker_slopes
from imblogit.rebalanced.candidates.soft_margins import margin_path, rows_within_budget
from imblogit.rebalanced.candidates.sums import Sums
from imblogit.rebalanced.ensemble import DISCRIMINANT, MARGIN, MARKERS, merit, merits_without
from imblogit.rebalanced.moments import MarginMoments, winsorised
from imblogit.rebalanced.sample import Sample

# In the units of `PENALTIES`. Margins cost more than discriminants, and so take tenfold steps.
_SOFTNESSES = np.array([10, 1, 0.1, 0.01])
# In multiples of the median variance. A floor of 0 standardises, as mixed units need. A high one
# leaves alone the many features that vary little, as genes, words and pixels prefer.
_FLOORS = np.array([0.0, 10])
# Scales that agree to this share give practically the same fits.
_SAME_SCALE = 0.2
# Below this rows·min(rows, features)², trying both floors takes under a second.
_CHEAP = 1e9
# With this many rows for each feature, weak penalties do well under any floor.
_TALL = 100
# Measuring the candidates takes about this many more arrays of one candidate's scores.
_WORKING_COPIES = 12


class Effort(Enum):
    """A quick fit has no soft margins and only one scale, whose floor is the member's value."""

    FULL = None
    QUICK_STANDARDISED = _FLOORS[0]
    QUICK_FLOORED = _FLOORS[1]


@dataclass(frozen=True)
class Candidates:
    """In the units of X, for each training set: one without each fold, and last all the rows."""

    slopes: Array  # sets × candidates × classes × features
    intercepts: Array  # sets × candidates × classes
    left_out: Array  # candidates × the rows of Z × classes
    families: Array
    penalties: Array  # or softnesses


@dataclass(frozen=True)
class _Plan:
    """What is fitted: discriminants on each of the `scales`, and markers on the `standard` one.

    Soft margins are fitted on the `margin_scales`, to at most `margin_rows` rows of each class.
    """

    classes: Classes
    standard: Array
    scales: Array
    margin_rows: int

    @classmethod
    def of(cls, Z: Matrix, units: Units, codes: Array, effort: Effort = Effort.FULL) -> Self:
        classes = Classes(Z, codes, row_weights(Z, codes))
        scales = feature_scales(Z, units.spread, _FLOORS)
        if effort is not Effort.FULL:
            return cls(classes, scales[0], scales[_FLOORS == effort.value], 0)
        margin_rows = rows_within_budget(np.bincount(codes), Z.shape[1])
        return cls(classes, scales[0], _worth_trying(classes, scales), margin_rows)

    @property
    def margin_scales(self) -> Array:
        return self.scales if self.margin_rows else self.scales[:0]

    def margins(self, classes: Classes, *, leave_out: bool) -> list[Path]:
        return [
            margin_path(classes, scale, _SOFTNESSES, self.margin_rows, leave_out)
            for scale in self.margin_scales
        ]

    def gathered(
        self, slopes: Array, intercepts: Array, left_out: Array, units: Units
    ) -> Candidates:
        """From slopes in the units of Z, which are overwritten."""
        penalties = {
            DISCRIMINANT: np.tile(PENALTIES, len(self.scales)),
            MARGIN: np.tile(_SOFTNESSES, len(self.margin_scales)),
            MARKERS: np.ones(1),
        }
        families = np.repeat(list(penalties), [len(each) for each in penalties.values()])
        slopes /= units.spread
        intercepts = intercepts - slopes @ units.median
        return Candidates(slopes, intercepts, left_out, families, np.hstack([*penalties.values()]))


def candidates(Z: Matrix, units: Units, codes: Array) -> Candidates:
    """Z is X in `units`. Each row is scored by the fit to all the others."""
    plan = _Plan.of(Z, units, codes)
    classes = plan.classes
    paths = [ridge_path(classes, scale, PENALTIES) for scale in plan.scales]
    paths += plan.margins(classes, leave_out=True)
    paths.append(marker_path(classes, plan.standard))
    slopes = np.concatenate([path.slopes for path in paths])[None]
    left_out = np.concatenate([path.left_out for path in paths])
    return plan.gathered(slopes, -slopes @ classes.centre, left_out, units)


def discriminants(sample: Sample, codes: Array, floor: float) -> Candidates:
    """The quick form of `candidates`: a few discriminants alone."""
    scatter, units = sample.total_scatter(floor), sample.units
    classes = Classes(sample.Z, codes, scatter.weights)
    path = scatter.ridge_path(classes)
    assert path.left_out is not None
    slopes = path.slopes[None] / units.spread
    intercepts = -path.slopes @ classes.centre - slopes @ units.median
    families = np.full(len(scatter.penalties), DISCRIMINANT)
    return Candidates(slopes, intercepts, path.left_out, families, scatter.penalties)


def candidates_by_fold(
    rows: Rows, codes: Array, folds: Array, sample: Sample, *, grouped: bool, effort: Effort
) -> Candidates:
    """Each row of the sample is scored by fits that saw nothing of its fold.

    The margins are fitted to the sample alone. Unless the folds are of groups, they leave out one
    row at a time, and every set has the same.
    """
    Z, units = sample.Z, sample.units
    own_codes = codes[sample.held]
    own_folds = folds[sample.held]
    plan = _Plan.of(Z, units, own_codes, effort)
    classes = plan.classes

    sums = Sums(rows, units, length_limits(squared_lengths(Z), own_codes), codes, folds)
    sets = sums.sets
    quick = effort is not Effort.FULL
    by_family = [ridge_slopes(sums, scale, PENALTIES, quick=quick) for scale in plan.scales]
    del sums

    margins: list[list[Path]] = []
    if plan.margin_rows and grouped:
        rests = (classes.take(own_folds != fold) for fold in range(len(sets)))
        margins = [plan.margins(rest, leave_out=False) for rest in rests]
    elif plan.margin_rows:
        margins = [plan.margins(classes, leave_out=True)] * len(sets)
    if margins:
        by_set = [np.concatenate([path.slopes for path in paths]) for paths in margins]
        by_family.append(np.array(by_set))
    by_family.append(np.array([marker_slopes(each, plan.standard) for each in sets]))
    slopes = np.concatenate(by_family, axis=1)
    del by_family

    intercepts, left_out = _scored_by_fold(slopes, classes, sets, own_folds)
    gathered = plan.gathered(slopes, intercepts, left_out, units)
    if margins and not grouped:
        own = gathered.families == MARGIN
        gathered.left_out[own] = np.concatenate([path.left_out for path in margins[0]])
        gathered.intercepts[:, own] = -gathered.slopes[:, own] @ units.undone(classes.centre)
    return gathered


def chosen_scales(classes: Classes, units: Units) -> Array:
    """The feature scales that the candidates are fitted on."""
    return _worth_trying(classes, feature_scales(classes.X, units.spread, _FLOORS))


def _worth_trying(classes: Classes, scales: Array) -> Array:
    """In a large problem, only the scale that the mean-difference rule prefers.

    That is, if it prefers the same one whichever row is left out; so no row makes the choice.
    """
    n, d = classes.X.shape
    if np.allclose(scales[0], scales[1], rtol=_SAME_SCALE, atol=0):
        return scales[1:]
    if n * min(n, d) ** 2 < _CHEAP and n < _TALL * d:
        return scales
    scores = winsorised(mean_difference_scores(classes, scales), classes.codes)
    moments = MarginMoments(scores, classes.codes)
    merits = np.column_stack([merit(moments.pairs()), merits_without(moments, None)])
    return scales[np.unique(merits.argmax(axis=0))]


def _scored_by_fold(
    slopes: Array, classes: Classes, sets: list[Means], folds: Array
) -> tuple[Array, Array]:
    """Each set's intercepts, and each row's scores by the set that lacks its fold."""
    _, count, K, _ = slopes.shape
    size = 8 * (count + _WORKING_COPIES) * len(folds) * K
    memory.require(size, f"Tuning {K:,} classes", "Merge some.")
    centres = np.array([each.centre for each in sets])
    intercepts = -np.einsum("sckd,sd->sck", slopes, centres)
    left_out = np.empty((count, len(folds), K))
    for fold in range(len(sets) - 1):
        own = folds == fold
        left_out[:, own] = products(classes.X[own], slopes[fold]) + intercepts[fold, :, None]
    moves = _towards_one_centre(left_out, classes, sets, folds)
    for candidate, scores in enumerate(left_out):
        scores += moves[folds, candidate]
    return intercepts + moves, left_out


def _towards_one_centre(scores: Array, classes: Classes, sets: list[Means], folds: Array) -> Array:
    """Undo the move of the centre towards the classes that a fold's absence makes commoner.

    This gives what to add for each set. With that, the scores s solve

        s = scores + (the set's class shares − all the rows')·(class means of s)
    """
    shares = np.array([each.totals / each.totals.sum() for each in sets])
    surplus = shares - shares[-1]
    means = np.array([classes.averaging @ each for each in scores])
    feedback = np.eye(len(shares[0])) - classes.averaging @ surplus[folds]
    return (np.linalg.solve(feedback.T, surplus.T).T @ means).swapaxes(0, 1)
