"""Ridge discriminant analysis, with exact leave-one-out scores for a whole path of penalties.

With S the within-class scatter and Q = (I + S / penalty)⁻¹, the score of class k is minus half the
squared Q-distance to its mean. An infinite penalty is the mean-difference rule. Each distance is
reduced by what the noise in that mean adds to it, which is what makes a rare class look far away.

Leaving a row out moves one mean and changes S by rank one, so the score needs only three things:
the row's `leverage` rᵀQr, where r is its offset from its class mean, its `reach` rᵀQm to each mean,
and the means' `overlap` mᵀQm. The first axis of each runs over the candidates.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from imblogit import memory
from imblogit.arrays import Array, Matrix
from imblogit.solvers.matrices import dense, row_blocks, scatter


@dataclass(frozen=True)
class Path:
    """Candidate classifiers, and the scores that each gives to rows that it has not seen."""

    slopes: Array  # candidates × classes × features
    intercepts: Array  # candidates × classes
    held_out: Array  # candidates × rows × classes


class Classes:
    """A training set with its class means. X must be free of large offsets."""

    def __init__(self, X: Matrix, codes: Array) -> None:
        self.X, self.codes, self.counts = X, codes, np.bincount(codes)
        self.averaging = (codes == np.arange(len(self.counts))[:, None]) / self.counts[:, None]
        self.means = self.averaging @ X

    def variances(self) -> tuple[Array, Array]:
        """Each feature's variance over all rows, and the part of it due to one typical row."""
        X, n = self.X, len(self.codes)
        centre = self.counts @ self.means / n
        if sparse.issparse(X):
            stored = (X.data - centre[X.indices]) ** 2
            zeros = n - np.bincount(X.indices, minlength=len(centre))
            second, fourth = (
                np.bincount(X.indices, stored**power, len(centre)) + zeros * centre ** (2 * power)
                for power in (1, 2)
            )
        else:
            second, fourth, size = (
                np.zeros(len(centre)),
                np.zeros(len(centre)),
                2**16 // len(centre) + 1,
            )
            for start in range(0, n, size):
                squares = np.square(X[start : start + size] - centre)
                second += squares.sum(axis=0)
                fourth += np.einsum("ij,ij->j", squares, squares)
        varies = second > 1e-12 * n * centre**2
        return varies * second / n, varies * fourth / np.where(varies, second, 1) / n

    def diagonal_path(self, scales: Array) -> Path:
        """The mean-difference rule, for each row of feature scales."""
        X, weights, rows = self.X, scales**2, np.arange(len(self.codes))
        slopes = weights[:, None] * self.means
        squares = [X[part] ** 2 @ weights.T for part in row_blocks(X)]
        overlap, products = slopes @ self.means.T, _scores(X, slopes)
        reach = products - overlap[:, self.codes]
        leverage = np.concatenate(squares).T - (products + reach)[:, rows, self.codes]
        return self._path(slopes, leverage, reach, np.full(len(scales), np.inf))

    def ridge_path(self, scale: Array, penalties: Array) -> Path:
        """Penalties are multiples of the mean eigenvalue of S, on features times `scale`."""
        n, d = self.X.shape
        memory.require(
            8 * (5 * min(n, d) ** 2 + 5 * len(penalties) * len(self.counts) * (n + d)),
            f"Fitting {len(self.counts):,} classes to {n:,} rows of {d:,} features",
            "Select features, or use an embedding.",
        )
        solve = self._among_features if d < n else self._among_rows
        slopes, leverage, penalties = solve(scale, penalties)
        reach = _scores(self.X, slopes) - (slopes @ self.means.T)[:, self.codes]
        return self._path(slopes, leverage, reach, penalties)

    def _among_features(self, scale: Array, penalties: Array) -> tuple[Array, Array, Array]:
        within = scatter(self.X) - (self.means.T * self.counts) @ self.means
        _, vectors, penalties, kept = _spectrum(within * scale * scale[:, None], penalties)
        vectors *= scale[:, None]
        centres = self.means @ vectors
        leverage = np.empty((len(penalties), len(self.codes)))
        for part in row_blocks(self.X):
            offsets = dense(self.X[part]) @ vectors - centres[self.codes[part]]
            leverage[:, part] = kept @ np.square(offsets, out=offsets).T
        return _scores(vectors, kept[:, None] * centres).swapaxes(1, 2), leverage, penalties

    def _among_rows(self, scale: Array, penalties: Array) -> tuple[Array, Array, Array]:
        X, means = self.X * scale, self.means * scale
        products = X @ means.T - (means @ means.T)[self.codes]
        gram = scatter(X.T) - products[:, self.codes]
        gram -= (means @ X.T)[self.codes]
        values, vectors, penalties, kept = _spectrum(gram, penalties)
        # Woodbury's identity: Qm = m − Rᵀ(RRᵀ + penalty)⁻¹Rm, where R holds the offsets.
        shares = (kept / penalties[:, None])[:, None] * (products.T @ vectors)
        pulls = _scores(vectors, shares).swapaxes(1, 2)
        pulls -= (pulls @ self.averaging.T)[..., self.codes]
        slopes = (means - _scores(X.T, pulls).swapaxes(1, 2)) * scale
        return slopes, (kept * values) @ (vectors**2).T, penalties

    def _path(self, slopes: Array, leverage: Array, reach: Array, penalties: Array) -> Path:
        own = (slice(None), np.arange(len(self.codes)), self.codes)
        size = self.counts[self.codes]
        stretch = size / (size - 1)
        # Sherman and Morrison: without the row, Q gains this multiple of Qr·rᵀQ.
        gain = stretch / (penalties[:, None] - stretch * leverage)
        overlap = slopes @ self.means.T
        lengths = np.diagonal(overlap, axis1=1, axis2=2)
        between = lengths[:, :, None] + lengths[:, None] - 2 * overlap
        along = (leverage + reach[own])[..., None] - reach
        distances = (2 + gain[..., None] * along) * along - leverage[..., None]
        distances += between[:, self.codes]
        to_own = stretch**2 * leverage * (1 + gain * leverage)
        noise = (to_own / stretch) @ self.averaging.T
        distances -= (noise / self.counts)[:, None]
        distances[own] = to_own - noise[:, self.codes] / (size - 1)
        held_out = (distances.mean(axis=2, keepdims=True) - distances) / 2
        return Path(slopes, (noise / self.counts - lengths) / 2, held_out)


