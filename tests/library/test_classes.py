"""The limits for unequal covariances and for many classes, against simulation."""

from itertools import product

import clarabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from imblogit import InputError, theory

SETTINGS = [(0.15, 1.75, 2.5, None), (0.05, 1, 2, None), (0.15, 1, 8, 0), (0.2, 1, 2, 0.05)]


@pytest.mark.parametrize(("pi", "mu", "delta", "l2"), SETTINGS)
def test_both_give_back_the_isotropic_pair(pi, mu, delta, l2):
    known = theory.max_margin(pi, mu, delta) if l2 is None else theory.logistic(pi, mu, delta, l2)
    means, shares = np.outer([mu, -mu], np.eye(40)[0]), np.array([pi, 1 - pi])
    two = theory.class_covariances(40 * delta * shares, means, [1, np.eye(40)], l2)
    many = theory.multiclass(shares, means, delta, l2 and 2 * l2)
    for limit in (two, many):
        np.testing.assert_allclose(limit.errors, [known.err_minority, known.err_majority], 0, 1e-6)
        if l2 is None:
            masses = [known.margin_mass(y) for y in (1, -1)]
            np.testing.assert_allclose(limit.margin_mass, masses, 0, 1e-6)
    logits = np.linspace(-4, 4, 9)
    for (k, y), law in product(enumerate((1, -1)), ("test_density", "training_density")):
        np.testing.assert_allclose(
            getattr(two, law)(logits, k), getattr(known, law)(logits, y), 1e-6
        )


@given(st.integers(0, 1000), st.sampled_from([None, 0.01]))
def test_turning_all_the_data_changes_nothing(seed, l2):
    rng = np.random.default_rng(seed)
    mean, eigenvalues = rng.normal(size=30) / 4, rng.lognormal(size=30)
    turn = stats.ortho_group.rvs(30, random_state=rng)
    covariance, known = (
        turn * eigenvalues @ turn.T,
        theory.anisotropic(0.2, mean, eigenvalues, 25, l2=l2),
    )
    means = np.outer([1, -1], turn @ mean) + rng.normal(size=30)
    limit = theory.class_covariances([5, 20], means, [covariance] * 2, l2)
    np.testing.assert_allclose(limit.errors, [known.err_minority, known.err_majority], 0, 1e-6)


def assert_agree(runs, limits, allowance):
    """No setting is further off than chance and finite size allow, and nor are all together.

    `runs` is settings × runs × quantities.
    """
    gaps, se = np.mean(runs, axis=1) - limits, stats.sem(runs, axis=1)
    assert np.all(np.abs(gaps) < 4.5 * se + allowance), np.abs(gaps).max()
    assert np.all(
        np.abs(gaps.mean(axis=0)) < 4 * np.sqrt(np.sum(se**2, 0)) / len(se) + allowance / 2
    )


@pytest.mark.parametrize("l2", [None, 0.05])
def test_two_random_covariances_match_scikit_learn(l2):
    rng, d, runs, limits = np.random.default_rng(0), 80, [], []
    for _ in range(12):
        counts, means = (
            rng.integers([25, 60], [50, 90]),
            rng.normal(size=(2, d)) * rng.uniform(0.1, 0.3),
        )
        roots = [
            stats.ortho_group.rvs(d, random_state=rng) * rng.lognormal(rng.normal(0, 0.3), 0.4, d)
            for _ in counts
        ]
        limit = theory.class_covariances(counts, means, [root @ root.T for root in roots], l2)
        limits.append([*limit.errors, *np.nan_to_num(limit.margin_mass)])
        y, found = np.repeat([1, -1], counts), []
        for _ in range(16):
            parts = zip(counts, roots, means, strict=True)
            X = np.vstack([rng.normal(size=(n, d)) @ root.T + mean for n, root, mean in parts])
            fit = LogisticRegression(C=1 / l2 / len(y)) if l2 else SVC(kernel="linear", C=1e4)
            w, b = fit.fit(X, y).coef_[0], fit.intercept_[0]
            z = [1, -1] * (means @ w + b) / np.linalg.norm(w @ roots, axis=1)
            found.append(
                [*stats.norm.sf(z), *getattr(fit, "n_support_", 0 * counts)[::-1] / counts]
            )
        runs.append(found)
    assert_agree(runs, limits, 1 / d + 0.25 / 25)


