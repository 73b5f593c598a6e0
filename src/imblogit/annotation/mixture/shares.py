"""The classes' shares in a sample, with 95% intervals.

Counting calls estimates Cᵀq, with C the confusion matrix, and not the shares q. So q maximises

    Σ_i log Σ_k q_k·L_ik

by expectation-maximisation (Saerens, Latinne and Decaestecker 2002). L_ik is the geometric mean of
two likelihoods of row i's logits in class k: the calibrated one, and a Student's t that is fitted
to the class's left-out logits. With few training rows each is noisy, in its own way.

For the intervals, let p be a row's posterior, P_k its mean over class k's left-out rows, and
f = p·P⁻¹. Then f_j has the mean 1 in class j and 0 in the others, so its mean over n rows estimates
q_j. With s_kj its variance in class k, which has n_k left-out rows, that estimate has the variance

    q_j(1 − q_j) / n + Σ_k (q_k / n + q_k² / n_k)·s_kj

An interval holds each q_j that is within 1.96 of its own deviations, as Wilson's does.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import ndtri, softmax

from imblogit.annotation.mixture.laws import Laws
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import row_blocks

# A class's covariance is mixed with this many rows' worth of the pooled one, and its t has this
# many degrees of freedom. Halving or doubling either changes the shares' error by under 5%.
_POOLING_ROWS = 25
_FREEDOM = 8
# A class that is this much less likely than a row's best is not looked at, which saves most of the
# time and memory with many classes.
_NEGLIGIBLE = 1e-5
# The iteration stops when no share moves by this many rows, or after this many rounds.
_SETTLED_ROWS = 0.01
_MOST_ROUNDS = 300
# A shift of size 1 adds this to each 1 / n_k. Chosen by hand; it does not restore coverage.
SHIFT_DOUBT = 1.0
_Z = ndtri(0.975)


@dataclass(frozen=True)
class Shares:
    share: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Likelihood:
    """Class k's logits, less the first, are t-distributed about `means`[k]."""

    means: Array
    whitenings: Array
    floors: Array

    @classmethod
    def of(cls, laws: Laws) -> Self:
        left_out = laws.left_out
        means = _contrasts(left_out.class_means())
        residuals = _contrasts(left_out.logits) - means[left_out.codes]
        pooled = residuals.T @ residuals / len(residuals)
        # Logits may vary in fewer directions than there are classes.
        pooled += (1e-6 * pooled.trace() + 1e-12) * np.eye(len(pooled))
        whitenings = []
        for k in range(len(means)):
            own = residuals[left_out.codes == k]
            covariance = (own.T @ own + _POOLING_ROWS * pooled) / (len(own) + _POOLING_ROWS)
            whitenings.append(np.linalg.inv(np.linalg.cholesky(covariance)).T)
        return cls(means, np.array(whitenings), laws.linear.floors)

    def __call__(self, logits: Array) -> Matrix:
        """Rows × classes, sparse and without the `floors`. Each row sums to 1."""
        calibrated = softmax(logits, axis=1)
        contrasts = _contrasts(logits)
        logs = np.full(logits.shape, -np.inf)
        for k, whitening in enumerate(self.whitenings):
            rows = np.flatnonzero(calibrated[:, k] > _NEGLIGIBLE)
            distances = np.sum(((contrasts[rows] - self.means[k]) @ whitening) ** 2, axis=1)
            exponent = (_FREEDOM + len(whitening)) / 2
            student = np.log(whitening.diagonal()).sum() - exponent * np.log1p(distances / _FREEDOM)
            logs[rows, k] = (student + np.log(calibrated[rows, k])) / 2
        return sparse.csr_array(softmax(logs, axis=1))


def class_shares(logits: Array, rows: Array, laws: Laws, shift_size: float) -> Shares:
    """Among these `rows` of the `logits`."""
    if not len(rows):
        prior = laws.linear.prevalence
        return Shares(prior, np.zeros(len(prior)), np.ones(len(prior)))
    likelihood = Likelihood.of(laws)
    blocks = (logits[rows[part]] for part in row_blocks(rows[:, None]))
    shares = likeliest_shares(
        sparse.vstack([likelihood(block) for block in blocks]), likelihood.floors
    )
    variances = _variances(shares, likelihood, laws)
    per_training_row = 1 / laws.left_out.n_eff + SHIFT_DOUBT * shift_size
    return Shares(shares, *_interval(shares, variances, len(rows), per_training_row))


def _contrasts(logits: Array) -> Array:
    return logits[:, 1:] - logits[:, :1]


def likeliest_shares(L: Matrix, floors: Array) -> Array:
    n, count = L.shape
    shares = np.full(count, 1 / count)
    for _ in range(_MOST_ROUNDS):
        inverses = 1 / (L @ shares + floors @ shares)
        previous = shares
        shares = shares * (inverses @ L + floors * inverses.sum()) / n
        if n * np.abs(shares - previous).max() < _SETTLED_ROWS:
            break
    return shares


def _variances(shares: Array, likelihood: Likelihood, laws: Laws) -> Array:
    """s_kj, as classes × classes."""
    left_out = laws.left_out
    count = len(shares)
    # Every class keeps a little prior weight, so that an absent one has a posterior too.
    posteriors = (likelihood(left_out.logits).toarray() + likelihood.floors) * (
        shares + 0.1 / count
    )
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    by_class = [posteriors[left_out.codes == k] for k in range(count)]
    P = np.array([own.mean(axis=0) for own in by_class])
    inverse = np.linalg.inv(P + 1e-9 * np.eye(count))
    variances = np.array([np.var(own @ inverse, axis=0) for own in by_class])

    # Mistakes that no left-out row made may still happen. As under Jeffreys's prior, each class is
    # given half a row more, which goes to its rivals as their posteriors do.
    rivals = P * (1 - np.eye(count)) + 1e-12
    rivals /= rivals.sum(axis=1, keepdims=True)
    np.fill_diagonal(rivals, 1)
    return variances + 0.5 * rivals / np.bincount(left_out.codes)[:, None]


def _interval(
    shares: Array, variances: Array, n: int, per_training_row: Array
) -> tuple[Array, Array]:
    """The roots q of (q − share)² = z²·(a·q² + b·q + c), with the other shares held fixed."""
    own = variances.diagonal()
    a = own * per_training_row - 1 / n
    b = (1 + own) / n
    c = (shares / n + shares**2 * per_training_row) @ (variances - np.diag(own))
    square = 1 - _Z**2 * a
    linear = shares + _Z**2 * b / 2
    constant = shares**2 - _Z**2 * c
    root = np.sqrt(np.maximum(linear**2 - square * constant, 0))
    low = constant / (linear + root)
    # If a class's own doubt grows as fast as its share, no share is too high.
    high = np.divide(linear + root, square, out=np.ones(len(shares)), where=square > 0)
    low = np.clip(low, 0, shares)
    # The other classes take at least their own lower ends.
    room = np.maximum(1 - (low.sum() - low), shares)
    return low, np.clip(high, shares, room)
