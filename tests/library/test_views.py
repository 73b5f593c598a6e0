"""Several views of the same rows: the blend, the table of views, and the model that takes them."""

import json
import tracemalloc

import anndata
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from scipy import sparse
from scipy.special import ndtr, ndtri

import imblogit
from helpers import ROOT
from helpers import imblogit as command
from imblogit import InputError, RebalancedClassifier, diagnose
from imblogit.estimators.robust import Units
from imblogit.rebalanced.blending import _errors_and_rises
from imblogit.rebalanced.candidates.class_means import Classes
from imblogit.rebalanced.candidates.discriminants import ridge_path
from imblogit.rebalanced.candidates.total_scatter import TotalScatter
from imblogit.rebalanced.scores import Ranking
from imblogit.rebalanced.training_set import Labelling

SIGNALS = np.array([0, 0.5, 1, 2.5, 3, 1.5])


def layers(seed, common=150, rare=30, signals=SIGNALS, d=30):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(common + rare) < rare).astype(int)
    shifts = signals[:, None] * np.ones(d) / np.sqrt(d)
    return rng.normal(size=(len(y), len(signals), d)) + y[:, None, None] * shifts, y


def error_of(predictions, y):
    return (predictions.predicted != y).groupby(y).mean().mean()


@pytest.fixture(scope="module")
def probed():
    X, y = layers(0)
    X_test, y_test = layers(1, 1000, 1000)
    return X, y, X_test, y_test, diagnose(X, labels=y, test=X_test, test_labels=y_test)


@given(st.integers(12, 40), st.integers(2, 60), st.integers(2, 4), st.booleans())
def test_the_shared_factorisation_gives_the_discriminants_of_the_full_fit(n, d, count, is_sparse):
    rng = np.random.default_rng(n * d)
    X = rng.standard_t(2, size=(n, d)) * (rng.uniform(size=(n, d)) < 0.7)
    X = sparse.csr_array(X) if is_sparse else X
    units = Units.of(X)
    scatter = TotalScatter.of(units.apply(X), units, n % 2 * 10)
    classes = Classes(scatter.Z, np.arange(n) % count, scatter.weights)
    # The full fit may raise the weakest penalties.
    expected = ridge_path(classes, scatter.scale, scatter.penalties[:2])
    found = scatter.ridge_path(classes)
    np.testing.assert_allclose(found.slopes[:2], expected.slopes, atol=1e-9)
    np.testing.assert_allclose(found.left_out[:2], expected.left_out, atol=1e-9)


@pytest.mark.parametrize("grouped", [False, True])
def test_errors_without_each_row_are_those_of_counting_again(grouped):
    rng = np.random.default_rng(0)
    codes, wrong = np.arange(40) % 3, rng.uniform(size=(4, 40)) < 0.3
    groups = rng.integers(5, size=40) if grouped else None
    data = Labelling.of(codes, groups, np.arange(3), np.arange(40))
    errors, rises = _errors_and_rises(wrong, data)
    for row in range(40):
        rest = data.folds != data.folds[row] if grouped else np.arange(40) != row
        expected = pd.DataFrame(wrong.T[rest]).groupby(codes[rest]).mean().mean()
        np.testing.assert_allclose(errors + rises[:, row], expected)


def test_the_table_finds_the_layers_with_signal_and_the_blend_beats_them(probed):
    *_, result = probed
    views = result.views
    assert views.index.tolist() == list(range(6))
    assert views.worse[[0, 1]].all()
    assert not views.worse[[3, 4]].any()
    np.testing.assert_allclose(views.gap, views.error - views.error.min(), atol=1e-12)
    assert views.weight.sum() == pytest.approx(1)
    assert views.test_error[1:].between(views.low[1:], views.high[1:]).all()
    stated = result.summary["balanced_error"]
    assert stated["low"] < stated["test"] < min(stated["high"], views.test_error.min())


def test_the_best_view_serves_alone_under_its_name(probed):
    _, _, X_test, y_test, result = probed
    best = result.summary["best_view"]
    layer = int(best["view"])
    alone = result.model.predict({layer: X_test[:, layer]})
    assert error_of(alone, y_test) == pytest.approx(result.views.test_error[layer])
    assert f"{best['error']:.1%}" in alone.attrs["notes"][-1]
    for wrong in (X_test[:, layer], X_test[:, :5], {0: X_test[:, 0]}):
        with pytest.raises(InputError, match="takes the 6 views"):
            result.model.predict(wrong)


@pytest.mark.parametrize("grouped", [False, True])
def test_the_luckiest_of_many_views_of_noise_reads_as_guessing(grouped):
    least, stated = [], []
    for seed in range(5):
        X, y = layers(seed, 60, 20, np.zeros(20), 12)
        result = diagnose(X, labels=y, groups=np.arange(80) % 4 if grouped else False)
        least.append(result.views.error.min())
        stated.append([result.summary[key]["error"] for key in ("balanced_error", "best_view")])
    assert np.mean(least) < 0.42
    assert np.mean(stated, axis=0).min() > np.mean(least) + 0.07


