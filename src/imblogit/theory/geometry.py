"""All that the limit needs to know of two classes, with the means Δ apart and covariances Σ_k:

D = λI + a₊Σ₊ + a₋Σ₋        γ_k = tr(Σ_k·D⁻¹)        s = ΔᵀD⁻¹Δ
"""

from abc import ABC, abstractmethod

import numpy as np

from imblogit.core.arrays import Array

# For P points: a (P × 2), γ (P × 2), s (P), ∂s/∂a (P × 2) and ∂γ_k/∂a_j (P × 2 × 2).
Values = tuple[Array, Array, Array, Array, Array]


class Geometry(ABC):
    """`traces` are those of the Σ_k, and `largest` is at least their eigenvalues and ‖Δ‖²."""

    traces: Array
    largest: float

    @abstractmethod
    def at(self, t: Array, l2: float) -> Values:
        """At points t (P × 2) in the coordinates that `place` gives."""

    def place(self, a: Array, l2: float) -> Array:
        return np.log(a)

    def crowding(self, counts: Array) -> float:
        """Well below 1, all the rows lie on a hard margin."""
        return max(np.sum(counts / self.traces) * self.largest, 1)


class Spectrum(Geometry):
    """Covariances that share their eigenvectors.

    Each of the `eigenvalues` (2 × r) has a multiplicity, and Δ has a squared length along it.
    """

    def __init__(self, eigenvalues: Array, multiplicities: Array, gap_squares: Array) -> None:
        self.eigenvalues = eigenvalues
        self.multiplicities = multiplicities
        self.gap_squares = gap_squares
        self.traces = eigenvalues @ multiplicities
        self.largest = eigenvalues.max() + gap_squares.sum()

    def at(self, t: Array, l2: float) -> Values:
        e = self.eigenvalues
        a = np.exp(t)
        inverse = 1 / (l2 + a @ e)
        dgamma = -(inverse[:, None] ** 2 * e * self.multiplicities) @ e.T
        ds = -(inverse**2 * self.gap_squares) @ e.T
        return a, inverse * self.multiplicities @ e.T, inverse @ self.gap_squares, ds, dgamma

    def slope_length(self, a: Array, l2: float, U: float, squares: Array) -> float:
        noise = squares @ self.eigenvalues * self.multiplicities
        return np.sqrt(np.sum((U**2 * self.gap_squares + noise) / (l2 + a @ self.eigenvalues) ** 2))


class Matrices(Geometry):
    """Any two `covariances` (2 × d × d). Each point costs a few products of that size."""

    def __init__(self, covariances: Array, gap: Array) -> None:
        self.covariances = covariances
        self.gap = gap
        self.traces = np.trace(covariances, axis1=1, axis2=2)
        self.largest = np.linalg.norm(covariances, axis=(1, 2)).max() + gap @ gap

    def at(self, t: Array, l2: float) -> Values:
        points, which = np.unique(np.exp(np.clip(t, -200, 200)), axis=0, return_inverse=True)
        by_point = []
        for a in points:
            inverse = np.linalg.inv(
                l2 * np.eye(len(self.gap)) + np.tensordot(a, self.covariances, 1)
            )
            products = self.covariances @ inverse
            w = inverse @ self.gap
            gamma = np.einsum("kii->k", products)
            dgamma = -np.einsum("kab,jba->kj", products, products)
            by_point.append((a, gamma, w @ self.gap, -self.covariances @ w @ w, dgamma))
        a, gamma, s, ds, dgamma = (
            np.array(values)[which] for values in zip(*by_point, strict=True)
        )
        return a, gamma, s, ds, dgamma
