"""The max-margin solver against scikit-learn's, and how it scales."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.extmath import safe_sparse_dot

import real_kinds
from common.seeds import stream
from common.simulation import labels, power_law, sample
from data.ifnb import stimulated_cells
from imblogit import MaxMarginClassifier, RebalancedClassifier, theory
from imblogit.core.arrays import Array, Matrix
from timing import cost

_LARGE_C = 1e6
_PEER_SECONDS = 120


def mixture(n: int, d: int, pi: float, mu: float, exponent: float = 0) -> tuple[Array, Array]:
    y, eigenvalues = labels(n, pi), power_law(d, exponent)
    return sample(stream("speed", n, d), y, mu * np.sqrt(eigenvalues / d), eigenvalues), y


def cases(ifnb: Path) -> Iterator[tuple[str, Matrix, Array]]:
    for size in [
        (1000, 500, 0.02),
        (1000, 500, 0.5),
        (1500, 3000, 0.1),
        (4000, 1600, 0.3),
        (10000, 4000, 0.15),
    ]:
        yield "{:,} × {:,}, π = {}".format(*size), *mixture(*size, 1.75)
    n = round(0.9 * 500 * theory.separability_threshold(0.3, 1))
    yield f"{n:,} × 500, at 0.9 δ_c", *mixture(n, 500, 0.3, 1)
    yield "3,000 × 1,200, power-law noise", *mixture(3000, 1200, 0.15, 1.75, 1)
    X, types, _ = stimulated_cells(ifnb, 2000)
    y = np.where(types == "CD4 Memory T", 1, -1)
    yield f"ifnb, {len(y):,} × 2,000, dense", X, y
    yield f"ifnb, {len(y):,} × 2,000, sparse", sparse.csr_matrix(X), y
    counts, topics = real_kinds.topics(ifnb.parent)
    words = TfidfTransformer().fit_transform(counts)
    yield "reviews, {:,} × {:,}, sparse".format(*words.shape), words, np.where(topics == 1, 1, -1)


def ours(X: Matrix, y: Array) -> Array:
    return MaxMarginClassifier().fit(X, y).coef_[0]


def linear_svc(X: Matrix, y: Array) -> Array:
    return sparse.csr_array(SVC(kernel="linear", C=_LARGE_C, tol=1e-8).fit(X, y).coef_).toarray()[0]


def gram_svc(X: Matrix, y: Array) -> Array:
    gram = safe_sparse_dot(X, X.T, dense_output=True)
    model = SVC(kernel="precomputed", C=_LARGE_C, tol=1e-8).fit(gram, y)
    return model.dual_coef_[0] @ X[model.support_]


def liblinear(X: Matrix, y: Array) -> Array:
    model = LinearSVC(
        loss="hinge", C=_LARGE_C, tol=1e-6, intercept_scaling=10, max_iter=10**6, random_state=0
    )
    return model.fit(X, y).coef_[0]


def solver(ifnb: Path) -> pd.DataFrame:
    rows = {}
    for name, X, y in cases(ifnb):
        mine = cost(partial(ours, X, y))
        peers = {
            "SVC": cost(partial(linear_svc, X, y), _PEER_SECONDS),
            "Gram SVC": cost(partial(gram_svc, X, y), _PEER_SECONDS),
            "LinearSVC": cost(partial(liblinear, X, y), _PEER_SECONDS),
        }
        slopes = [peer.answer for peer in peers.values() if peer.answer is not None]
        gap = max(np.linalg.norm(slope / np.linalg.norm(slope) - mine.answer) for slope in slopes)
        assert gap < 0.05, f"{name}: the slopes differ by {gap}"
        fastest = min(peers.values(), key=lambda peer: peer.seconds)
        row: dict[str, Any] = {"seconds": mine.seconds}
        row |= {f"× {peer}": found.seconds / mine.seconds for peer, found in peers.items()}
        row |= {
            "× fastest": fastest.seconds / mine.seconds,
            "MB": mine.megabytes,
            "MB, fastest": fastest.megabytes,
        }
        rows[name] = row | {"largest slope gap": gap}
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = np.exp(np.log(table.filter(like="×")).mean())
    return table


def scaling(_: Path) -> pd.DataFrame:
    """From 2,000 × 1,000 to ten times the rows, the features, and both."""
    rows = {}
    for n, d in [(2000, 1000), (20000, 1000), (2000, 10000), (20000, 10000)]:
        X, y = mixture(n, d, 0.1, 2.5)
        row = rows[f"{n:,} × {d:,}"] = {"data, MB": X.nbytes / 1e6}
        for name, model in (
            ("max-margin", MaxMarginClassifier()),
            ("rebalanced", RebalancedClassifier()),
        ):
            found = cost(lambda model=model, X=X, y=y: model.fit(X, y).intercept_)
            row |= {f"{name}, s": found.seconds, f"{name}, MB": found.megabytes}
    return pd.DataFrame(rows).T
