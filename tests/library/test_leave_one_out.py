import numpy as np
import pandas as pd
import pytest
from imblearn import pipeline as sampling
from imblearn.over_sampling import SMOTE
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from data import corpora
from helpers import mixture
from imblogit import MaxMarginClassifier, loo_logits
from imblogit.solvers.hat_matrix import Design

MODELS = {
    "hard": MaxMarginClassifier(),
    "ratio": MaxMarginClassifier(tau=3),
    "soft": MaxMarginClassifier(C=0.02),
    "logistic": LogisticRegression(tol=1e-8, max_iter=1000),
    "weighted": LogisticRegression(C=0.1, class_weight={1: 4}, tol=1e-8),
    "balanced": LogisticRegression(C=0.1, class_weight="balanced", tol=1e-8),
    "no intercept": LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000),
    "liblinear": LogisticRegression(solver="liblinear", tol=1e-8),
    "liblinear, no intercept": LogisticRegression(solver="liblinear", fit_intercept=False),
    "SVC": LinearSVC(C=0.05, tol=1e-8, max_iter=100_000),
    "balanced SVC": LinearSVC(C=0.05, class_weight="balanced", tol=1e-8, max_iter=100_000),
    "ridge": RidgeClassifier(30, tol=1e-10),
}


def refitted(model, X, y, **options):
    return cross_val_predict(model, X, y, method="decision_function", **options)


def made_up_refits(model, X, y, weights):
    """Without each row, and with the rest of its class making up its weight."""
    logits = []
    for row in range(len(y)):
        own, rest = y == y[row], np.arange(len(y)) != row
        raised = weights * np.where(own, weights[own].sum() / weights[own & rest].sum(), 1)
        fit = clone(model).fit(X[rest], y[rest], sample_weight=raised[rest])
        logits.append(fit.decision_function(X[[row]])[0])
    return np.array(logits)


def rare_error(logits, y):
    return np.mean(logits[y > 0] < 0)


@pytest.mark.long
@pytest.mark.parametrize("d", [70, 200])
@pytest.mark.parametrize("name", MODELS)
def test_one_step_comes_close_to_real_refits(name, d):
    X, y = mixture(np.random.default_rng(0), 100, d)
    model = MODELS[name].fit(X, y)
    refits = refitted(model, X, y, cv=LeaveOneOut())
    found = loo_logits(model, X, y)
    assert np.linalg.norm(found - refits) < 0.15 * np.linalg.norm(
        model.decision_function(X) - refits
    )
    np.testing.assert_allclose(loo_logits(model, sparse.csc_matrix(X), y), found, atol=1e-5)


@pytest.mark.parametrize("name", ["hard", "logistic"])
def test_copies_are_left_out_together(name):
    X, y = mixture(np.random.default_rng(0), 20, 50)
    X, y = np.vstack([X, X]), np.append(y, y)
    model, twins = MODELS[name].fit(X, y), np.arange(40) % 20
    expected = refitted(model, X, y, groups=twins, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(loo_logits(model, X, y), expected, atol=1e-6)


@pytest.mark.parametrize("name", ["hard", "logistic"])
def test_groups_are_left_out_whole(name):
    X, y = mixture(np.random.default_rng(0), 60, 80)
    groups = np.array(["a", "b", "c"] * 20)
    model = MODELS[name].fit(X, y)
    refits = refitted(model, X, y, groups=groups, cv=LeaveOneGroupOut())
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
    refits = refitted(model, X, y, cv=LeaveOneOut())
    np.testing.assert_allclose(loo_logits(model, X, y), refits, atol=0.3)


@pytest.mark.long
@pytest.mark.parametrize("d", [6, 90])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["logistic", "no intercept", "SVC", "ridge"])
def test_weights_and_several_classes(name, classes, d):
    rng = np.random.default_rng(0)
    y, weights = np.minimum(np.arange(60) % 5, classes - 1), rng.uniform(0.5, 2, 60)
    X = rng.normal(size=(60, d)) + 1.5 * np.eye(d)[y] + 0.5
    model = clone(MODELS[name]).set_params(class_weight={0: 2}).fit(X, y, sample_weight=weights)
    found, training = loo_logits(model, X, y, sample_weight=weights), model.decision_function(X)
    expected = made_up_refits(model, X, y, weights)
    assert found.shape == training.shape
    assert np.linalg.norm(found - expected) < 0.15 * np.linalg.norm(training - expected)


def test_a_searched_penalty_is_held_fixed():
    X, y = mixture(np.random.default_rng(0), 100, 30)
    options = {"scoring": "neg_log_loss", "l1_ratios": [0], "use_legacy_attributes": False}
    search = LogisticRegressionCV(Cs=[0.01, 0.1, 1], **options).fit(X, y)
    expected = loo_logits(LogisticRegression(C=search.C_, tol=1e-8).fit(X, y), X, y)
    np.testing.assert_allclose(loo_logits(search, X, y), expected, atol=0.03)


def test_an_early_stop_is_answered_for_the_model_itself():
    """At weak penalties the default tol leaves a model with half the rare error of its optimum."""
    rng, gaps = np.random.default_rng(0), []
    X_test, y_test = mixture(rng, 2000, 150, 0.5)
    for C in np.repeat([3, 30, 3000], 12):
        X, y = mixture(rng, 100, 150, 0.15)
        model = LogisticRegression(C=C).fit(X, y)
        truth = rare_error(model.decision_function(X_test), y_test)
        gaps.append(rare_error(loo_logits(model, X, y), y) - truth)
    # A row is left out of a class of 15, which costs it a few points.
    assert -0.05 < np.mean(gaps) < 0.1