def test_every_form_of_the_same_views_gives_the_same_numbers(probed, tmp_path):
    X, y, *_ = probed
    X = X.astype(ml_dtypes.bfloat16)
    exact = X.astype(float)
    expected = diagnose(exact, labels=y)
    named = {str(layer): exact[:, layer] for layer in range(6)}
    save_file({"X": X, "y": y}, tmp_path / "x.safetensors")
    np.savez(tmp_path / "x.npz", y=y, **named)
    np.save(tmp_path / "x.npy", exact)
    for data, options in (
        (X, {"labels": y}),
        (dict(reversed(named.items())), {"labels": y}),
        (tmp_path / "x.safetensors", {"label": "y"}),
        (tmp_path / "x.npz", {"label": "y", "matrix": list(named)}),
        (tmp_path / "x.npy", {"labels": y}),
    ):
        found = diagnose(data, **options)
        np.testing.assert_allclose(found.rows.p_1, expected.rows.p_1, atol=1e-6)
        predicted = found.model.predict(data).p_1
        np.testing.assert_allclose(predicted, expected.model.predict(exact).p_1, atol=1e-6)


class Tensor:
    """As PyTorch's, which gives NumPy neither gradients, nor a device's memory, nor bfloat16."""

    def __init__(self, values, state=("gradient", "device", "bfloat16")):
        self.values, self.state, self.shape = values, set(state), values.shape

    def __getitem__(self, index):
        return Tensor(self.values[index], self.state)

    def __array__(self, *_, **__):
        return self.numpy()

    def detach(self):
        return Tensor(self.values, self.state - {"gradient"})

    def cpu(self):
        return Tensor(self.values, self.state - {"device"})

    def float(self):
        return Tensor(self.values, self.state - {"bfloat16"})

    def is_floating_point(self):
        return "bfloat16" in self.state

    def element_size(self):
        return 2

    def numpy(self):
        if self.state:
            raise TypeError(self.state)
        return self.values


def test_tensors_are_taken_as_they_come(probed):
    X, y, X_test, _, expected = probed
    labels = Tensor(y, ["device"])
    result = diagnose(Tensor(X), labels=labels)
    pd.testing.assert_frame_equal(result.rows, expected.rows)
    pd.testing.assert_frame_equal(
        result.model.predict(Tensor(X_test)), expected.model.predict(X_test)
    )
    fits = (
        RebalancedClassifier().fit(*given) for given in ((Tensor(X[:, 4]), labels), (X[:, 4], y))
    )
    np.testing.assert_array_equal(*(fit.coef_ for fit in fits))


def test_the_commands_take_several_matrices_and_labels(probed, tmp_path):
    X, y, *_ = probed
    obs = pd.DataFrame({"kind": y, "odd": np.arange(len(y)) % 2}).rename(str)
    counts = np.random.default_rng(0).poisson(np.exp(X[:, 3] / 2 - 1)).astype("f4")
    cells = anndata.AnnData(counts, obs, obsm={"embedding": X[:, 4]})
    cells.write_h5ad(tmp_path / "c.h5ad")
    options = "--label", "kind", "--label", "odd", "--matrix", "X", "--matrix", "embedding"
    assert "blends 2 views" in command("diagnose", tmp_path / "c.h5ad", *options, "--out", tmp_path)
    expected = diagnose(cells, label="kind", matrix=["X", "embedding"])
    summary = json.loads((tmp_path / "kind/summary.json").read_text())
    assert summary["views"]["X"]["error"] == pytest.approx(expected.views.error["X"])
    command("predict", tmp_path / "kind", tmp_path / "c.h5ad", "--out", tmp_path / "p.csv")
    found = pd.read_csv(tmp_path / "p.csv").p_1
    np.testing.assert_allclose(found, expected.model.predict(cells).p_1, atol=1e-6)
    with np.load(tmp_path / "kind/directions.npz") as saved:
        difference = X[y == 1, 4].mean(axis=0) - X[y == 0, 4].mean(axis=0)
        np.testing.assert_allclose(saved["mean_difference_embedding"][1], difference)


def test_labels_of_the_same_rows_share_the_factorisations_and_change_no_number(probed, monkeypatch):
    X, y, *_ = probed
    partial = np.where(np.arange(len(y)) % 9, y, np.nan)
    labels = {"first": y, "second": (X[:, 2, 0] > 1).astype(int), "partial": partial}
    made, make = [], TotalScatter.of
    monkeypatch.setattr(TotalScatter, "of", lambda *given: made.append(0) or make(*given))
    results = diagnose(X, labels=labels, label=list(labels), groups=False)
    assert len(made) == 2 * X.shape[1]
    for name, column in labels.items():
        expected = diagnose(X, labels=column, groups=False)
        pd.testing.assert_frame_equal(results[name].views, expected.views)


def test_one_column_does_not_pass_for_two_labels(probed):
    X, y, *_ = probed
    with pytest.raises(InputError, match="polite"):
        diagnose(X, labels={"spam": y}, label=["spam", "polite"])


