"""Average candidate classifiers by their merit, and score each row by the others' average.

A candidate's merit is the z at which Φ(−z) is its balanced error, if each pair's leads were
Gaussian: counting errors would rank candidates by the accidents of a few rare rows. With m the rows
that a merit rests on, weights are proportional to exp(merit·√m / temperature − handicap), first
within each family and then between families. So few rows give an average, and many a choice.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from imblogit.core.arrays import Array
from imblogit.solvers.caution import CAUTION, Caution
from imblogit.solvers.moments import Leads, Pairs, tamed

# Errors below Φ(−6) = 1e-9 are all alike.
_PERFECT = 6
# Candidates are measured in batches of about this many scores.
_AT_A_TIME = 2**20

DISCRIMINANT, MARGIN, MARKERS = range(3)


@dataclass(frozen=True)
class Blend:
    """The blended score is Σ factor·(candidate's score + its `midpoints`).

    The factors `without` each row, or each fold, come from the others' scores.
    """

    weights: Array  # candidates; they sum to 1
    factors: Array  # candidates
    without: Array  # candidates × rows or folds
    midpoints: Array  # candidates × classes
    held_out: Array  # rows × classes


def blend(
    held_out: Array,
    codes: Array,
    families: Array,
    penalties: Array,
    folds: Array | None,
    caution: Caution = CAUTION,
) -> Blend:
    """`held_out` is candidates × rows × classes; `families` and `penalties` are the candidates'."""
    batches = np.array_split(held_out, min(held_out.size // _AT_A_TIME + 1, len(held_out)))
    measured = zip(*(_measured(batch, codes, folds, caution) for batch in batches), strict=True)
    merits, merits_apart, sizes, midpoints = map(np.concatenate, measured)
    handicaps = penalty_handicaps(penalties, caution)[:, None]
    family_handicaps = np.array([[caution.discriminant], [0], [caution.markers]])
    evidence = (codes.max() + 1) / np.sqrt(np.sum(1 / np.bincount(codes)))

    def weighted(merits: Array) -> Array:
        merits, weights = evidence * merits, np.empty(merits.shape)
        family_merits = np.full((len(family_handicaps), merits.shape[1]), -np.inf)
        for family in np.unique(families):
            own = families == family
            weights[own] = softmax(merits[own] / caution.within_family - handicaps[own], axis=0)
            family_merits[family] = np.sum(weights[own] * merits[own], axis=0)
        between = softmax(family_merits / caution.between_families - family_handicaps, axis=0)
        return weights * between[families]

    units = np.divide(1, sizes, np.zeros(len(sizes)), where=sizes > 0)
    weights, without = weighted(merits[:, None])[:, 0], weighted(merits_apart) * units[:, None]
    by_row = without if folds is None else without[:, folds]
    blended = np.einsum("cn,cnk->nk", by_row, held_out) + by_row.T @ midpoints
    return Blend(weights, weights * units, without, midpoints, blended)


def penalty_handicaps(penalties: Array, caution: Caution = CAUTION) -> Array:
    # Outside this range, a change of penalty changes the fit little.
    return -caution.weaker_penalty * np.log10(np.clip(penalties, 0.01, 10))


def _measured(held_out: Array, codes: Array, folds: Array | None, caution: Caution) -> tuple:
    """Each candidate's merit with and without each row or fold, its size, and its midpoints."""
    pairs = (leads := Leads(tamed(held_out, codes), codes)).pairs()
    sizes = np.sum(_spreads(pairs, caution) + 1e-3 * np.abs(pairs.gap), axis=(1, 2))
    return merit(pairs, caution), merits_without(leads, folds, caution), sizes, leads.midpoints()


def merit(pairs: Pairs, caution: Caution = CAUTION) -> Array:
    errors = _errors(pairs, caution)
    return -ndtri(errors[:, ~np.eye(errors.shape[1], dtype=bool)].mean(axis=1))


def merits_without(leads: Leads, folds: Array | None, caution: Caution = CAUTION) -> Array:
    """Candidates × rows or folds: the merit without each."""
    codes, count = leads.codes, len(leads.counts)
    if folds is not None:
        rests = (leads.pairs_without(folds == fold) for fold in range(folds.max() + 1))
        return np.column_stack([merit(pairs, caution) for pairs in rests])
    rivals = ~np.eye(count, dtype=bool)
    errors = np.sum(_errors(leads.pairs(), caution), axis=2, where=rivals)
    changed = _errors(leads.pairs_without_each_row(refitted=True), caution)
    change = np.sum(changed, axis=2, where=rivals[codes]) - errors[:, codes]
    return -ndtri((errors.sum(axis=1, keepdims=True) + 2 * change) / rivals.sum())


def _spreads(pairs: Pairs, caution: Caution) -> Array:
    """The sum of the two sides' deviations."""
    prior = caution.pooling_rows * pairs.pooled()
    return np.sqrt((pairs.squares + prior) / (pairs.freedom + caution.pooling_rows)) + np.sqrt(
        (pairs.rival_squares + prior) / (pairs.rival_freedom + caution.pooling_rows)
    )


def _errors(pairs: Pairs, caution: Caution) -> Array:
    z = pairs.gap / (_spreads(pairs, caution) + 1e-100)
    return ndtr(-np.clip(z, -_PERFECT / 2, _PERFECT))