def hard_margin(X, codes):
    """Crammer and Singer's, by an interior-point solver. The last column is the intercepts."""
    count, rows = codes.max() + 1, np.column_stack([X, np.ones(len(X))])
    row, rival = np.nonzero(codes[:, None] != np.arange(count))
    leads = np.eye(count)[codes[row]] - np.eye(count)[rival]
    A = (leads[:, :, None] * rows[row, None]).reshape(len(row), -1)
    P = sparse.diags(np.tile(np.append(np.ones(X.shape[1]), 1e-9), count), format="csc")
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    problem = P, np.zeros(A.shape[1]), sparse.csc_matrix(-A), -np.ones(len(A))
    solver = clarabel.DefaultSolver(*problem, [clarabel.NonnegativeConeT(len(A))], settings)
    return np.reshape(solver.solve().x, (count, -1))


@pytest.mark.long
@pytest.mark.parametrize(("l2", "d", "repeats"), [(None, 40, 8), (0.02, 80, 16)])
def test_many_classes_match_other_solvers(l2, d, repeats):
    rng, runs, limits = np.random.default_rng(0), [], []
    for count in [3] * 7 + [4, 4, 5]:
        counts = rng.integers(d // 3, d, count)
        means = rng.normal(size=(count, d)) * rng.uniform(2, 3) / np.sqrt(d)
        limit, codes = (
            theory.multiclass(counts, means, counts.sum() / d, l2),
            np.repeat(range(count), counts),
        )
        ends = [counts.argmin(), counts.argmax()]
        limits.append([*limit.errors[ends], *np.nan_to_num(limit.margin_mass[ends])])
        found, noise = [], rng.normal(size=(4000, d))
        for _ in range(repeats):
            X = means[codes] + rng.normal(size=(len(codes), d))
            if l2:
                fit = LogisticRegression(C=1 / l2 / len(codes)).fit(X, codes)
                W, b = fit.coef_, fit.intercept_
            else:
                W, b = (fit := hard_margin(X, codes))[:, :-1], fit[:, -1]
            errors = [np.mean(((means[k] + noise) @ W.T + b).argmax(axis=1) != k) for k in ends]
            leads = np.diff(np.sort(X @ W.T + b)[:, -2:])[:, 0]
            found.append(
                [*errors, *(np.mean(abs(leads[codes == k] - 1) < 1e-5) * (not l2) for k in ends)]
            )
        runs.append(found)
    assert_agree(runs, limits, 1 / d + 0.25 / (d // 3))


def test_the_three_class_laws_the_stated_error_and_the_balancing_shift():
    limit = theory.multiclass([400, 150, 50], [[2.2, 0, 0], [0, 2, 0], [0.5, 0.5, 1.8]], 1.5)
    draws = [
        stats.qmc.MultivariateNormalQMC(mean, limit.test_covariance, rng=0).random(2**15)
        for mean in limit.test_means
    ]

    def errors(shift):
        return np.array([np.mean((z + shift).argmax(axis=1) != k) for k, z in enumerate(draws)])

    assert limit.integration_error < 0.002
    np.testing.assert_allclose(errors(0), limit.errors, atol=0.002)
    best = minimize(lambda shift: errors(shift).mean(), np.full(3, 0.5), method="Powell").fun
    assert limit.balanced_errors.mean() == pytest.approx(best, abs=0.002)
    assert limit.balanced_errors.mean() < limit.err_balanced - 0.03
    for k, z in enumerate(draws):
        training = limit.training_logits(z, k)
        leads = np.delete(training[:, [k]] - training, k, axis=1)
        assert leads.min() == pytest.approx(1)
        on_edges = np.mean(leads < 1 + 1e-6, axis=0)
        np.testing.assert_allclose(on_edges, np.delete(limit.edge_mass[k], k), atol=0.01)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("multiclass", (np.ones(21), np.eye(21), 1), "2 to 20 classes"),
        ("multiclass", ([1, 1, 1], np.eye(2), 1), "one entry for each class"),
        ("multiclass", ([1, 1, 1], np.eye(3), 50), "not separable"),
        ("class_covariances", ([500, 500], np.eye(2, 9), [1, 1]), "not separable"),
        ("class_covariances", ([5, 5], np.eye(2, 90), [1, 1], 0), "no optimum"),
        ("class_covariances", ([5, 5], np.eye(2), [1, [[1, 2], [2, 1]]]), "semi-definite"),
    ],
)
def test_a_setting_without_a_limit_is_refused(function, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(theory, function)(*arguments)
