"""Ridge discriminant analysis, with exact leave-one-out scores for a whole path of penalties.

With row weights v, class means m_k, their mean m̄, offsets r = x − m_c of each row from its own
class c, S = Σ v·rrᵀ and Q = (I + S / λ)⁻¹:

    score_k(x) = (x − m̄)ᵀ Q (m_k − m̄)

An infinite λ is the mean-difference rule. Leaving out a row, whose class has the total weight N_c,
moves m_c by −a·r, with a = v / (N_c − v), and takes v(1 + a)·rrᵀ from S. By Sherman and Morrison,
Q gains g·QrrᵀQ, with g = v(1 + a) / (λ − v(1 + a)·h) and h = rᵀQr. So, but for a term that is the
same in every class, the fit to the other rows gives the row

    N / (N − v) · [score_k(x) + g·p·R_k − 1{k = c}·a·p·(1 + g·h)]

where R_k = rᵀQ(m_k − m̄) and p = h + R_c. Its own label and weight have cancelled exactly.
"""

import numpy as np

from imblogit.core import memory
from imblogit.core.arrays import Array
from imblogit.solvers.classes import Classes, Path, products
from imblogit.solvers.matrices import dense, row_blocks, scatter

# The share of their dimensions that the residuals must fill; it at most triples their variance.
_LEAST_FREEDOM = 1 / 3


def mean_difference_scores(classes: Classes, scales: Array) -> Array:
    """The left-out scores at λ = ∞, for each row of feature `scales`."""
    X, metric = classes.X, scales**2
    squares = np.concatenate([X[part] ** 2 @ metric.T for part in row_blocks(X)]).T
    own = slice(None), np.arange(len(classes.codes)), classes.codes
    to_mean = products(X, metric[:, None] * classes.means)[own]
    h = squares - 2 * to_mean + (metric @ classes.means.T**2)[:, classes.codes]
    slopes = metric[:, None] * classes.offsets
    return _left_out(classes, slopes, h, np.full(len(scales), np.inf))


def ridge_path(classes: Classes, scale: Array, penalties: Array, leave_out: bool) -> Path:
    """On features times `scale`, whose variances sum to 1; λ = penalty × S's mean eigenvalue."""
    n, d = classes.X.shape
    memory.require(
        8 * (5 * min(n, d) ** 2 + 20 * len(penalties) * len(classes.totals) * (n + d)),
        f"Fitting {len(classes.totals):,} classes to {n:,} rows of {d:,} features",
        "Select features, or use an embedding.",
    )
    lambdas = penalties * n / min(n, d)
    solve = _among_features if d < n else _among_rows
    slopes, h, lambdas = solve(classes, scale, lambdas, leave_out)
    return Path(slopes, None if h is None else _left_out(classes, slopes, h, lambdas))


def _among_features(
    classes: Classes, scale: Array, lambdas: Array, leave_out: bool
) -> tuple[Array, Array | None, Array]:
    X, means = classes.X, classes.means
    within = scatter(X, classes.weights) - (means.T * classes.totals) @ means
    freedom = X.shape[0] - len(means)
    _, vectors, lambdas, kept = _spectrum(within * scale * scale[:, None], lambdas, freedom)
    vectors *= scale[:, None]
    slopes = products(vectors, kept[:, None] * (classes.offsets @ vectors)).swapaxes(1, 2)
    if not leave_out:
        return slopes, None, lambdas
    h, turned_means = np.empty((len(lambdas), X.shape[0])), means @ vectors
    for part in row_blocks(X):
        r = dense(X[part]) @ vectors - turned_means[classes.codes[part]]
        h[:, part] = kept @ np.square(r, out=r).T
    return slopes, h, lambdas


def _among_rows(
    classes: Classes, scale: Array, lambdas: Array, leave_out: bool
) -> tuple[Array, Array | None, Array]:
    """By Woodbury's identity, Qm = m − Rᵀ(RRᵀ + λ)⁻¹Rm, where R has the rows √v·r."""
    codes, roots = classes.codes, np.sqrt(classes.weights)
    X, means, offsets = classes.X * scale, classes.means * scale, classes.offsets * scale
    to_means = X @ means.T
    gram = scatter(X.T) - (to_means - (means @ means.T)[codes])[:, codes] - to_means.T[codes]
    gram *= roots * roots[:, None]
    values, vectors, lambdas, kept = _spectrum(gram, lambdas, len(codes) - len(means))
    Rm = roots[:, None] * (X @ offsets.T - (means @ offsets.T)[codes])
    # The combination of the rows r, and then of the rows x, that Q takes from each offset.
    taken = roots[:, None] * products(
        vectors, (kept / lambdas[:, None])[:, None] * (Rm.T @ vectors)
    )
    members = codes == np.arange(len(means))[:, None]
    taken -= (members @ taken)[:, codes] * (classes.weights / classes.totals[codes])[:, None]
    slopes = (offsets - products(X.T, taken.swapaxes(1, 2)).swapaxes(1, 2)) * scale
    h = (kept * values) @ (vectors**2).T / classes.weights if leave_out else None
    return slopes, h, lambdas


def _left_out(classes: Classes, slopes: Array, h: Array, lambdas: Array) -> Array:
    v, codes = classes.weights, classes.codes
    own = slice(None), np.arange(len(codes)), codes
    a = v / (classes.totals[codes] - v)
    g = v * (1 + a) / (lambdas[:, None] - v * (1 + a) * h)
    scores = classes.scores(classes.X, slopes)
    R = scores - products(classes.offsets, slopes)[:, codes]
    p = h + R[own]
    scores += (g * p)[..., None] * R
    scores[own] -= a * p * (1 + g * h)
    return classes.stretch()[:, None] * scores


def _spectrum(matrix: Array, lambdas: Array, freedom: int) -> tuple[Array, Array, Array, Array]:
    """Eigenvalues, eigenvectors, safe values of λ, and the share of each vector that Q keeps.

    Where features are about as many as rows and λ is small, the residuals lie in a few of their
    `freedom` dimensions. Left-out scores then move together, and can all look good by luck.
    """
    values, vectors = np.linalg.eigh(matrix)
    values = np.maximum(values, 0)
    residual = np.append(np.zeros(max(freedom - len(values), 0)), values[-freedom:])
    kept = 1 / (1 + residual / lambdas[:, None])
    safe = kept.sum(axis=1) ** 2 / np.sum(kept**2, axis=1) >= _LEAST_FREEDOM * freedom
    lambdas = np.maximum(lambdas, lambdas.min(initial=np.inf, where=safe))
    return values, vectors, lambdas, 1 / (1 + values / lambdas[:, None])
