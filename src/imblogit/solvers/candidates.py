"""The classifiers that `RebalancedClassifier` blends, each with its held-out scores."""

from dataclasses import dataclass

import numpy as np

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.rows import Rows
from imblogit.solvers.blending import DISCRIMINANT, MARGIN, MARKERS, merit, merits_without
from imblogit.solvers.classes import Classes, Means, products
from imblogit.solvers.discriminant import mean_difference_scores, ridge_path
from imblogit.solvers.krylov import ridge_slopes
from imblogit.solvers.markers import marker_path, marker_slopes
from imblogit.solvers.matrices import squared_lengths
from imblogit.solvers.moments import Leads, tamed
from imblogit.solvers.robust import Units, feature_scales, length_limits, row_weights
from imblogit.solvers.sample import Sample
from imblogit.solvers.soft_margin import margin_path, rows_within_budget
from imblogit.solvers.sums import Sums

# Steps of about 3, from the mean-difference rule to no penalty to speak of.
PENALTIES = np.array([np.inf, 20, 7, 2.5, 1, 0.3, 0.1, 1e-2, 1e-4])
_SOFTNESSES = np.array([10, 1, 0.1, 0.01])
# A floor of 0 standardises, as mixed units need. A high one leaves alone the many features that
# vary little, as genes, words and pixels prefer.
_FLOORS = np.array([0.0, 10])
# Below this rows·min(rows, features)², trying both floors takes under a second.
_CHEAP = 1e9
# With this many rows for each feature, weak penalties do well under any floor.
_TALL = 100


@dataclass(frozen=True)
class Candidates:
    """In the units of X, for each training set: one without each fold, and last all the rows."""

    slopes: Array  # sets × candidates × classes × features
    intercepts: Array  # sets × candidates × classes
    held_out: Array  # candidates × the rows of Z × classes
    families: Array
    penalties: Array  # or softnesses


def candidates(Z: Matrix, units: Units, codes: Array) -> Candidates:
    """Z is X in `units`. Each row is scored by the fit to all the others."""
    classes, (standard, scales, most) = _prepared(Z, units, codes)
    paths = [ridge_path(classes, scale, PENALTIES) for scale in scales]
    paths += [margin_path(classes, s, _SOFTNESSES, most, leave_out=True) for s in scales if most]
    paths += [marker_path(classes, standard)]
    slopes = np.concatenate([path.slopes for path in paths])[None]
    held_out = np.concatenate([path.held_out for path in paths])
    return _in_own_units(slopes, -slopes @ classes.centre, held_out, units, len(scales), most)


def candidates_by_fold(
    rows: Rows, codes: Array, folds: Array, sample: Sample, *, grouped: bool
) -> Candidates:
    """Each row of the sample is scored by fits that saw nothing of its fold.

    The margins are fitted to the sample alone. Unless the folds are of groups, they leave out one
    row at a time, and every set has the same.
    """
    held, Z, units = sample.held, sample.Z, sample.units
    classes, (standard, scales, most) = _prepared(Z, units, codes[held])
    sums = Sums(rows, units, length_limits(squared_lengths(Z), codes[held]), codes, folds)
    sets, outs = sums.sets, [folds[held] == fold for fold in range(len(sums.sets))]
    ridges = [ridge_slopes(sums, scale, PENALTIES) for scale in scales]
    del sums

    rests = [classes.take(~out) for out in outs] if grouped and most else [classes]
    paths = [
        [margin_path(rest, scale, _SOFTNESSES, most, not grouped) for rest in rests]
        for scale in scales[: len(scales) * bool(most)]
    ]
    margins = [
        np.resize([p.slopes for p in each], (len(sets), *each[0].slopes.shape)) for each in paths
    ]
    markers = np.array([marker_slopes(each, standard) for each in sets])
    slopes = np.concatenate([*ridges, *margins, markers], axis=1)
    del ridges
    intercepts = -np.einsum("sckd,sd->sck", slopes, np.array([each.centre for each in sets]))
    shape = slopes.shape[1], len(held), len(classes.totals)
    memory.require(
        8 * (shape[0] + 12) * shape[1] * shape[2], f"Tuning {shape[2]:,} classes", "Merge some."
    )
    held_out = np.empty(shape)
    for fold, out in enumerate(outs[:-1]):
        held_out[:, out] = products(Z[out], slopes[fold]) + intercepts[fold, :, None]
    moves = _towards_one_centre(held_out, classes, sets, folds[held])
    intercepts += moves
    for own, move in zip(held_out, moves.swapaxes(0, 1), strict=True):
        own += move[folds[held]]
    found = _in_own_units(slopes, intercepts, held_out, units, len(scales), most)
    if most and not grouped:
        own = found.families == MARGIN
        held_out[own] = np.concatenate([each[0].held_out for each in paths])
        found.intercepts[:, own] = -found.slopes[:, own] @ units.undone(classes.centre)
    return found


def _prepared(Z: Matrix, units: Units, codes: Array) -> tuple[Classes, tuple[Array, Array, int]]:
    """Also the standardising scale, the scales to try, and the margins' rows of each class."""
    classes = Classes(Z, codes, row_weights(Z, codes))
    scales, most = (
        feature_scales(Z, units.spread, _FLOORS),
        rows_within_budget(np.bincount(codes), Z.shape[1]),
    )
    return classes, (scales[0], _worth_trying(classes, scales), most)


def _in_own_units(
    slopes: Array, intercepts: Array, held_out: Array, units: Units, scales: int, most: int
) -> Candidates:
    kinds = {DISCRIMINANT: PENALTIES, MARGIN: _SOFTNESSES[: len(_SOFTNESSES) * bool(most)]}
    penalties = {family: np.tile(each, scales) for family, each in kinds.items()} | {MARKERS: [1]}
    families = np.repeat(list(penalties), [len(each) for each in penalties.values()])
    slopes /= units.spread
    intercepts = intercepts - slopes @ units.median
    return Candidates(slopes, intercepts, held_out, families, np.concatenate([*penalties.values()]))


def chosen_scales(classes: Classes, units: Units) -> Array:
    """The feature scales that the candidates are fitted on."""
    return _worth_trying(classes, feature_scales(classes.X, units.spread, _FLOORS))


def _worth_trying(classes: Classes, scales: Array) -> Array:
    """In a large problem, only the scale that the mean-difference rule prefers.

    That is, if it prefers the same one whichever row is left out; so no row makes the choice.
    """
    n, d = classes.X.shape
    if np.allclose(scales[0], scales[1], rtol=0.2, atol=0):
        return scales[1:]
    if n * min(n, d) ** 2 < _CHEAP and n < _TALL * d:
        return scales
    leads = Leads(tamed(mean_difference_scores(classes, scales), classes.codes), classes.codes)
    merits = np.column_stack([merit(leads.pairs()), merits_without(leads, None)])
    return scales[np.unique(merits.argmax(axis=0))]


def _towards_one_centre(scores: Array, classes: Classes, sets: list[Means], folds: Array) -> Array:
    """Undo the move of the centre towards the classes that a fold's absence makes commoner.

    This gives what to add for each set. With that, the scores s solve
    s = scores + (the set's class shares − all the rows')·(class means of s).
    """
    shares = np.array([each.totals / each.totals.sum() for each in sets])
    surplus, means = shares - shares[-1], np.array([classes.averaging @ each for each in scores])
    feedback = np.eye(len(shares[0])) - classes.averaging @ surplus[folds]
    return (np.linalg.solve(feedback.T, surplus.T).T @ means).swapaxes(0, 1)
