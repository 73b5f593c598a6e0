"""Ridge discriminant analysis, with exact leave-one-out scores for a whole path of penalties.

Shapes: X is n × d, with K classes and L penalties. Slopes are L × K × d, scores L × n × K, and h
is L × n. With row weights v of total N, class means m_k, their mean m̄, residuals r = x − m_c of
each row from its own class c, S = Σ v·rrᵀ and Q = (I + S / λ)⁻¹:

    score_k(x) = (x − m̄)ᵀ Q (m_k − m̄)

An infinite λ is the mean-difference rule. Leaving out a row, whose class has the total weight N_c,
moves m_c by −a·r, with a = v / (N_c − v), and takes v(1 + a)·rrᵀ from S. By Sherman and Morrison,
Q gains g·QrrᵀQ, with g = v(1 + a) / (λ − v(1 + a)·h) and h = rᵀQr. So, but for a term that is the
same in every class, the fit to the other rows gives the row

    N / (N − v) · [score_k(x) + g·p·R_k − 1{k = c}·a·p·(1 + g·h)]

where R_k = rᵀQ(m_k − m̄) and p = h + R_c. Its own label and weight have cancelled exactly.
"""

from typing import NamedTuple

import numpy as np

from imblogit.core import memory
from imblogit.core.arrays import Array
from imblogit.core.matrices import dense, evenly, row_blocks, scatter, small_blocks
from imblogit.rebalanced.candidates.class_means import Classes, Path, products

# In multiples of the mean eigenvalue, from the mean-difference rule to no penalty to speak of. The
# steps are about threefold where the fit changes.
PENALTIES = np.array([np.inf, 20, 7, 2.5, 1, 0.3, 0.1, 1e-2, 1e-4])
# The share of their dimensions that the residuals must fill; it at most triples their variance.
_LEAST_FREEDOM = 1 / 3
# The pairs of this many rows give a trace to a few percent.
_PAIRED_ROWS = 600


class _Solved(NamedTuple):
    """The `lambdas` that were used, the eigenvalues s of S, and E = √v·rV for some of the rows."""

    slopes: Array
    h: Array
    lambdas: Array
    s: Array
    E: Array


def mean_difference_scores(classes: Classes, scales: Array) -> Array:
    """The left-out scores at λ = ∞, for each row of feature `scales`."""
    X = classes.X
    metric = scales**2
    squares = np.concatenate([X[part] ** 2 @ metric.T for part in small_blocks(X)]).T
    own = slice(None), np.arange(len(classes.codes)), classes.codes
    to_mean = products(X, metric[:, None] * classes.means)[own]
    h = squares - 2 * to_mean + (metric @ classes.means.T**2)[:, classes.codes]
    slopes = metric[:, None] * classes.offsets
    return left_out_scores(classes, slopes, h, np.full(len(scales), np.inf))


def ridge_path(classes: Classes, scale: Array, penalties: Array) -> Path:
    """On features times `scale`, whose variances sum to 1; λ = penalty × S's mean eigenvalue."""
    n, d = classes.X.shape
    memory.require(
        8 * (5 * min(n, d) ** 2 + 20 * len(penalties) * len(classes.totals) * (n + d)),
        f"Fitting {len(classes.totals):,} classes to {n:,} rows of {d:,} features",
        "Select features, or use an embedding.",
    )
    lambdas = penalties * n / min(n, d)
    solve = _among_features if d < n else _among_rows
    solved = solve(classes, scale, lambdas, np.empty(0, int))
    return Path(solved.slopes, left_out_scores(classes, solved.slopes, solved.h, solved.lambdas))


