"""Whether rows from more groups would help, beyond there being more rows.

Each fold of groups is scored by two kinds of refit: to half of the other folds, and to as many rows
of each class from all of them. Both are a class-balanced ridge regression on a sample of the rows,
so it is their difference that counts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import stdtrit

from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import rows_of, scatter
from imblogit.estimators.robust import feature_scales, row_weights
from imblogit.forecasting.rebalanced import FEWEST_SAMPLED, SAMPLE_ROWS
from imblogit.rebalanced.moments import MarginMoments
from imblogit.rebalanced.sample import thinned
from imblogit.rebalanced.training_set import TrainingSet

# With fewer groups, half of the others is a single one.
FEWEST_GROUPS = 4
# Each fold's half is drawn this often, which halves the variance that the draw adds.
_REPEATS = 2
# The higher of the classifier's two floors for a feature's variance.
_FLOOR = np.array([10.0])


@dataclass(frozen=True)
class GroupGain:
    """How much lower the balanced error is with all the groups than half, with a 95% interval."""

    gain: float
    low: float
    high: float


def gain_from_groups(data: TrainingSet) -> GroupGain | None:
    """None if there are too few groups to tell."""
    if data.folds is None or data.folds.max() + 1 < FEWEST_GROUPS:
        return None
    rows, Z = scaled_rows(data)
    codes = data.codes[rows]
    folds = data.folds[rows]

    scores = _refitted_scores(scatter(Z.T), codes, folds)
    scores += MarginMoments(scores, codes).midpoints()[..., None, :]
    with_half, with_all = np.mean(scores.argmax(axis=-1) != codes, axis=0)
    counts = np.bincount(codes)
    gains = (with_half - with_all) / counts[codes] / len(counts)

    # Student's interval for the sum of the folds' gains.
    by_fold = np.bincount(folds, gains)
    width = stdtrit(len(by_fold) - 1, 0.975) * by_fold.std(ddof=1) * np.sqrt(len(by_fold))
    return GroupGain(gains.sum(), gains.sum() - width, gains.sum() + width)


def scaled_rows(data: TrainingSet) -> tuple[Array, Matrix]:
    """The positions of some rows, and those rows as a quick ridge classifier should see them."""
    held = data.sample.held
    folds = None if data.folds is None else data.folds[held]
    rows = thinned(data.codes[held], SAMPLE_ROWS, FEWEST_SAMPLED, folds)
    Z = rows_of(data.sample.Z, rows)
    scales = feature_scales(Z, data.sample.units.spread, _FLOOR)
    scaled = Z * scales
    scaled *= np.sqrt(row_weights(Z))[:, None]
    return held[rows], scaled


def _refitted_scores(gram: Array, codes: Array, folds: Array) -> Array:
    """Repeats × the two kinds of refit × rows × classes."""
    rng = np.random.default_rng(0)
    scores = np.full((_REPEATS, 2, len(codes), codes.max() + 1), np.nan)
    for repeat, fold in np.ndindex(_REPEATS, folds.max() + 1):
        left_out = folds == fold
        for kind, training in enumerate(_training_rows(rng, codes, folds, fold)):
            scores[repeat, kind, left_out] = _ridge_scores(gram, codes, training, left_out)
    return scores


def _training_rows(rng: Generator, codes: Array, folds: Array, fold: int) -> tuple[Array, Array]:
    """The rows of half of the other folds, and as many of each class from all of those."""
    count = folds.max() + 1
    others = np.delete(np.arange(count), fold)
    from_half = np.flatnonzero(np.isin(folds, rng.permutation(others)[: count // 2]))
    sizes = np.bincount(codes[from_half], minlength=codes.max() + 1)
    shuffled = rng.permutation(len(codes))
    shuffled = shuffled[folds[shuffled] != fold]
    from_all = [shuffled[codes[shuffled] == k][:size] for k, size in enumerate(sizes)]
    return from_half, np.concatenate(from_all)


def _ridge_scores(gram: Array, codes: Array, training: Array, left_out: Array) -> Array:
    """Measured from the training rows' mean, with the penalty at the kernel's mean eigenvalue."""
    K = gram[np.ix_(training, training)]
    means = K.mean(axis=0)
    K = K - means - means[:, None] + means.mean()
    across = gram[np.ix_(left_out, training)] - means
    targets = np.eye(codes.max() + 1)[codes[training]]
    targets /= np.maximum(targets.sum(axis=0), 1)
    ridge = (K.trace() / len(K) or 1) * np.eye(len(K))
    return across @ np.linalg.solve(K + ridge, len(K) * (targets - targets.mean(axis=0)))