def grouped_ridge_path(classes: Classes, scale: Array, penalties: Array, folds: Array) -> Path:
    """`ridge_path`, with each row scored by a fit that has seen nothing of its fold."""
    path = classes.ridge_path(scale, penalties)
    for fold in np.unique(folds):
        out = folds == fold
        rest = Classes(classes.X[~out], classes.codes[~out]).ridge_path(scale, penalties)
        scores = _scores(classes.X[out], rest.slopes) + rest.intercepts[:, None]
        path.held_out[:, out] = scores - scores.mean(axis=2, keepdims=True)
    return path


def _spectrum(matrix: Array, penalties: Array) -> tuple[Array, Array, Array, Array]:
    """Eigenvalues, eigenvectors, absolute penalties, and what Q keeps of each eigenvector."""
    values, vectors = np.linalg.eigh(matrix)
    values = np.maximum(values, 0)
    # The features' scales make their total variance of order 1, so this floor is mere rounding.
    penalties = penalties * max(values.mean(), 1e-6)
    return values, vectors, penalties, 1 / (1 + values / penalties[:, None])


def _scores(X: Matrix, slopes: Array) -> Array:
    """Every candidate's products with the rows of X, in one pass over X."""
    products = slopes.reshape(-1, slopes.shape[-1]) @ X.T
    return products.reshape(*slopes.shape[:2], -1).swapaxes(1, 2)