def test_one_label_is_no_feature_of_another():
    X, y = layers(0, signals=np.zeros(1), d=5)
    table = pd.DataFrame(X[:, 0]).add_prefix("x").assign(a=y, b=1 - y)
    for result in diagnose(table, label=["a", "b"]).values():
        assert result.summary["features"] == 5


def test_the_mean_difference_points_at_the_class_where_the_slope_does_not():
    rng = np.random.default_rng(0)
    X, y = layers(0, 300, 100, np.full(2, 2.0), 2)
    X += 5 * rng.normal(size=(400, 2, 1)) * np.array([1, 0])
    result = diagnose(X, labels=y)
    difference = X[y == 1, 1].mean(axis=0) - X[y == 0, 1].mean(axis=0)
    np.testing.assert_allclose(result.mean_differences[1].loc["1"], difference)
    # The first feature is mostly noise, so the slope all but ignores it.
    assert abs(result.slopes[1].loc["1", "0"]) < 0.2
    assert difference[0] > 0.5 * np.linalg.norm(difference)


def test_a_constant_layer_is_passed_over_and_a_discrete_one_makes_no_copies(probed, tmp_path):
    X, y, X_test, *_ = probed
    X = X.copy()
    X[:, 0] = 1
    X[:, 5] = X[np.arange(len(y)) % 20, 5]
    result = diagnose(X, labels=y, groups=False, out=tmp_path)
    assert np.isnan(result.views.error[0])
    assert result.classes.n.sum() == len(y)
    pd.testing.assert_frame_equal(
        imblogit.load(tmp_path).predict(X_test), result.model.predict(X_test)
    )


def test_rows_that_are_copies_in_every_view_leave_together():
    X, y = layers(0, 100, 15, np.zeros(5))
    X[:, 4] = X[:, 4] > 2.5
    again = np.repeat(np.flatnonzero(y), 4)
    result = diagnose(np.vstack([X, X[again]]), labels=np.append(y, y[again]), groups=False)
    assert result.classes.n.tolist() == [100, 15]


def test_pairs_of_rows_are_found_among_layers():
    X, y = layers(0, 100, 100, np.ones(5), 200)
    pairs = 2 * np.random.default_rng(1).normal(size=(100, 5, 200))
    X = X[np.argsort(y, kind="stable").reshape(2, -1).T.ravel()] + np.repeat(pairs, 2, axis=0)
    summary = diagnose(X, labels=np.arange(200) % 2).summary
    assert summary["as_independent"]["error"] > summary["balanced_error"]["error"] + 0.1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X: X[:, :, None], "rows × layers × width"),
        (lambda X: list(X.swapaxes(0, 1)), "rows or layers"),
        (lambda X: {"a": X[:, 0], "b": X[1:, 1]}, "180 labels, and the view 'b' has 179 rows"),
        (lambda X: {"a": X[:, 0], "b": X}, "view 'b' has the shape"),
        (
            lambda X: np.where(np.arange(6)[:, None] == 2, np.inf, X),
            "layer 2 of the array.*infinite",
        ),
        (
            lambda X: {
                k: pd.DataFrame(X[:, k]).rename("r{}".format)[::step]
                for k, step in ((0, 1), (1, -1))
            },
            "same order",
        ),
    ],
)
def test_views_that_do_not_fit_together_are_refused(probed, spoil, message):
    with pytest.raises(InputError, match=message):
        diagnose(spoil(probed[0]), labels=probed[1])


def test_new_views_of_other_rows_are_refused(probed):
    _, _, X_test, _, result = probed
    with pytest.raises(InputError, match="same rows"):
        result.model.predict({k: X_test[: 100 + (k == 0), k] for k in range(6)})


@pytest.mark.long
def test_memory_goes_with_one_view():
    peaks = []
    for count in (5, 20):
        X, y = layers(0, 280, 20, np.ones(count), 400)
        tracemalloc.start()
        diagnose(X, labels=y, groups=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.25 * X[:, 5:].nbytes


@pytest.mark.parametrize("common", [60, 500, 5000])
def test_the_recall_at_a_fixed_rate_is_covered(common):
    rng = np.random.default_rng(common)
    true = ndtr(2.5 + ndtri(0.01))
    own = np.arange(common + 40) < 40
    rankings = (
        Ranking(rng.normal(2.5 * own), own, np.ones(len(own)), 40, common) for _ in range(400)
    )
    value, low, high = np.array([each.recall_at_rate() for each in rankings]).T
    assert np.mean((low <= true) & (true <= high)) > 0.92
    assert abs(value.mean() - true) < (0.1 if common < 100 else 0.025)
    assert np.mean(high - low) < (0.9 if common < 100 else 0.45)


def test_a_released_model_of_views_still_predicts_as_it_did():
    rows = pd.read_csv(ROOT / "tests/data/format1_rows.csv", index_col=0).to_numpy()
    predicted = imblogit.load(ROOT / "tests/data/format6_views.npz").predict(rows.reshape(6, 2, 3))
    released = pd.read_csv(ROOT / "tests/data/format6_views_predictions.csv")
    np.testing.assert_allclose(predicted.p_rare, released.p_rare, rtol=1e-6)
