import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

from helpers import mixture
from imblogit import MaxMarginClassifier, loo_logits

MODELS = {
    "hard": MaxMarginClassifier(),
    "ratio": MaxMarginClassifier(tau=3),
    "soft": MaxMarginClassifier(C=0.02),
    "logistic": LogisticRegression(tol=1e-8),
    "weighted": LogisticRegression(C=0.1, class_weight={1: 4}, tol=1e-8),
    "balanced": LogisticRegression(C=0.1, class_weight="balanced", tol=1e-8),
    "no intercept": LogisticRegression(fit_intercept=False, tol=1e-8),
    "liblinear": LogisticRegression(solver="liblinear", tol=1e-8),
}


@pytest.mark.parametrize("d", [70, 200])
@pytest.mark.parametrize("name", MODELS)
def test_one_step_comes_close_to_real_refits(name, d):
    X, y = mixture(np.random.default_rng(0), 100, d)
    model = MODELS[name].fit(X, y)
    refits = cross_val_predict(model, X, y, cv=LeaveOneOut(), method="decision_function")
    found = loo_logits(model, X, y)
    assert np.linalg.norm(found - refits) < 0.15 * np.linalg.norm(
        model.decision_function(X) - refits
    )
    np.testing.assert_allclose(loo_logits(model, sparse.csc_matrix(X), y), found, atol=1e-5)


def test_a_duplicated_support_vector_keeps_its_logit():
    X, y = mixture(np.random.default_rng(0), 30, 50)
    X, y = np.vstack([X, X]), np.append(y, y)
    model = MaxMarginClassifier().fit(X, y)
    np.testing.assert_allclose(loo_logits(model, X, y), model.decision_function(X), atol=1e-6)


@pytest.mark.parametrize("name", ["hard", "logistic"])
def test_groups_are_left_out_whole(name):
    X, y = mixture(np.random.default_rng(0), 60, 80)
    groups = np.array(["a", "b", "c"] * 20)
    model = MODELS[name].fit(X, y)
    refits = cross_val_predict(
        model, X, y, groups=groups, cv=LeaveOneGroupOut(), method="decision_function"
    )
    np.testing.assert_allclose(loo_logits(model, X, y, groups=groups), refits, atol=1e-8)


@pytest.mark.parametrize("name", ["hard", "logistic"])
def test_other_rows_than_the_training_rows_are_refused(name):
    rng = np.random.default_rng(0)
    model = MODELS[name].fit(*mixture(rng, 60, 80))
    with pytest.raises(ValueError, match="rows that the model was fitted to"):
        loo_logits(model, *mixture(rng, 60, 80))


def test_a_lasso_is_refused():
    X, y = mixture(np.random.default_rng(0), 30, 5)
    with pytest.raises(ValueError, match="L2 penalty"):
        loo_logits(LogisticRegression(l1_ratio=1, solver="liblinear").fit(X, y), X, y)


@pytest.mark.parametrize("C", [1e6, np.inf])
def test_the_few_support_vectors_of_a_plane_are_refitted(C):
    X, y = mixture(np.random.default_rng(0), 40, 2, mu=4)
    model = MaxMarginClassifier(C=C).fit(X, y)
    refits = cross_val_predict(model, X, y, cv=LeaveOneOut(), method="decision_function")
    np.testing.assert_allclose(loo_logits(model, X, y), refits, atol=0.3)
