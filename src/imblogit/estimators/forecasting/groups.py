"""Whether rows from more groups would help, beyond there being more rows.

Each fold of groups is scored by two kinds of refit: to half of the other folds, and to as many rows
of each class from all of them. Both are a class-balanced ridge regression on a sample of the rows,
so it is their difference that counts.
"""

import numpy as np
from scipy.special import stdtrit

from imblogit.core.arrays import Array
from imblogit.estimators.forecasting.blends import SAMPLE_ROWS
from imblogit.estimators.training import TrainingSet
from imblogit.solvers.matrices import scatter
from imblogit.solvers.moments import Leads
from imblogit.solvers.robust import feature_scales, row_weights
from imblogit.solvers.sample import thinned

# With fewer groups, half of the others is a single one.
FEWEST_GROUPS = 4
_REPEATS = 2


def gain_from_groups(data: TrainingSet) -> dict[str, float] | None:
    """How much lower the balanced error is with all the groups than half, with a 95% interval."""
    if data.folds is None or data.folds.max() + 1 < FEWEST_GROUPS:
        return None
    held, spread = data.sample.held, data.sample.units.spread
    rows = thinned(data.codes[held], SAMPLE_ROWS, 10, data.folds[held])
    Z, codes, folds = data.sample.Z[rows], data.codes[held[rows]], data.folds[held[rows]]
    Z = Z * feature_scales(Z, spread, np.array([10])) * np.sqrt(row_weights(Z))[:, None]
    gram, rng = scatter(Z.T), np.random.default_rng(0)
    count, classes = folds.max() + 1, codes.max() + 1
    scores = np.full((_REPEATS, 2, len(codes), classes), np.nan)
    for repeat, fold in np.ndindex(_REPEATS, count):
        out, others = folds == fold, np.delete(np.arange(count), fold)
        half = np.flatnonzero(np.isin(folds, rng.permutation(others)[: count // 2]))
        sizes, shuffled = np.bincount(codes[half], minlength=classes), rng.permutation(len(codes))
        mixed = [shuffled[(~out & (codes == k))[shuffled]][:n] for k, n in enumerate(sizes)]
        for kind, training in enumerate([half, np.concatenate(mixed)]):
            scores[repeat, kind, out] = _scores(gram, codes, training, out)
    scores += Leads(scores, codes).midpoints()[..., None, :]
    wrong = np.mean(scores.argmax(axis=-1) != codes, axis=0)
    gains = (wrong[0] - wrong[1]) / np.bincount(codes)[codes] / classes
    width = stdtrit(count - 1, 0.975) * np.bincount(folds, gains).std(ddof=1) * np.sqrt(count)
    return {"gain": gains.sum(), "low": gains.sum() - width, "high": gains.sum() + width}


def _scores(gram: Array, codes: Array, training: Array, out: Array) -> Array:
    """Measured from the training rows' mean, with the penalty at the kernel's mean eigenvalue."""
    K, across = gram[np.ix_(training, training)], gram[np.ix_(out, training)]
    means = K.mean(axis=0)
    K, across = K - means - means[:, None] + means.mean(), across - means
    targets = np.eye(codes.max() + 1)[codes[training]]
    targets /= np.maximum(targets.sum(axis=0), 1)
    ridge = (K.trace() / len(K) or 1) * np.eye(len(K))
    return across @ np.linalg.solve(K + ridge, len(K) * (targets - targets.mean(axis=0)))
