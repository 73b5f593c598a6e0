import clarabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE, RandomOverSampler
from scipy import sparse
from scipy.optimize import linprog, minimize_scalar
from scipy.stats import ortho_group
from sklearn.utils.estimator_checks import parametrize_with_checks

from helpers import mixture
from imblogit import MaxMarginClassifier, NotSeparableError


def standardised(X):
    ranges = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    return (X - np.median(X, axis=0)) / ranges, ranges


def separable(X, y):
    """By linear programming."""
    rows = y[:, None] * np.column_stack([standardised(X)[0], np.ones(len(y))])
    return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(y)), bounds=(-1e7, 1e7)).success


def interior_point(X, y, C=np.inf):
    """The unit slope and the margin, from Clarabel on the primal problem."""
    n, d = X.shape
    Z, ranges = standardised(X)
    costs = np.concatenate([ranges**-2.0, [0], np.full(n * (C < np.inf), 2 * C)])
    rows = np.column_stack([y[:, None] * Z, y, np.eye(n)])[:, : len(costs)]
    options = clarabel.DefaultSettings()
    options.verbose = False
    options.tol_gap_abs, options.tol_gap_rel, options.tol_feas = 1e-16, 1e-12, 1e-12
    answer = clarabel.DefaultSolver(
        sparse.diags_array(costs / np.median(costs[:d])).tocsc(),
        np.zeros(len(costs)),
        sparse.csc_array(-rows),
        -np.ones(n),
        [clarabel.NonnegativeConeT(n)],
        options,
    ).solve()
    slope = np.array(answer.x[:d]) / ranges
    return slope / np.linalg.norm(slope), 1 / np.linalg.norm(slope)


def achieved_margin(X, y, slope):
    logits = (X - X[0]) @ slope
    return (logits[y > 0].min() - logits[y < 0].max()) / 2


def repeated(X, y, signs):
    return np.vstack([X, X[: len(signs)]]), np.append(y, y[: len(signs)] * signs)


def lattice(rng):
    X = rng.integers(-2, 3, (150, 4)).astype(float)
    score = X @ [1, 1, 0, -1]
    return X[score != 0], np.sign(score[score != 0])


def transformed(change, n=50, d=30):
    def make(rng):
        X, y = mixture(rng, n, d)
        return change(X, rng), y

    return make


CASES = {
    "wide": lambda rng: mixture(rng, 40, 100),
    "duplicate rows": lambda rng: repeated(*mixture(rng, 40, 25), np.ones(30)),
    "opposite labels": lambda rng: repeated(*mixture(rng, 30, 60), -np.ones(1)),
    "low rank": transformed(lambda X, rng: X @ rng.normal(size=(20, 80)), d=20),
    "low rank, crowded": transformed(lambda X, rng: X @ rng.normal(size=(3, 80)), d=3),
    "constant columns": transformed(
        lambda X, _: np.column_stack([X, np.full((50, 3), [0, 1, 7e9])])
    ),
    "tiny": transformed(lambda X, _: X * 1e-120),
    "huge": transformed(lambda X, _: X * 1e120),
    "mixed scales": transformed(lambda X, _: X * np.logspace(-3, 3, 30)),
    "mixed scales, wide": transformed(lambda X, _: X * np.logspace(-6, 6, 90), d=90),
    "one huge column": transformed(lambda X, _: X * np.append(1e8, np.ones(29))),
    "common offset": transformed(lambda X, _: X + 1e9),
    "ties": lattice,
    "one minority row": lambda rng: mixture(rng, 60, 8, pi=0.01),
    "two rows": lambda rng: mixture(rng, 2, 3),
    "one feature": lambda rng: mixture(rng, 20, 1, mu=2),
    "below the threshold": lambda rng: mixture(rng, 150, 40, pi=0.5, mu=1.1),
    "above the threshold": lambda rng: mixture(rng, 170, 40, pi=0.5, mu=0.9),
    "all rows equal": transformed(lambda X, _: np.ones_like(X)),
}


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("case", CASES)
def test_hard_margin_agrees_with_independent_solvers(case, container):
    for seed in range(6):
        X, y = CASES[case](np.random.default_rng(seed))
        if not separable(X, y):
            with pytest.raises(NotSeparableError, match="finite C"):
                MaxMarginClassifier().fit(container(X), y)
            continue
        model = MaxMarginClassifier().fit(container(X), y)
        slope, _ = interior_point(X, y)
        assert model.duality_gap_ < 1e-9
        assert achieved_margin(X, y, model.coef_[0]) == pytest.approx(model.margin_, 1e-8, 0)
        assert model.margin_ >= achieved_margin(X, y, slope) * (1 - 1e-9)
        assert np.min(y * model.decision_function(X)) == pytest.approx(model.margin_, 1e-4, 0)
        # Clarabel itself stops short of the optimum when scales differ this much.
        if "mixed" not in case:
            np.testing.assert_allclose(model.coef_[0], slope, atol=1e-5)


