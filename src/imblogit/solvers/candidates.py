"""The classifiers that `RebalancedClassifier` blends, each with its held-out scores."""

from dataclasses import dataclass

import numpy as np

from imblogit.core.arrays import Array, Matrix
from imblogit.solvers.blending import DISCRIMINANT, MARGIN, MARKERS, merit, merits_without
from imblogit.solvers.classes import Classes, Path
from imblogit.solvers.discriminant import mean_difference_scores, ridge_path
from imblogit.solvers.markers import marker_path
from imblogit.solvers.moments import Leads, tamed
from imblogit.solvers.robust import Units, feature_scales, row_weights
from imblogit.solvers.soft_margin import margin_path, rows_within_budget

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
    """In the units of X. The first axis runs over the candidates."""

    slopes: Array  # × classes × features
    intercepts: Array  # × classes
    held_out: Array  # × rows × classes
    families: Array
    penalties: Array  # or softnesses


def candidates(Z: Matrix, units: Units, codes: Array, folds: Array | None) -> Candidates:
    """Z is X in `units`. With `folds`, rows are scored by fits that saw nothing of their fold."""
    classes = Classes(Z, codes, row_weights(Z, codes))
    every_scale = feature_scales(Z, units.spread, _FLOORS)
    scales = _worth_trying(classes, every_scale)
    most = rows_within_budget(np.bincount(codes), Z.shape[1])

    def paths(classes: Classes, leave_out: bool) -> list[tuple[int, Path]]:
        return [
            *((DISCRIMINANT, ridge_path(classes, s, PENALTIES, leave_out)) for s in scales),
            *(
                (MARGIN, margin_path(classes, s, _SOFTNESSES, most, leave_out))
                for s in scales
                if most
            ),
            (MARKERS, marker_path(classes, every_scale[0], leave_out)),
        ]

    fitted = paths(classes, folds is None)
    slopes = np.concatenate([path.slopes for _, path in fitted])
    families = np.concatenate([np.full(len(path.slopes), family) for family, path in fitted])
    if folds is None:
        held_out = np.concatenate([path.held_out for _, path in fitted])
    else:
        held_out = np.empty((len(slopes), len(codes), len(classes.totals)))
        shares = np.empty(held_out.shape[1:])
        for fold in range(folds.max() + 1):
            rest, out = classes.take(folds != fold), folds == fold
            refitted = np.concatenate([path.slopes for _, path in paths(rest, False)])
            held_out[:, out] = rest.scores(Z[out], refitted)
            shares[out] = rest.totals / rest.totals.sum()
        held_out = _about_one_centre(held_out, classes, shares)

    penalties = np.ones(len(families))
    penalties[families == DISCRIMINANT] = np.tile(PENALTIES, len(scales))
    penalties[families == MARGIN] = np.tile(_SOFTNESSES, len(scales) if most else 0)
    intercepts = -slopes @ (classes.centre + units.median / units.spread)
    return Candidates(slopes / units.spread, intercepts, held_out, families, penalties)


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
    scores = tamed(mean_difference_scores(classes, scales), classes.codes)
    leads = Leads(scores, classes.codes)
    merits = np.column_stack([merit(leads), merits_without(scores, leads, None)])
    return scales[np.unique(merits.argmax(axis=0))]


def _about_one_centre(scores: Array, classes: Classes, shares: Array) -> Array:
    """Undo the move of the centre towards the classes that a fold's absence makes commoner.

    `shares` (rows × classes) are those of the fit that scored each row. The result s solves
    s = scores + (shares − all the rows' shares)·(class means of s).
    """
    surplus = shares - classes.totals / classes.totals.sum()
    averaging = classes.averaging.toarray()
    feedback = np.eye(len(averaging)) - averaging @ surplus
    return scores + surplus @ np.linalg.solve(feedback, averaging @ scores)
