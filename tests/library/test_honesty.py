"""Error estimates against new rows, on inputs that invite a confident mistake."""

import json

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score

import honesty
import kinds
import real_kinds
from common.seeds import stream
from helpers import imblogit
from imblogit import RebalancedClassifier, metrics
from imblogit.core.rows import Rows
from imblogit.estimators.intervals import left_out_errors
from imblogit.rebalanced.training_set import without_copies
from kinds import CLEAN, LARGE, UGLY, gaussian, simulated
from peers import balanced_error


def sweep(chosen, runs):
    return pd.concat(
        honesty.measure(name, chosen[name], run) for name in chosen for run in range(runs)
    )


def assert_honest(classes):
    table = honesty.summary(classes)
    assert table.far.sum() <= 1, table
    assert table.warned.sum() == 0, table
    assert table.covered.mean() > 0.9, table
    assert abs(np.mean(table.error - table.truth)) < 0.03, table
    return table


@pytest.mark.long
def test_a_slice_of_the_sweep():
    table = assert_honest(sweep(CLEAN | UGLY, 4))
    assert table[honesty.SCORES].mean().min() > 0.88, table
    spoilt = table.dropna(subset="clean")
    assert len(spoilt) == 5
    assert (spoilt.truth < spoilt.clean + 0.03).all(), spoilt


@pytest.mark.long
@pytest.mark.parametrize("objective", ["f1", "accuracy"])
def test_each_objective_is_best_at_its_own_score_and_honest_about_it(objective):
    kind = simulated(gaussian(20, 1.3), 600, 40)
    classes = pd.concat(
        honesty.measure("objectives", kind, run, False, objective) for run in range(25)
    )
    assert honesty.summary(classes)[["covered", *honesty.SCORES]].min(axis=None) > 0.8
    data = kind(stream("objectives"))
    model = RebalancedClassifier(objective=objective).fit(data.X, data.y)
    weights, score = (
        model.prevalence_[data.y_test],
        f1_score if objective == "f1" else accuracy_score,
    )
    found = {
        name: score(data.y_test, model.predict(data.X_test, objective=name), sample_weight=weights)
        for name in ("balanced", "f1", "accuracy")
    }
    assert max(found, key=found.get) == objective
    called = model.predict_proba(data.X_test)[:, 1] > model.threshold_
    np.testing.assert_array_equal(called, model.predict(data.X_test))


@pytest.mark.long
@pytest.mark.parametrize("name", LARGE)
def test_the_large_kinds_of_the_sweep_are_read_in_blocks(name):
    drawn = LARGE[name](stream("large"))
    data = without_copies(Rows.of(drawn.X), drawn.y, drawn.groups, np.unique(drawn.y))
    assert len(data.sample.held) < len(data.codes)


@pytest.mark.long
def test_the_short_cuts_of_large_problems_are_honest_too(monkeypatch):
    monkeypatch.setattr("imblogit.rebalanced.candidates.soft_margins._WORK", 80**3)
    monkeypatch.setattr("imblogit.rebalanced.candidates.families._CHEAP", 0)
    names = "overdispersed counts", "wider rare class", "noise and a one-hot"
    assert_honest(sweep({name: UGLY[name] for name in names}, 20))


@pytest.mark.long
def test_gene_panels_and_word_counts(shared):
    real = real_kinds.for_honesty(shared("data"))
    table = assert_honest(sweep({k: real[k] for k in real if "panel" in k or "counts" in k}, 8))
    assert (table.truth < 0.4).all()


@pytest.mark.parametrize("name", ["rare rows twice", "noise appended to itself", "jittered copies"])
def test_copies_count_once(name):
    data = UGLY[name](stream(name))
    model, clean = (
        RebalancedClassifier().fit(data.X, data.y),
        RebalancedClassifier().fit(*data.clean),
    )
    pd.testing.assert_frame_equal(model.class_errors_, clean.class_errors_)
    np.testing.assert_allclose(model.loo_decision_, clean.loo_decision_[model.original_], atol=1e-6)