@pytest.mark.parametrize("d", [5, 150])
def test_forgotten_weights_and_extra_rows_are_refused(d):
    X, y = mixture(np.random.default_rng(0), 600, d, 0.15)
    weights, first = np.where(y > 0, 5, 1), np.arange(600) % 3 > 0
    with pytest.raises(ValueError, match="same sample_weight"):
        loo_logits(LogisticRegression().fit(X, y, sample_weight=weights), X, y)
    for model in (LogisticRegression(), RidgeClassifier(), MaxMarginClassifier(C=1)):
        with pytest.raises(ValueError, match="rows that the model was fitted to"):
            loo_logits(model.fit(X[first], y[first]), X, y)
    order = np.argsort(~first, kind="stable")
    with pytest.raises(ValueError, match="rows that the model was fitted to"):
        loo_logits(model, X[order], y[order])


def test_the_wider_margin_stays_with_its_class_when_the_classes_are_equal():
    """Plain refits would give it to whichever class has just lost a row, and so flatter both."""
    rng, gaps = np.random.default_rng(0), []
    X_test, y_test = mixture(rng, 4000, 150, 0.5)
    for _ in range(10):
        X, y = mixture(rng, 80, 150, 0.5)
        model = MaxMarginClassifier(tau=3).fit(X, y)
        truth = rare_error(-model.decision_function(X_test), -y_test)
        groups = np.where(y > 0, np.arange(80) % 8, 8 + np.arange(80) % 20)
        found = [loo_logits(model, X, y), loo_logits(model, X, y, groups=groups)]
        gaps.append([rare_error(-logits, -y) - truth for logits in found])
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.1


def test_pooling_does_not_bias_the_auc():
    """On pure noise with a strong penalty, plain refits give an AUC near 0."""
    rng, found = np.random.default_rng(0), []
    for _ in range(30):
        X, y = mixture(rng, 100, 20, 0.3, mu=0)
        found.append(
            roc_auc_score(y, loo_logits(LogisticRegression(C=1e-4, tol=1e-9).fit(X, y), X, y))
        )
    assert np.mean(found) == pytest.approx(0.5, abs=0.06)


@pytest.mark.long
def test_a_text_pipeline_s_auc_is_that_of_new_reviews(shared):
    corpus, gaps = corpora.imdb(shared("data/imdb-test-split.tar.gz")), []
    rows = np.random.default_rng(0).permutation(25000)
    texts, y = corpus.items[rows], corpus.labels[rows]
    for part in np.split(np.arange(8000), 20):
        model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts[part], y[part])
        test = 8000 + np.append(part, 8000 + part)
        truth = roc_auc_score(y[test], model.decision_function(texts[test]))
        gaps.append(roc_auc_score(y[part], loo_logits(model, texts[part], y[part])) - truth)
    assert abs(np.mean(gaps)) < 0.02


def test_a_scaler_is_held_fixed_and_column_names_are_checked():
    X, y = mixture(np.random.default_rng(0), 80, 40)
    table = pd.DataFrame(X * np.arange(1, 41)).add_prefix("gene ")
    model = make_pipeline(StandardScaler(), LogisticRegression()).set_output(transform="pandas")
    found, expected = (
        loo_logits(model.fit(table, y), table, y),
        refitted(model, table, y, cv=LeaveOneOut()),
    )
    assert np.corrcoef(found, expected)[0, 1] > 0.99
    with pytest.raises(ValueError, match="feature names"):
        loo_logits(model, table.iloc[:, ::-1], y)


def test_selection_is_refitted_so_that_it_cannot_leak():
    X, y = mixture(np.random.default_rng(0), 100, 2000, 0.5, mu=0)
    model = make_pipeline(SelectKBest(k=20), LogisticRegression()).fit(X, y)
    assert np.mean(y * loo_logits(model[-1], model[0].transform(X), y) < 0) < 0.25
    assert np.mean(y * loo_logits(model, X, y) < 0) > 0.3


def test_pca_is_refitted_since_new_rows_have_smaller_components():
    X, y = mixture(np.random.default_rng(0), 60, 1000, 0.5, mu=0)
    model = make_pipeline(PCA(10, svd_solver="full"), LogisticRegression()).fit(X, y)
    assert loo_logits(model, X, y).std() < model.decision_function(X).std() / 2


def test_oversampling_is_refused():
    X, y = mixture(np.random.default_rng(0), 100, 30, 0.1)
    model = sampling.make_pipeline(SMOTE(random_state=0), LogisticRegression()).fit(X, y)
    for arguments in ((model, X, y), (model[-1], *model[0].fit_resample(X, y))):
        with pytest.raises(ValueError, match="oversampling"):
            loo_logits(*arguments)


def test_single_precision_moves_no_logit_that_matters(monkeypatch):
    X, y = mixture(np.random.default_rng(0), 400, 150, mu=2)
    model = LogisticRegression().fit(X, y)
    exact = loo_logits(model, X, y)
    monkeypatch.setitem(Design.__init__.__kwdefaults__, "costly", 0)
    assert 0 < np.abs(loo_logits(model, X, y) - exact).max() < 1e-3
