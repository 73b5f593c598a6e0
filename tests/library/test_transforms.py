"""One matrix, blended by default with transforms of its rows."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import imblogit
from imblogit import RebalancedClassifier, diagnose


def error_of(predictions, y):
    return np.mean(pd.Series(predictions.predicted.to_numpy() != y).groupby(y).mean())


def words(seed, n):
    """Texts of very unequal lengths, on two topics."""
    rng = np.random.default_rng(seed)
    y = (np.arange(n) % 5 == 0).astype(int)
    rates = np.random.default_rng(0).lognormal(0, 0.3, (2, 220)) / 10
    return rng.poisson(rates[y] * rng.lognormal(1, 1, (n, 1)) * rng.gamma(0.3, 3, (n, 220))), y


def panel(seed, n, depth=1.0):
    """Two of the three types differ mostly in their totals."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3
    rates = np.random.default_rng(0).lognormal(0, 0.5, (2, 60))
    rates = np.array([rates[0], 2 * rates[0] * (1 + np.arange(60) % 2 / 3), rates[1]]) / 2
    X = rng.poisson(depth * rates[y] * rng.lognormal(0, 0.2, (n, 1))).astype("f4")
    return anndata.AnnData(X, pd.DataFrame({"type": y}).rename(str)), y


def test_word_counts_gain_and_the_saved_model_agrees(tmp_path):
    (X, y), (X_test, y_test) = words(1, 300), words(2, 3000)
    blended = diagnose(X, labels=y, groups=False, out=tmp_path)
    plain = diagnose(X, labels=y, groups=False, transforms=False)
    assert plain.views is None
    expected = RebalancedClassifier().fit(X, y).predict_proba(X_test)[:, 1]
    np.testing.assert_allclose(plain.model.predict(X_test).p_1, expected, atol=1e-9)
    assert blended.views.error["as given"] == pytest.approx(plain.classes.error.mean())

    predicted = blended.model.predict(X_test)
    error = error_of(predicted, y_test)
    assert error < error_of(plain.model.predict(X_test), y_test)
    assert (
        blended.summary["balanced_error"]["low"] < error < blended.summary["balanced_error"]["high"]
    )
    loaded = imblogit.load(tmp_path).predict(sparse.csr_array(X_test))
    np.testing.assert_allclose(loaded.p_1, predicted.p_1, atol=1e-9)


def test_with_features_missing_the_values_as_given_serve_alone():
    X, y = words(1, 200)
    table = pd.DataFrame(X).add_prefix("word ")
    found, expected = (
        diagnose(table, labels=y, groups=False, transforms=on).model.predict(table.iloc[:, 20:])
        for on in (True, False)
    )
    np.testing.assert_allclose(found.p_1, expected.p_1, atol=1e-9)
    assert any("other views were not used" in note for note in found.attrs["notes"])


@pytest.fixture(scope="module")
def panel_models():
    cells, _ = panel(1, 600)
    options = {"label": "type", "groups": False}
    return diagnose(cells, **options).model, diagnose(cells, **options, transforms=False).model


def test_a_panel_s_totals_are_used_where_they_tell_types_apart(panel_models):
    cells, y = panel(2, 1500)
    blended, scaled = (error_of(model.predict(cells), y) for model in panel_models)
    assert blended < scaled - 0.02


@pytest.mark.parametrize("depth", [0.3, 0.6, 0.8, 1.25, 1.6, 3])
def test_at_no_depth_are_a_panel_s_totals_worse_than_doing_without(panel_models, depth):
    cells, y = panel(2, 1500, depth)
    blended, scaled = (error_of(model.predict(cells), y) for model in panel_models)
    assert blended <= scaled


def test_each_sample_is_judged_for_its_own_depth(panel_models):
    (usual, y), (deep, _) = panel(2, 600), panel(3, 600, 3)
    cells = anndata.concat({"usual": usual, "deep": deep}, label="batch", index_unique="-")
    blended, scaled = (model.predict(cells, sample="batch") for model in panel_models)
    pd.testing.assert_frame_equal(blended[600:], scaled[600:])
    assert error_of(blended[:600], y) < error_of(scaled[:600], y)
