"""The model on the features that new data has, and the scores that new rows would then get.

Split the features into present (o) and missing (m), and let Σ be the covariance of `Reference`.
The scores Wx (K) can be mended by regressing the missing features on the others, or replaced by
the discriminant of the present ones, which does better once much is missing:

    W′ = W_o + W_m Σ_mo Σ_oo⁻¹        or        W′ = (M − its mean)_o Σ_oo⁻¹
"""

import numpy as np

from imblogit.core.arrays import Array
from imblogit.diagnosis.reference import Reference

# Each class's stored scores are drawn from until there are this many.
_DRAWS = 400
# The discriminant's ridge, as a share of the median variance.
_RIDGE = 0.3


def mended(W: Array, reference: Reference, present: Array, means: Array) -> tuple[Array, Array]:
    """W′, with zeros for the missing features, and its mean scores of new rows (K × K).

    Those of W are `means`. A class's training rows score better than that, by the noise in their
    features, of which W′ has a share.
    """
    F, pooled = reference.factors, reference.pooled()
    slopes = W * present + _solved(
        (W * ~present) @ F.T @ F, F, reference.unexplained(pooled), present
    )
    noise = reference.variances / (pooled + np.median(pooled))
    flattery = (reference.means @ W.T - means) * (noise @ present / noise.sum(axis=1))[:, None]
    return slopes, reference.means @ slopes.T - flattery


def discriminant(reference: Reference, present: Array) -> tuple[Array, Array]:
    """The same for the discriminant, which flatters a class's own score by tr(Σ⁻¹Σ_k) / n_k."""
    D, M = reference.unexplained(reference.pooled()), reference.means
    D = D + _RIDGE * np.median(D)
    slopes = _solved(M - M.mean(axis=0), reference.factors, D, present)
    flattery = reference.variances @ (present / D) / reference.counts
    return slopes, M @ slopes.T - flattery[:, None] * (np.eye(len(M)) - 1 / len(M))


def surviving_signal(W: Array, W_present: Array, reference: Reference) -> float:
    """The mean share of a score's variance; for a discriminant, of a class's squared distance."""
    kept, whole = (_covariance(w, w, reference, reference.pooled()) for w in (W_present, W))
    return min(float(np.mean(kept.diagonal() / whole.diagonal())), 1.0)


def new_scores(
    W: Array, residuals: list[Array], W_present: Array, means: Array, reference: Reference
) -> tuple[Array, Array]:
    """Draws of W′x about its `means`, and their classes, from the left-out residuals of Wx.

    A draw keeps its row's residual as far as W′x follows Wx, and is Gaussian in the rest.
    """
    rng, draws = np.random.default_rng(0), []
    for own, mean, variances in zip(residuals, means, reference.variances, strict=True):
        whole, cross, kept = (
            _covariance(*pair, reference, variances)
            for pair in ((W, W), (W_present, W), (W_present, W_present))
        )
        B = cross @ np.linalg.pinv(whole, 1e-9, hermitian=True)
        values, vectors = np.linalg.eigh(kept - B @ cross.T)
        own = np.resize(own, (max(_DRAWS, len(own)), len(W)))
        fresh = rng.standard_normal(own.shape) * np.sqrt(np.maximum(values, 0)) @ vectors.T
        draws.append(mean + own @ B.T + fresh)
    return np.vstack(draws), np.repeat(np.arange(len(W)), [len(each) for each in draws])


def _solved(A: Array, F: Array, D: Array, present: Array) -> Array:
    """A_o(FᵀF + D)_oo⁻¹, by Woodbury's identity."""
    G = F * present / D
    return A * present / D - A @ G.T @ np.linalg.solve(np.eye(len(F)) + G @ F.T, G)


def _covariance(A: Array, B: Array, reference: Reference, variances: Array) -> Array:
    """AΣBᵀ, for a class with these variances."""
    F = reference.factors * np.sqrt(variances / reference.pooled())
    return (A @ F.T) @ (B @ F.T).T + A * reference.unexplained(variances) @ B.T