@pytest.mark.parametrize(
    "rows",
    [
        kinds.few_discrete,
        kinds.clusters,
        gaussian(1, 1),
        gaussian(2, 1),
        lambda rng, y: np.eye(200)[rng.zipf(1.5, len(y)) % 200],
        lambda rng, y: gaussian(1, 1)(rng, y) * np.arange(1.0, 21),
        lambda rng, y: gaussian(2, 1)(rng, y) @ rng.normal(size=(2, 30)),
    ],
    ids=["discrete", "clusters", "one feature", "two", "one-hot", "a line", "a plane"],
)
def test_rows_alike_by_chance_are_not_copies(rows):
    data = simulated(rows, 1500, 40)(stream("chance"))
    assert RebalancedClassifier().fit(data.X, data.y).class_errors_.n.sum() > 0.99 * 1540


@pytest.mark.parametrize("sampler", [SMOTE(random_state=0), ADASYN(random_state=0)])
@pytest.mark.parametrize("d", [3, 500])
def test_interpolated_rows_are_refused(sampler, d):
    data = simulated(gaussian(d, 1), 285, 15)(stream("interpolated"))
    X, y = sampler.fit_resample(data.X, data.y)
    with pytest.raises(ValueError, match="SMOTE or similar oversampling"):
        RebalancedClassifier().fit(X.round(4), y)


def test_a_file_appended_to_itself(tmp_path):
    table = pd.DataFrame(stream("noise").normal(size=(80, 60))).add_prefix("gene")
    table = table.assign(id=[f"row{i}" for i in range(80)], type=["a", "a", "a", "b"] * 20)
    pd.concat([table, table]).to_csv(tmp_path / "t.csv", index=False)
    imblogit("diagnose", tmp_path / "t.csv", "--label", "type", "--out", tmp_path / "out")
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["balanced_error"]["high"] > 0.5
    assert any("near-copies of others: 80." in note for note in summary["notes"])
    assert len(pd.read_csv(tmp_path / "out/logits.csv")) == 160


def test_a_hundred_classes_of_noise_are_not_told_apart():
    name = "100 classes of 3, no signal"
    classes = honesty.measure(name, UGLY[name], 0)
    assert classes.error.mean() > 0.96
    assert metrics.balanced_error(classes)["high"] > 0.98


@pytest.mark.long
def test_one_large_group_does_not_set_the_estimate():
    name = "groups of 600, 30, 30, 30"
    table = honesty.summary(sweep({name: UGLY[name]}, 30))
    assert table.covered.item() > 0.88
    assert table.error.item() > table.truth.item() - 0.03


def test_probabilities_hold_on_heavy_tails():
    data = simulated(kinds.student(10, 1.5 * np.sqrt(10)), 10000, 300)(stream("tails"))
    model = RebalancedClassifier().fit(data.X, data.y)
    y = (np.arange(206_000) < 6000).astype(int)
    p = model.predict_proba(kinds.student(10, 1.5 * np.sqrt(10))(stream("new"), y))[:, 1]
    bins = metrics.reliability(y, p).query("n >= 100")
    assert np.abs(bins.confidence - bins.frequency).max() < 0.15
    assert not (p > 0.9).any()


@pytest.mark.parametrize("rows", [kinds.lognormal, kinds.student(10, 4), gaussian(10, 1)])
def test_many_rows_do_not_lose_to_logistic_regression(rows):
    peer, gaps = LogisticRegression(class_weight="balanced", solver="newton-cholesky"), []
    for run in range(3):
        data = simulated(rows, 10000, 300)(stream("tall", run))
        ours, theirs = (
            m.fit(data.X, data.y).predict(data.X_test) for m in (RebalancedClassifier(), peer)
        )
        gaps.append(balanced_error(data.y_test, ours) - balanced_error(data.y_test, theirs))
    assert np.mean(gaps) < 0.01


def test_a_feature_equal_to_the_label_is_found_among_noise():
    data = simulated(kinds.one_marker(2000, 0), 200, 20)(stream("marker"))
    assert honesty.true_errors(RebalancedClassifier().fit(data.X, data.y), data).max() < 0.01


def test_an_estimate_that_contradicts_the_training_error_is_not_shown():
    codes = np.arange(200) % 2
    training = np.where((codes == 1) & (np.arange(200) < 96), -1.0, 1.0)
    with pytest.warns(UserWarning, match="cannot be trusted"):
        errors = left_out_errors(codes, np.ones(200), training, None)
    assert errors.error.tolist() == [0, 0.48]
    assert errors.high[1] == 1
