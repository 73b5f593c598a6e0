"""The ridge discriminants of `discriminants`, from one decomposition that uses no label.

Let P (n × r) be the rows' principal components, so that their total scatter T = Σ v·ppᵀ is
diagonal. With the classes' offsets Δ (K × r) and total weights N, the scatter within the classes is
S = T − ΔᵀNΔ. So with the diagonal q = (I + T / λ)⁻¹, Woodbury's identity gives

    Q = (I + S / λ)⁻¹ = q + qΔᵀ·C·Δq        C = (λN⁻¹ − ΔqΔᵀ)⁻¹        ΔQ = λN⁻¹·C·Δq

Any further labels for the same rows then cost a few passes over P.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from imblogit.core import memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, scatter
from imblogit.estimators.robust import Units, feature_scales, row_weights
from imblogit.rebalanced.candidates.class_means import Classes, Path, products
from imblogit.rebalanced.candidates.discriminants import PENALTIES, left_out_scores, spectrum

# As a share of the largest, a smaller eigenvalue than this is rounding.
_LEAST_EIGENVALUE = 1e-12


@dataclass(frozen=True)
class Components:
    """Of the rows Z about their `centre`, with these `weights`, on the standardising `scale`.

    `q` has a line for each of the `lambdas`. The `vectors` are the eigenvectors among the features
    or, if those are more, among the rows.
    """

    Z: Matrix
    scale: Array
    weights: Array
    centre: Array
    P: Array
    eigenvalues: Array
    vectors: Array
    lambdas: Array
    q: Array

    @classmethod
    def of(cls, Z: Matrix, units: Units) -> Self:
        """Z is in these `units`."""
        n, d = Z.shape
        memory.require(
            8 * (4 * min(n, d) ** 2 + 2 * n * min(n, d)),
            f"Decomposing {n:,} rows of {d:,} features",
            "Select features, or use an embedding.",
        )
        weights = row_weights(Z)
        (scale,) = feature_scales(Z, units.spread, np.zeros(1))
        X = Z * scale
        centre = weights @ X / weights.sum()
        root_v = np.sqrt(weights)
        if d < n:
            squares = scatter(X, weights) - weights.sum() * np.outer(centre, centre)
        else:
            along = X @ centre - centre @ centre / 2
            squares = (scatter(X.T) - along - along[:, None]) * root_v * root_v[:, None]
        s, vectors, lambdas, q = spectrum(squares, PENALTIES * n / min(n, d), n - 1)
        first = np.searchsorted(s, _LEAST_EIGENVALUE * s[-1])
        s = s[first:]
        vectors = vectors[:, first:]
        if d < n:
            P = dense(X @ vectors) - centre @ vectors
        else:
            P = vectors * np.sqrt(s) / root_v[:, None]
        return cls(
            Z, scale, weights, weights @ Z / weights.sum(), P, s, vectors, lambdas, q[:, first:]
        )

    def ridge_path(self, codes: Array) -> Path:
        """With slopes in the units of Z."""
        classes = Classes(self.P, codes, self.weights)
        Delta_q = self.q[:, None] * classes.offsets
        # C times λ, which stays finite for the mean-difference rule.
        within = np.diag(1 / classes.totals) - Delta_q @ classes.offsets.T / self._by_penalty
        lambda_C = np.linalg.inv(within)
        slopes = lambda_C @ Delta_q / classes.totals[:, None]

        residuals = self.P - classes.means[codes]
        along = products(residuals, Delta_q)
        h = self.q @ np.square(residuals, out=residuals).T
        h += np.sum(along @ (lambda_C / self._by_penalty) * along, axis=2)
        return Path(self._in_features(slopes), left_out_scores(classes, slopes, h, self.lambdas))

    @property
    def _by_penalty(self) -> Array:
        return self.lambdas[:, None, None]

    def _in_features(self, slopes: Array) -> Array:
        n, d = self.Z.shape
        if d < n:
            return slopes @ self.vectors.T * self.scale
        dual = products(self.vectors, slopes / np.sqrt(self.eigenvalues)).swapaxes(1, 2)
        dual *= np.sqrt(self.weights)
        # Each dual sums to 0 but for rounding, which a large centre would magnify.
        sums = products(self.Z.T, dual).swapaxes(1, 2)
        return (sums - dual.sum(axis=2, keepdims=True) * self.centre) * self.scale**2
