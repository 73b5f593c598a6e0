"""The model on the features that new data has, and the scores that new rows would then get.

Split the features into present (o) and missing (m), and let Σ be the covariance of `Reference`.
In the scores Wx (K) the missing features can be imputed, by their regression on the others. Or the
scores can be replaced by the discriminant of the present ones, which does better once much is
missing:

    W′ = W_o + W_m Σ_mo Σ_oo⁻¹        or        W′ = (M − its mean)_o Σ_oo⁻¹
"""

from dataclasses import dataclass, replace

import numpy as np

from imblogit.annotation.reference import Reference
from imblogit.annotation.training_record import LeftOutRecord, TrainingRecord, recalibrated
from imblogit.core.arrays import Array
from imblogit.rebalanced.linear_model import LinearModel

# Each class's stored scores are drawn from until there are this many, which show a rate to 0.025.
_DRAWS = 400
# With less of the signal than this the discriminant is used, with a ridge of this share of the
# median variance. Both were chosen by hand.
_LEAST_SIGNAL_TO_IMPUTE = 0.7
_RIDGE = 0.3


@dataclass(frozen=True)
class Reduced:
    """A model of the present features, its expected scores, and their share of the `signal`."""

    linear: LinearModel
    left_out: LeftOutRecord
    signal: float


@dataclass(frozen=True)
class _Slopes:
    """W′, with zeros for the missing features, and its `means` on new rows (classes × scores)."""

    W: Array
    means: Array


def reduced(model: LinearModel, record: TrainingRecord, present: Array, genes: bool) -> Reduced:
    reference, left_out = record.reference, record.left_out
    # Only differences between classes count, so everything is centred over them.
    W = model.slopes - model.slopes.mean(axis=0)
    intercepts = model.intercepts - model.intercepts.mean()
    scores = left_out.logits - left_out.logits.mean(axis=1, keepdims=True) - intercepts
    by_class = [scores[left_out.codes == k] for k in range(len(W))]
    means = np.array([own.mean(axis=0) for own in by_class])
    residuals = [own - mean for own, mean in zip(by_class, means, strict=True)]

    imputed = _imputed(W, reference, present, means)
    signal = _surviving_signal(W, imputed.W, reference)

    def calibrated(slopes: _Slopes, no_better_than: LeftOutRecord) -> Reduced:
        drawn, codes = _new_scores(W, residuals, slopes, reference)
        raw = replace(model, slopes=slopes.W[:, present], intercepts=np.zeros(len(W)))
        fitted = recalibrated(raw, drawn, codes, replace(record, left_out=no_better_than))
        return Reduced(*fitted, signal)

    by_imputation = calibrated(imputed, left_out)
    if signal >= _LEAST_SIGNAL_TO_IMPUTE or not genes:
        return by_imputation
    # The discriminant's covariance has seen the training rows, so its own forecast is too hopeful.
    return calibrated(_discriminant(reference, present), by_imputation.left_out)


def _imputed(W: Array, reference: Reference, present: Array, means: Array) -> _Slopes:
    """The mean scores of W on new rows are `means`.

    A class's training rows score better than that, by the noise in their features. W′ has a share
    of that optimism.
    """
    F = reference.factors
    pooled = reference.pooled()
    covariances = (W * ~present) @ F.T @ F
    slopes = W * present + _solved(covariances, F, reference.unexplained(pooled), present)
    noise = reference.variances / (pooled + np.median(pooled))
    present_share = noise @ present / noise.sum(axis=1)
    optimism = (reference.means @ W.T - means) * present_share[:, None]
    return _Slopes(slopes, reference.means @ slopes.T - optimism)


def _discriminant(reference: Reference, present: Array) -> _Slopes:
    """Its optimism about a class's own score is tr(Σ⁻¹Σ_k) / n_k."""
    M = reference.means
    D = reference.unexplained(reference.pooled())
    D = D + _RIDGE * np.median(D)
    slopes = _solved(M - M.mean(axis=0), reference.factors, D, present)
    optimism = reference.variances @ (present / D) / reference.counts
    centring = np.eye(len(M)) - 1 / len(M)
    return _Slopes(slopes, M @ slopes.T - optimism[:, None] * centring)


def _surviving_signal(W: Array, W_present: Array, reference: Reference) -> float:
    """The mean share of a score's variance; for a discriminant, of a class's squared distance."""
    kept = _covariance(W_present, W_present, reference, reference.pooled())
    entire = _covariance(W, W, reference, reference.pooled())
    return min(float(np.mean(kept.diagonal() / entire.diagonal())), 1.0)


def _new_scores(
    W: Array, residuals: list[Array], slopes: _Slopes, reference: Reference
) -> tuple[Array, Array]:
    """Draws of W′x about its means, and their classes, from the left-out residuals of Wx.

    A draw keeps its row's residual as far as W′x follows Wx, and is Gaussian in the rest.
    """
    rng = np.random.default_rng(0)
    draws = []
    for own, mean, variances in zip(residuals, slopes.means, reference.variances, strict=True):
        entire = _covariance(W, W, reference, variances)
        cross = _covariance(slopes.W, W, reference, variances)
        kept = _covariance(slopes.W, slopes.W, reference, variances)
        regression = cross @ np.linalg.pinv(entire, 1e-9, hermitian=True)
        values, vectors = np.linalg.eigh(kept - regression @ cross.T)
        own = np.resize(own, (max(_DRAWS, len(own)), len(W)))
        fresh = rng.standard_normal(own.shape) * np.sqrt(np.maximum(values, 0)) @ vectors.T
        draws.append(mean + own @ regression.T + fresh)
    return np.vstack(draws), np.repeat(np.arange(len(W)), [len(each) for each in draws])


def _solved(A: Array, F: Array, D: Array, present: Array) -> Array:
    """A_o(FᵀF + D)_oo⁻¹, by Woodbury's identity."""
    G = F * present / D
    return A * present / D - A @ G.T @ np.linalg.solve(np.eye(len(F)) + G @ F.T, G)


def _covariance(A: Array, B: Array, reference: Reference, variances: Array) -> Array:
    """AΣBᵀ, for a class with these variances."""
    F = reference.factors * np.sqrt(variances / reference.pooled())
    return (A @ F.T) @ (B @ F.T).T + A * reference.unexplained(variances) @ B.T
