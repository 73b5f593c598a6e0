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

DISCRIMINANT, MARGIN, MARKERS = range(3)


@dataclass(frozen=True)
class Blend:
    """The blended score is Σ factor·(candidate's score) + offsets."""

    weights: Array  # candidates; they sum to 1
    factors: Array  # candidates
    offsets: Array  # classes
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
    scores = tamed(held_out, codes)
    leads = Leads(scores, codes)
    handicaps = penalty_handicaps(penalties, caution)[:, None]
    family_handicaps = np.array([[caution.discriminant], [0], [caution.markers]])
    evidence = len(leads.counts) / np.sqrt(np.sum(1 / leads.counts))

    def weighted(merits: Array) -> Array:
        merits, weights = evidence * merits, np.empty(merits.shape)
        family_merits = np.full((len(family_handicaps), merits.shape[1]), -np.inf)
        for family in np.unique(families):
            own = families == family
            weights[own] = softmax(merits[own] / caution.within_family - handicaps[own], axis=0)
            family_merits[family] = np.sum(weights[own] * merits[own], axis=0)
        between = softmax(family_merits / caution.between_families - family_handicaps, axis=0)
        return weights * between[families]

    spreads = np.sum(_spreads(leads.pairs(), caution), axis=(1, 2))
    sizes = spreads + 1e-3 * np.abs(leads.pairs().gap).sum(axis=(1, 2))
    units, midpoints = np.divide(1, sizes, np.zeros(len(sizes)), where=sizes > 0), leads.midpoints()
    weights = weighted(merit(leads, caution)[:, None])[:, 0]
    without = weighted(merits_without(scores, leads, folds, caution)) * units[:, None]
    blended = np.einsum("cn,cnk->nk", without, held_out) + without.T @ midpoints
    return Blend(weights, weights * units, (weights * units) @ midpoints, blended)


def penalty_handicaps(penalties: Array, caution: Caution = CAUTION) -> Array:
    # Outside this range, a change of penalty changes the fit little.
    return -caution.weaker_penalty * np.log10(np.clip(penalties, 0.01, 10))


def merit(leads: Leads, caution: Caution = CAUTION) -> Array:
    errors, count = _errors(leads.pairs(), caution), len(leads.counts)
    rivals = ~np.eye(count, dtype=bool)
    return -ndtri(errors[:, rivals].mean(axis=1))


def merits_without(
    scores: Array, leads: Leads, folds: Array | None, caution: Caution = CAUTION
) -> Array:
    """Candidates × rows: the merit without the row, or without its fold."""
    codes, count = leads.codes, len(leads.counts)
    if folds is not None:
        rests = [folds != fold for fold in range(folds.max() + 1)]
        merits = [merit(Leads(scores[:, rest], codes[rest]), caution) for rest in rests]
        return np.column_stack(merits)[:, folds]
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
