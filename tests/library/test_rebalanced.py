import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import ndtr
from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from helpers import mixture
from imblogit import RebalancedClassifier, metrics


def true_errors(model, mu):
    """Of the majority and the minority, on `mixture`."""
    slope = model.coef_[0]
    signal = mu * slope.sum() / np.sqrt(len(slope))
    return ndtr((-signal + np.array([1, -1]) * model.intercept_[0]) / np.linalg.norm(slope))


def fits(runs, n, d, pi, mu, **options):
    rng = np.random.default_rng(0)
    return [RebalancedClassifier(**options).fit(*mixture(rng, n, d, pi, mu)) for _ in range(runs)]


def test_it_comes_close_to_the_ideal_mean_difference_rule():
    ideal = ndtr(-1.75 / np.sqrt(1 + 200 / (4 * 1.75**2 * 500 * 0.1 * 0.9)))
    assert np.mean([true_errors(m, 1.75) for m in fits(20, 500, 200, 0.1, 1.75)]) < 1.06 * ideal


@pytest.mark.long
@pytest.mark.parametrize("mu", [0, 1, 2])
@pytest.mark.filterwarnings("ignore:The left-out scores are worse")
def test_intervals_cover_the_true_errors_with_ten_rare_rows(mu):
    models = fits(200, 100, 100, 0.1, mu)
    truth = np.array([true_errors(model, mu) for model in models])
    low, error, high = (
        np.array([m.class_errors_[c] for m in models]) for c in ("low", "error", "high")
    )
    assert np.all(np.mean((low <= truth) & (truth <= high), axis=0) >= 0.9)
    assert error.mean() == pytest.approx(truth.mean(), abs=0.05)


@pytest.mark.long
@pytest.mark.parametrize("pi", [0.1, 0.9])
def test_requested_rates_are_met_for_the_rarer_class(pi):
    rare = int(pi < 0.5)
    missed = [true_errors(m, 1.5)[rare] for m in fits(100, 300, 50, pi, 1.5, recall=0.8)]
    assert 0.15 < np.mean(missed) < 0.22
    false = [
        true_errors(m, 1.5)[1 - rare] for m in fits(100, 300, 50, pi, 1.5, false_positive_rate=0.05)
    ]
    assert 0.04 < np.mean(false) < 0.055


@pytest.mark.parametrize("prevalence", [None, {1: 0.4}, {-1: 0.98, 1: 0.02}])
def test_probabilities_are_calibrated_to_the_prevalence(prevalence):
    rng = np.random.default_rng(0)
    model = RebalancedClassifier(prevalence=prevalence).fit(*mixture(rng, 1500, 200, 0.1, 1.2))
    X, y = mixture(rng, 20000, 200, (prevalence or {1: 0.1})[1], 1.2)
    probabilities = model.predict_proba(X)[:, 1]
    assert metrics.calibration(y, probabilities)["calibration_error"] < 1e-3
    np.testing.assert_array_equal(probabilities > model.threshold_, model.predict(X) > 0)


def test_several_classes_decide_by_probability_over_threshold():
    rng = np.random.default_rng(0)
    means = rng.normal(size=(3, 50)) / 3
    y, y_test = (rng.choice(3, n, p=[0.75, 0.2, 0.05]) for n in (800, 20000))
    X, X_test = (means[labels] + rng.normal(size=(len(labels), 50)) for labels in (y, y_test))
    model = RebalancedClassifier().fit(X, y)
    predicted = model.predict(X_test)
    np.testing.assert_array_equal(
        predicted, (model.predict_proba(X_test) / model.threshold_).argmax(axis=1)
    )
    errors = pd.Series(predicted != y_test).groupby(y_test).mean()
    assert errors.max() < 0.2
    np.testing.assert_allclose(model.class_errors_.error, errors, atol=0.07)


@pytest.mark.parametrize("donors", [8, 40])
def test_groups_expose_a_signal_that_is_only_the_donors(donors):
    rng = np.random.default_rng(0)
    groups = np.arange(320) % donors
    X, y = rng.normal(size=(320, 300)) + rng.normal(size=(donors, 300))[groups], groups % 2
    assert RebalancedClassifier().fit(X, y).class_errors_.error.mean() < 0.05
    balanced = metrics.balanced_error(RebalancedClassifier().fit(X, y, groups).class_errors_)
    assert balanced["error"] > 0.25
    assert balanced["high"] > 0.5


@given(st.integers(0, 10**6), st.floats(-100, 100), st.sampled_from([10, 80]))
def test_invariance_to_order_shift_scale_storage_and_label_names(seed, exponent, d):
    rng = np.random.default_rng(seed)
    X, y = mixture(rng, 50, d)
    moved, order = (X + 1e4 * rng.normal(size=d)) * 10**exponent, rng.permutation(50)
    model = RebalancedClassifier().fit(sparse.csc_matrix(moved[order]), -y[order])
    expected = RebalancedClassifier().fit(X, y).decision_function(X)
    np.testing.assert_allclose(-model.decision_function(moved), expected, atol=1e-4)


@pytest.mark.parametrize("d", [30, 400])
def test_features_in_wildly_different_units_cost_little(d):
    X, y = mixture(np.random.default_rng(0), 300, d, mu=2)
    plain, mixed = (
        RebalancedClassifier().fit(X * units, y) for units in (1, np.logspace(-8, 8, d))
    )
    mixed.coef_ = mixed.coef_ * np.logspace(-8, 8, d)
    assert true_errors(mixed, 2).mean() < 1.2 * true_errors(plain, 2).mean()


def test_features_without_any_noise_are_learnt():
    y = np.arange(30) % 3
    for labels in (y, y > 0):
        model = RebalancedClassifier().fit(np.eye(3)[labels * 1], labels)
        assert model.class_errors_.error.max() == 0
        assert model.predict_proba(np.eye(3)[labels * 1]).max(axis=1).min() > 0.9


def test_weights_in_the_place_of_groups_are_refused():
    X, y = mixture(np.random.default_rng(0), 60, 5)
    with pytest.raises(ValueError, match="as sample weights do"):
        RebalancedClassifier().fit(X, y, np.linspace(0.5, 2, 60))


def test_groups_reach_it_through_a_pipeline():
    X, y = mixture(np.random.default_rng(0), 60, 5)
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(
            StandardScaler(), RebalancedClassifier().set_fit_request(groups=True)
        )
        with pytest.raises(ValueError, match=r"Class '1\.0' lives in one group, 'a'"):
            pipeline.fit(X, y, groups=np.where(np.arange(60) < 30, "a", np.arange(60).astype(str)))


@pytest.mark.parametrize(
    ("options", "rare", "message"),
    [
        ({}, 2, "at least 3 rows"),
        ({"recall": 90}, 5, "between 0 and 1"),
        ({"recall": 0.9, "false_positive_rate": 0.1}, 5, "not both"),
        ({"prevalence": {"rar": 0.1}}, 5, "Did you mean 'rare'"),
        ({"prevalence": {"rare": 0.1, "common": 0.1}}, 5, "sum to 1"),
    ],
)
def test_bad_requests_name_their_cause(options, rare, message):
    with pytest.raises(ValueError, match=message):
        RebalancedClassifier(**options).fit(np.eye(20), ["rare"] * rare + ["common"] * (20 - rare))


@parametrize_with_checks(
    [RebalancedClassifier()],
    expected_failed_checks=lambda _: {
        "check_classifiers_train": "predict is not the likeliest class"
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
