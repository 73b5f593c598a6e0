import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from imblogit import memory
from imblogit.solvers.discriminant import Classes
from imblogit.solvers.softmax import fit_softmax


def three_classes(n, d):
    rng = np.random.default_rng(0)
    codes = np.minimum(np.arange(n) % 6, 2)
    return rng.normal(size=(n, d)) + 3 * rng.normal(size=(3, d))[codes] / np.sqrt(d), codes


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("d", [5, 29, 60])
def test_discriminant_leave_one_out_equals_brute_force(d, container):
    X, codes = three_classes(30, d)
    scale, counts = np.linspace(0.5, 2, d), np.bincount(codes)
    path = Classes(container(X), codes).ridge_path(scale, np.array([0.3]))
    X = X * scale

    def fit(rows):
        means = np.array([X[rows][codes[rows] == k].mean(axis=0) for k in range(3)])
        return means, (X[rows] - means[codes[rows]]).T @ (X[rows] - means[codes[rows]])

    everything = np.arange(30)
    penalty = 0.3 * fit(everything)[1].trace() / min(30, d)

    def distances(row, rows):
        means, scatter = fit(rows)
        offsets = X[row] - means
        return np.diag(offsets @ np.linalg.solve(np.eye(d) + scatter / penalty, offsets.T))

    left_out = np.array([distances(i, np.delete(everything, i)) for i in everything])
    noise = np.array([left_out[codes == k, k].mean() for k in range(3)]) * (counts - 1) / counts
    expected = -(left_out - noise / (counts - np.eye(3)[codes])) / 2
    np.testing.assert_allclose(np.diff(path.held_out[0]), np.diff(expected), atol=1e-8)
    in_sample = -(np.array([distances(i, everything) for i in everything]) - noise / counts) / 2
    scores = X / scale @ path.slopes[0].T + path.intercepts[0]
    np.testing.assert_allclose(np.diff(scores), np.diff(in_sample), atol=1e-8)


@pytest.mark.parametrize("C", [0.1, 1e3])
def test_softmax_agrees_with_scikit_learn_where_that_converges(C):
    X, codes = three_classes(120, 60)
    slopes, _ = fit_softmax(X, codes, C)
    expected = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, codes).coef_
    assert np.linalg.norm(slopes - expected) < 2e-3 * np.linalg.norm(expected)


def test_softmax_is_stationary_at_a_very_weak_penalty():
    X, codes = three_classes(120, 60)
    slopes, intercepts = fit_softmax(X, codes, 1e8)
    pulls = np.eye(3)[codes] - softmax(X @ slopes.T + intercepts, axis=1)
    assert np.linalg.norm(1e8 * pulls.T @ X - slopes) < 2e-3 * np.linalg.norm(slopes)


def test_a_job_too_large_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"This needs about 900,000\.0 GB"):
        memory.require(9e14, "This", "")
