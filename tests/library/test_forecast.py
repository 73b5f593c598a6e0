"""Forecasts from a pilot, against the theory and against real fits to fresh rows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import imblogit
from helpers import imblogit as command
from helpers import mixture
from imblogit import InputError, MaxMarginClassifier, RebalancedClassifier, forecast, loo_logits
from imblogit.forecasting.groups import gain_from_groups
from imblogit.forecasting.pilot import Pilot, tabulate
from imblogit.rebalanced.classifier import fit_in_detail

D = 200
DEVIATIONS = np.array([np.linspace(0.3, 1.5, D), np.linspace(1.6, 0.5, D), np.ones(D)])
MEANS = np.array([np.zeros(D), np.full(D, 3 / D**0.5), np.resize([3, -3], D) / D**0.5])
MARGINS = [
    MaxMarginClassifier(),
    MaxMarginClassifier(tau=3),
    MaxMarginClassifier(C=0.01),
    LogisticRegression(),
    LogisticRegression(C=0.01, class_weight="balanced"),
    LogisticRegression(C=0.1, class_weight={1: 5}),
]


def unequal(rng, counts):
    y = np.repeat(range(len(counts)), counts)
    return MEANS[y] + DEVIATIONS[y] * rng.normal(size=(len(y), D)), y


def clusters(rng, counts):
    """Two fifths of the rare class look just like the common one."""
    y = np.repeat([0, 1], counts)
    return rng.normal(size=(len(y), D)) + np.outer(y * (rng.random(len(y)) > 0.4), 3 * MEANS[1]), y


def truth(model, kind, counts, fits=12):
    rng = np.random.default_rng(1)
    X, y = kind(rng, [2000] * len(counts))
    wrong = np.mean([clone(model).fit(*kind(rng, counts)).predict(X) != y for _ in range(fits)], 0)
    return np.bincount(y, wrong) / 2000


def mean_forecast(model, kind, pilot, counts, pilots=6):
    rng = np.random.default_rng(2)
    said = [forecast(model, *kind(rng, pilot), dict(enumerate(counts))) for _ in range(pilots)]
    return pd.concat(said).groupby("class")[["error", "low", "high"]].mean()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_solver_that_stops_short_gets_the_errors_of_real_refits():
    X, y = unequal(np.random.default_rng(0), [300, 60])
    model = LogisticRegression(C=0.1)
    refits = cross_val_predict(model, X + 1000, y, cv=20)
    found = forecast(model, X + 1000, y, {1: 60})
    assert found.error[1] == pytest.approx(np.mean(refits[y == 1] != 1), abs=0.1)


def test_a_pipeline_of_a_scaler_is_forecast_as_its_scaled_rows_are():
    X, y = unequal(np.random.default_rng(0), [150, 30])
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    scaled = forecast(LogisticRegression(), StandardScaler().fit_transform(X), y, {1: 60})
    pd.testing.assert_frame_equal(forecast(pipeline, X, y, {1: 60}), scaled)
    with pytest.raises(InputError, match="selects or projects"):
        forecast(make_pipeline(PCA(5), LogisticRegression()), X, y, {1: 60})


def test_no_forecast_is_worse_than_guessing_or_harms_the_class_that_grows():
    y = np.repeat([0, 1], [200, 20])
    for seed in range(8):
        X = np.random.default_rng(seed).normal(size=(220, 200)) + seed % 2 * 0.15 * y[:, None]
        result = imblogit.diagnose(X, labels=y)
        for curve in result.summary["more_rows"].values():
            assert np.all(np.diff(curve["error"]) <= 0)
            assert curve["error"][-1] <= 0.5
        way = result.plan(0.3)["rarest_first"]
        assert way["error"] <= 0.5
        assert seed % 2 or way["most"] is None


def test_a_small_pilot_says_that_it_cannot_tell_and_a_large_one_gives_a_range():
    rng = np.random.default_rng(0)
    small, large = (
        imblogit.diagnose(X, labels=y)
        for X, y in (mixture(rng, 300, 100, 0.05), mixture(rng, 1000, 1000, 0.15))
    )
    # The best possible error is 6.7%.
    vague = small.plan(0.1)["in_proportion"]
    assert vague["most"] is None
    assert vague["pilot"] > 15
    way = large.plan(0.13)["in_proportion"]
    assert way["fewest"] <= way["added"] <= way["most"]
    true_rows = imblogit.theory.plan(0.15, 1.5, 1000, 0.13).mean_difference
    assert way["fewest"] <= true_rows - 1000 <= way["most"]


def test_the_interval_covers_on_raw_word_counts(shared):
    with np.load(shared("data/public/PCMAC.npz")) as saved:
        X, y = saved["X"].astype(float), saved["y"] == 2
    covered = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        common, rare = (rng.permutation(np.flatnonzero(y == k)) for k in (0, 1))
        pilot, grown = np.append(common[:150], rare[:20]), np.append(common[:600], rare[:320])
        wrong = LogisticRegression(max_iter=500).fit(X[grown], y[grown]).predict(X) != y
        truth = np.array([wrong[common[600:]].mean(), wrong[rare[320:]].mean()])
        found = forecast(LogisticRegression(), X[pilot], y[pilot], {False: 600, True: 320})
        covered.append((found.low <= truth) & (truth <= found.high))
    assert np.mean(covered) >= 0.8


def test_the_table_is_the_plain_formula():
    X, y = unequal(np.random.default_rng(0), [50, 30])
    rare, common, b = X[y == 1], X[y == 0], np.array([0.07, 0.013])
    covariances, gap = np.array([np.cov(rare.T), np.cov(common.T)]), rare.mean(0) - common.mean(0)

    def plain(b):
        inverse = np.linalg.inv(np.eye(D) + np.tensordot(b, covariances, 1))
        g = np.einsum("kij,ji->k", covariances, inverse)
        c = 1 - b * g / [29, 49]
        return np.array([*(b * c), *(g / c), gap @ inverse @ gap - np.sum(g / c / [30, 50])])

    slopes = np.column_stack([(plain(b + 1e-7 * e) - plain(b)) / 1e-7 for e in np.eye(2)])
    found = Pilot(tabulate(rare, common)).at_unit_penalty(np.log(b)[None])
    np.testing.assert_allclose(np.hstack([each[0] for each in found[:3]]), plain(b), 0.02)
    np.testing.assert_allclose(np.vstack([each[0] for each in found[3:]]), slopes, 0.05)


@pytest.mark.long
@pytest.mark.parametrize("model", MARGINS, ids=repr)
@pytest.mark.parametrize("counts", [(120, 20), (200, 130)])
def test_fewer_and_more_rows_are_forecast(model, counts):
    said, errors = mean_forecast(model, unequal, (200, 100), counts), truth(model, unequal, counts)
    # Six pilots of 100 rare rows give an error to about 0.025.
    np.testing.assert_allclose(said.error, errors, atol=0.08)
    assert np.all((said.low <= errors) & (errors <= said.high))


@pytest.mark.parametrize(
    ("pilot", "counts"), [((150, 20), (150, 80)), ((100, 20, 40), (300, 80, 120))]
)
def test_the_rebalanced_classifier_is_forecast(pilot, counts):
    said = mean_forecast(RebalancedClassifier(), unequal, pilot, counts, 12)
    now, then = (truth(RebalancedClassifier(), unequal, each, 4) for each in (pilot, counts))
    assert now.mean() - then.mean() > 0.06
    assert said.error.mean() == pytest.approx(then.mean(), abs=0.035)


@pytest.mark.parametrize("model", [LogisticRegression(C=0.1), RebalancedClassifier()], ids=repr)
def test_a_class_of_clusters_gets_no_hopeful_answer(model):
    said, errors = (
        mean_forecast(model, clusters, (200, 60), (200, 200)),
        truth(model, clusters, (200, 200), 3),
    )
    assert errors.mean() > 0.19
    assert said.error.mean() > errors.mean() - 0.03


@pytest.mark.parametrize("model", [MaxMarginClassifier(), LogisticRegression(tol=1e-9)], ids=repr)
def test_at_the_pilot_s_counts_it_is_the_left_out_error_and_near_them_close(model):
    X, y = unequal(np.random.default_rng(0), [120, 40])
    wrong = (loo_logits(clone(model).fit(X, y), X, y) > 0) != y
    said = forecast(model, sparse.csr_matrix(np.vstack([X, X[:9]])), [*y, *y[:9]], {1: [40, 41]})
    np.testing.assert_allclose(said.error[0], np.bincount(y, wrong) / [120, 40])
    np.testing.assert_allclose(said.error[1], said.error[0], atol=0.05)
    own = RebalancedClassifier().fit(X, y).class_errors_.error
    np.testing.assert_array_equal(forecast(RebalancedClassifier(), X, y, {}).error, own)


def test_a_pilot_says_when_it_cannot_tell():
    X, y = unequal(np.random.default_rng(0), [150, 15])
    said = forecast(MaxMarginClassifier(), X, y, [{1: 45, 0: 100}, {0: 3000, 1: 3000}])
    assert "borrows" in said.note[0, 1]
    assert "cannot tell" in said.note[1, 1]
    assert said.loc[1].error.isna().all()
    assert said.loc[1, ["low", "high"]].to_numpy().tolist() == [[0, 1]] * 2


def test_an_inseparable_pilot_tells_of_fewer_rows():
    said = mean_forecast(MaxMarginClassifier(), unequal, (2500, 1500), (150, 40), 1)
    np.testing.assert_allclose(
        said.error, truth(MaxMarginClassifier(), unequal, (150, 40)), atol=0.06
    )


def test_features_in_their_own_units_with_next_to_no_penalty():
    X, y = load_breast_cancer(return_X_y=True)
    said = forecast(LogisticRegression(C=100), X[:, :10], y, {0: 1000, 1: 1000})
    assert said.error.between(0.02, 0.12).all()


@pytest.mark.parametrize(
    ("model", "counts", "error", "message"),
    [
        (RidgeClassifier(), {}, TypeError, "not a RidgeClassifier"),
        (LogisticRegression(C=np.inf), {}, InputError, "finite C"),
        (RebalancedClassifier(objective="f1"), {}, InputError, "balanced objective"),
        (MaxMarginClassifier(), {2: 10}, InputError, "class"),
        (MaxMarginClassifier(), {1: 2.5}, InputError, "whole numbers"),
        (MaxMarginClassifier(), {0: [9, 8, 7], 1: [9, 8]}, InputError, "one length"),
        (MaxMarginClassifier(), [10, 20], InputError, "must map"),
    ],
)
def test_what_cannot_be_forecast_is_refused(model, counts, error, message):
    with pytest.raises(error, match=message):
        forecast(model, *unequal(np.random.default_rng(0), [20, 10]), counts)


def test_the_report_and_the_plan_tell_a_starved_class_from_a_hopeless_one(tmp_path):
    rng = np.random.default_rng(0)
    X, y = unequal(rng, [400, 25])
    # The classes' spreads differ, so with transforms the rare one would not be hard.
    starved = imblogit.diagnose(X, labels=np.array(["T", "Mk"])[y], transforms=False)
    assert "its own rows help more" in starved.summary["more_rows"]["Mk"]["sentence"]
    assert starved.summary["more_rows"]["Mk"]["sentence"] in starved.report
    target = 0.75 * starved.summary["balanced_error"]["error"]
    np.savez(tmp_path / "data.npz", X=X, y=np.array(["T", "Mk"])[y])
    ask = "plan", tmp_path / "data.npz", "--label", "y", "--no-transforms", "--target-error"
    found = json.loads(command(*ask, target, "--json"))["rarest_first"]
    assert found["reached"]
    assert 25 < found["counts"]["Mk"] <= found["counts"]["T"] == 400
    errors = truth(RebalancedClassifier(), unequal, (400, found["counts"]["Mk"]), 3)
    assert found["low"] < errors.mean() < found["high"]
    assert "will not reach 1.0%" in command(*ask, 0.01)
    assert "Give either DATA" in command(*ask, 0.1, "--mu", 2, fails=True)

    y = np.repeat([0, 1], [2000, 500])
    hopeless = imblogit.diagnose(rng.normal(size=(2500, 3)) + y[:, None], labels=y)
    assert "unlikely to help" in hopeless.summary["more_rows"]["1"]["sentence"]


@pytest.mark.parametrize(("own_signal", "helps"), [(0.5, True), (0, False)])
def test_more_groups_help_only_if_groups_differ(own_signal, helps):
    rng = np.random.default_rng(0)
    (X, y), groups = unequal(rng, [800, 400]), np.arange(1200) % 10
    X += y[:, None] * own_signal * rng.normal(size=(10, D))[groups]
    many, few = (
        fit_in_detail(RebalancedClassifier(), X, y, each).data for each in (groups, groups % 3)
    )
    assert (gain_from_groups(many).low > 0) == helps
    assert gain_from_groups(few) is None