@pytest.mark.parametrize("C", [1e-3, 1, 1e4])
@pytest.mark.parametrize(
    "case", ["wide", "opposite labels", "low rank, crowded", "ties", "above the threshold"]
)
def test_soft_margin_agrees_with_an_interior_point_solver(case, C):
    X, y = CASES[case](np.random.default_rng(0))
    model = MaxMarginClassifier(C=C).fit(X, y)
    slope, margin = interior_point(X, y, C)

    def objective(w):
        def loss(b):
            return C * np.sum(np.maximum(1 - y * (X @ w + b), 0) ** 2)

        return w @ w / 2 + minimize_scalar(loss, tol=1e-14).fun

    ours, theirs = objective(model.coef_[0] / model.margin_), objective(slope / margin)
    assert ours <= theirs * (1 + 1e-9)
    # The objective is strongly convex, so it bounds the distance between the two slopes.
    distance = np.linalg.norm(model.coef_[0] / model.margin_ - slope / margin)
    assert distance**2 / 2 <= theirs - ours + 1e-9 * ours
    assert ours == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize("sampler", [RandomOverSampler, SMOTE])
def test_oversampling_changes_nothing_and_needs_no_fallback(sampler, monkeypatch):
    X, y = mixture(np.random.default_rng(0), 300, 400, pi=0.1)
    monkeypatch.delattr("imblogit.solvers.max_margin.solver.augmented_lagrangian")
    model = MaxMarginClassifier().fit(*sampler(random_state=0).fit_resample(X, y))
    np.testing.assert_allclose(model.coef_, MaxMarginClassifier().fit(X, y).coef_, atol=1e-7)


def test_a_tiny_feature_can_be_the_only_one_that_separates():
    X, y = mixture(np.random.default_rng(0), 200, 3, mu=0)
    X = np.column_stack([X, 1e-9 * y])
    assert MaxMarginClassifier().fit(X, y).margin_ == pytest.approx(1e-9, rel=1e-8, abs=0)


@given(st.integers(0, 10**6), st.floats(-30, 30), st.floats(0.1, 10))
def test_invariance_to_order_rotation_shift_scale_and_label_names(seed, exponent, tau):
    rng = np.random.default_rng(seed)
    X, y = mixture(rng, 30, 35)
    order, scale = rng.permutation(30), 10**exponent
    moved = (X @ ortho_group.rvs(35, random_state=rng) + 100 * rng.normal(size=35)) * scale
    plain = MaxMarginClassifier(tau=tau).fit(X, y).decision_function(X)
    model = MaxMarginClassifier(tau=tau).fit(moved[order], np.where(y > 0, "a", "b")[order])
    np.testing.assert_allclose(-model.decision_function(moved) / scale, plain, atol=1e-7)
    assert plain[y > 0].min() == pytest.approx(-tau * plain[y < 0].max())


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.float32, bool])
def test_every_numeric_type_gives_the_float64_result(dtype):
    X = (
        np.random.default_rng(0).integers(0, 250, (20, 40))
        * (np.arange(800).reshape(20, 40) % 3 > 0)
    ).astype(dtype)
    X[:5, 0], X[5:, 0] = 1, 0
    y = np.where(np.arange(20) < 5, 0.5, 1.5)
    expected = MaxMarginClassifier().fit(X.astype(float), y).coef_
    np.testing.assert_allclose(MaxMarginClassifier().fit(X, y).coef_, expected, atol=1e-12)


def test_very_sparse_rows_give_the_dense_result():
    X = sparse.random_array((150, 5000), density=0.005, rng=0, format="csr")
    y = np.arange(150) < 20
    fits = [MaxMarginClassifier().fit(form, y).coef_ for form in (X, X.toarray())]
    np.testing.assert_allclose(*fits, atol=1e-9)


def test_a_negative_tau_is_explained():
    with pytest.raises(ValueError, match="shift intercept_"):
        MaxMarginClassifier(tau=-7).fit([[0], [1]], [0, 1])


@parametrize_with_checks([MaxMarginClassifier(C=1.0)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