def pair_traces(classes: Classes, scale: Array, penalties: Array) -> tuple[Array, Array, Array]:
    """`ridge_path`'s left-out scores; T_kj = tr(QΣ_k·QΣ_j) (L × K × K); and η = 1 − (Σq)² / νΣq².

    T is the variance of rᵢᵀQrⱼ with both rows left out of Q and of the means. For such a pair, with
    H = E·Q·Eᵀ / λ and C = I less the averaging within classes, that is the corner of the 2 × 2
    matrix λ·[(C − H)⁻¹ − C⁻¹].
    """
    n, d = classes.X.shape
    codes = classes.codes
    count = len(classes.totals)
    members = (np.flatnonzero(codes == k) for k in range(count))
    rows = np.concatenate([own[evenly(len(own), max(_PAIRED_ROWS // count, 3))] for own in members])
    solve = _among_features if d < n else _among_rows
    slopes, h, lambdas, s, E = solve(classes, scale, penalties * n / min(n, d), rows)
    member = np.eye(count)[codes[rows]]
    shares = member * np.sqrt(classes.weights[rows, None] / classes.totals)
    C = np.eye(len(rows)) - shares @ shares.T
    others = ~np.eye(len(rows), dtype=bool)

    def corner(A: Array) -> Array:
        return -A * others / np.maximum(np.outer(A.diagonal(), A.diagonal()) - A**2, 1e-30)

    def mean(products: Array) -> Array:
        return member.T @ products @ member / (member.T @ others @ member)

    T = []
    for lam in np.minimum(lambdas, 1e6 * max(s.max(), 1)):
        products = lam * (corner(C - E / (lam + s) @ E.T) - corner(C))
        T.append(mean(products**2) - mean(products) ** 2)
    q = _kept(s, lambdas, n - count)
    eta = 1 - q.mean(axis=1) ** 2 / np.mean(q**2, axis=1)
    return left_out_scores(classes, slopes, h, lambdas), np.array(T), eta


def _among_features(classes: Classes, scale: Array, lambdas: Array, rows: Array) -> _Solved:
    """From S = V·diag(s)·Vᵀ."""
    X, M = classes.X, classes.means
    S = scatter(X, classes.weights) - (M.T * classes.totals) @ M
    s, V, lambdas, q = spectrum(S * scale * scale[:, None], lambdas, X.shape[0] - len(M))
    V *= scale[:, None]
    slopes = products(V, q[:, None] * (classes.offsets @ V)).swapaxes(1, 2)
    h = np.empty((len(lambdas), X.shape[0]))
    MV = M @ V
    for part in row_blocks(X):
        rV = dense(X[part]) @ V - MV[classes.codes[part]]
        h[:, part] = q @ np.square(rV, out=rV).T
    rV = dense(X[rows]) @ V - MV[classes.codes[rows]]
    return _Solved(slopes, h, lambdas, s, rV * np.sqrt(classes.weights[rows, None]))


def _among_rows(classes: Classes, scale: Array, lambdas: Array, rows: Array) -> _Solved:
    """From EEᵀ = U·diag(s)·Uᵀ, where E (n × d) has the rows √v·r.

    By Woodbury's identity QΔ = Δ − Eᵀ·U·diag(q / λ)·Uᵀ·EΔ, for Δ = m_k − m̄.
    """
    codes = classes.codes
    root_v = np.sqrt(classes.weights)
    X = classes.X * scale
    M = classes.means * scale
    Delta = classes.offsets * scale
    XM = X @ M.T
    EE = scatter(X.T) - (XM - (M @ M.T)[codes])[:, codes] - XM.T[codes]
    EE *= root_v * root_v[:, None]
    s, U, lambdas, q = spectrum(EE, lambdas, len(codes) - len(M))
    E_Delta = root_v[:, None] * (X @ Delta.T - (M @ Delta.T)[codes])
    # Δ − QΔ as a combination of the residuals r, and then of the rows x, which may be sparse.
    dual = root_v[:, None] * products(U, (q / lambdas[:, None])[:, None] * (E_Delta.T @ U))
    members = codes == np.arange(len(M))[:, None]
    dual -= (members @ dual)[:, codes] * (classes.weights / classes.totals[codes])[:, None]
    slopes = (Delta - products(X.T, dual.swapaxes(1, 2)).swapaxes(1, 2)) * scale
    h = (q * s) @ (U**2).T / classes.weights
    return _Solved(slopes, h, lambdas, s, U[rows] * np.sqrt(s))


def left_out_scores(classes: Classes, slopes: Array, h: Array, lambdas: Array) -> Array:
    """The formula at the top of this module."""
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


def spectrum(matrix: Array, lambdas: Array, freedom: int) -> tuple[Array, Array, Array, Array]:
    """Eigenvalues s, eigenvectors, safe values of λ, and q = 1 / (1 + s / λ) for each of those.

    The residuals have `freedom` dimensions, and after Q in effect (Σq)² / Σq². Where features are
    about as many as rows and λ is small, that is few. Left-out scores then move together, and can
    all look good by chance, so such a λ is raised.
    """
    s, vectors = np.linalg.eigh(matrix)
    s = np.maximum(s, 0)
    q = _kept(s, lambdas, freedom)
    safe = q.sum(axis=1) ** 2 / np.sum(q**2, axis=1) >= _LEAST_FREEDOM * freedom
    lambdas = np.maximum(lambdas, lambdas.min(initial=np.inf, where=safe))
    return s, vectors, lambdas, 1 / (1 + s / lambdas[:, None])


def _kept(s: Array, lambdas: Array, freedom: int) -> Array:
    """q in each of the residuals' dimensions."""
    padded = np.append(np.zeros(max(freedom - len(s), 0)), s[-freedom:])
    return 1 / (1 + padded / lambdas[:, None])
