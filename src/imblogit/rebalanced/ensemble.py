"""Average the candidate classifiers by their merit, and score each row by the others' average.

A candidate's merit is the z at which Φ(−z) is its balanced error, if each pair's margins were
Gaussian: counting errors would rank candidates by the accidents of a few rare rows. With m the rows
that a merit rests on, weights are proportional to

    exp(merit·√m / temperature − handicap)

first within each family and then between families. So few rows give an average, and many a choice.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from imblogit.core.arrays import Array
from imblogit.core.matrices import block_rows
from imblogit.rebalanced.hyperparameters import HYPERPARAMETERS, Hyperparameters
from imblogit.rebalanced.moments import MarginMoments, Pairs, winsorised

# Errors below Φ(−6) = 1e-9 are all alike, and so are those above Φ(3) = 0.999.
_BEST_Z = 6
_WORST_Z = -3
# Below the first, a penalty is nothing beside the mean eigenvalue; above the second it swamps it.
_WEAKEST_PENALTY = 0.01
_STRONGEST_PENALTY = 10
# A share of the gap counts as spread, so that scores with no spread still have a finite size.
_GAP_AS_SPREAD = 1e-3

DISCRIMINANT, MARGIN, MARKERS = range(3)


@dataclass(frozen=True)
class Ensemble:
    """The average score is Σ factor·(candidate's score + its `midpoints`).

    A factor is a weight over the size of its candidate's scores. The factors `without` each row,
    or each fold, come from the others' scores.
    """

    weights: Array  # candidates; they sum to 1
    factors: Array  # candidates
    without: Array  # candidates × rows or folds
    midpoints: Array  # candidates × classes
    left_out: Array  # rows × classes


class Measures(NamedTuple):
    """By candidate."""

    merits: Array
    merits_without: Array
    sizes: Array
    midpoints: Array

    def per_size(self) -> Array:
        return np.divide(1, self.sizes, np.zeros(len(self.sizes)), where=self.sizes > 0)


def ensemble(
    left_out: Array,
    codes: Array,
    families: Array,
    penalties: Array,
    folds: Array | None,
    settings: Hyperparameters = HYPERPARAMETERS,
) -> Ensemble:
    """`left_out` is candidates × rows × classes; `families` and `penalties` are the candidates'."""
    measures = measured(left_out, codes, folds, settings)
    handicaps = penalty_handicaps(penalties, settings)

    def weights_for(merits: Array) -> Array:
        return _weights(root_rows(codes) * merits, families, handicaps, settings)

    per_size = measures.per_size()
    weights = weights_for(measures.merits[:, None])[:, 0]
    without = weights_for(measures.merits_without) * per_size[:, None]
    by_row = without if folds is None else without[:, folds]
    average = np.einsum("cn,cnk->nk", by_row, left_out) + by_row.T @ measures.midpoints
    return Ensemble(weights, weights * per_size, without, measures.midpoints, average)


def root_rows(codes: Array) -> float:
    """√m, with m the harmonic mean of the classes' sizes times their number."""
    return (codes.max() + 1) / np.sqrt(np.sum(1 / np.bincount(codes)))


def penalty_handicaps(penalties: Array, settings: Hyperparameters = HYPERPARAMETERS) -> Array:
    effective = np.clip(penalties, _WEAKEST_PENALTY, _STRONGEST_PENALTY)
    return -settings.weaker_penalty * np.log10(effective)


def merit(pairs: Pairs, settings: Hyperparameters = HYPERPARAMETERS) -> Array:
    errors = _errors(pairs, settings)
    rivals = ~np.eye(errors.shape[1], dtype=bool)
    return -ndtri(errors[:, rivals].mean(axis=1))


def merits_without(
    moments: MarginMoments, folds: Array | None, settings: Hyperparameters = HYPERPARAMETERS
) -> Array:
    """Candidates × rows or folds: the merit without each."""
    if folds is not None:
        rests = (moments.pairs_without(folds == fold) for fold in range(folds.max() + 1))
        return np.column_stack([merit(pairs, settings) for pairs in rests])
    codes = moments.codes
    rivals = ~np.eye(len(moments.counts), dtype=bool)
    errors = np.sum(_errors(moments.pairs(), settings), axis=2, where=rivals)
    changed = _errors(moments.pairs_without_each_row(refitted=True), settings)
    change = np.sum(changed, axis=2, where=rivals[codes]) - errors[:, codes]
    # A pair is counted from both of its sides, so its change counts twice.
    return -ndtri((errors.sum(axis=1, keepdims=True) + 2 * change) / rivals.sum())


def _weights(
    evidence: Array, families: Array, handicaps: Array, settings: Hyperparameters
) -> Array:
    """Candidates × cases, from merit·√m for each."""
    family_handicaps = np.array([[settings.discriminant], [0], [settings.markers]])
    family_evidence = np.full((len(family_handicaps), evidence.shape[1]), -np.inf)
    within = np.empty(evidence.shape)
    for family in np.unique(families):
        own = families == family
        log_weights = evidence[own] / settings.within_family - handicaps[own, None]
        within[own] = softmax(log_weights, axis=0)
        family_evidence[family] = np.sum(within[own] * evidence[own], axis=0)
    between = softmax(family_evidence / settings.between_families - family_handicaps, axis=0)
    return within * between[families]


def measured(
    left_out: Array, codes: Array, folds: Array | None, settings: Hyperparameters
) -> Measures:
    """A few candidates at a time, since each needs several copies of its scores."""
    batches = []
    size = block_rows(2 * left_out[0].size)
    for start in range(0, len(left_out), size):
        moments = MarginMoments(winsorised(left_out[start : start + size], codes), codes)
        pairs = moments.pairs()
        spreads = _spreads(pairs, settings) + _GAP_AS_SPREAD * np.abs(pairs.gap)
        measures = Measures(
            merits=merit(pairs, settings),
            merits_without=merits_without(moments, folds, settings),
            sizes=spreads.sum(axis=(1, 2)),
            midpoints=moments.midpoints(),
        )
        batches.append(measures)
    return Measures(*map(np.concatenate, zip(*batches, strict=True)))


def _spreads(pairs: Pairs, settings: Hyperparameters) -> Array:
    """The sum of the two sides' deviations, each shrunk towards the pooled one."""
    prior_rows = settings.pooling_rows
    prior_squares = prior_rows * pairs.pooled()
    own = (pairs.squares + prior_squares) / (pairs.freedom + prior_rows)
    rival = (pairs.rival_squares + prior_squares) / (pairs.rival_freedom + prior_rows)
    return np.sqrt(own) + np.sqrt(rival)


def _errors(pairs: Pairs, settings: Hyperparameters) -> Array:
    z = pairs.gap / (_spreads(pairs, settings) + 1e-100)
    return ndtr(-np.clip(z, _WORST_Z, _BEST_Z))
