import platform

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from common.simulation import logistic
from helpers import python
from multiclass.softmax import fit_softmax


def three_classes(n, d):
    rng = np.random.default_rng(0)
    codes = np.minimum(np.arange(n) % 6, 2)
    return rng.normal(size=(n, d)) + 3 * rng.normal(size=(3, d))[codes] / np.sqrt(d), codes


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


def test_single_precision_rows_give_the_double_precision_optimum():
    X, codes = three_classes(400, 150)
    X = (X + 3).astype(np.float32)
    slopes, intercepts = fit_softmax(X, codes, 1e8)
    pulls = np.eye(3)[codes] - softmax(X.astype(float) @ slopes.T + intercepts, axis=1)
    assert np.linalg.norm(1e8 * pulls.T @ X - slopes) < 2e-3 * np.linalg.norm(slopes)


@pytest.mark.parametrize(("d", "l2"), [(5, 0), (5, 0.1), (200, 1e-3)])
def test_logistic_regression_agrees_with_scikit_learn(d, l2):
    X, codes = three_classes(120, d)
    y, weights = np.arange(120) % 5 < codes, np.linspace(0.5, 2, 120)
    theirs = LogisticRegression(C=1 / (120 * l2) if l2 else np.inf, solver="newton-cg", tol=1e-12)
    theirs.fit(X, y, weights)
    expected = np.append(theirs.coef_, theirs.intercept_)
    np.testing.assert_allclose(np.append(*logistic(X, y, l2, weights)), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_logistic_regression_converges_on_ill_conditioned_separable_rows(seed):
    points = np.random.default_rng(seed).uniform(-1, 1, (60, 2))
    X = (points[:, None] ** np.arange(1, 21)[:, None]).reshape(60, -1)
    y = np.sign(points[:, 1] - points[:, 0] ** 2 + 0.3)
    slope, intercept = logistic(X, y, 1e-10)
    pull = X.T @ (y * expit(-y * (X @ slope + intercept))) / 60
    np.testing.assert_allclose(pull / 1e-10, slope, atol=1e-3)


@pytest.mark.long
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 kernels")
@pytest.mark.parametrize("kernel", ["Haswell", "Sandybridge"])
def test_the_softmax_converges_under_each_blas_kernel(kernel):
    code = """
from multiclass.fit import multiclass_gmm
from common.seeds import stream
for seed in range(8):
    multiclass_gmm(stream(seed, "multiclass_gmm", 0), n=2500, d=600, shares=[5, 3, 2], mu=4, C=1e8)
"""
    python(code, OPENBLAS_CORETYPE=kernel)
