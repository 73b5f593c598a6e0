"""Rows that are related, or made from each other, with nobody saying so."""

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import ADASYN, SMOTE
from sklearn.linear_model import Ridge as PlainRidge

import imblogit
from dependence import measure
from helpers import imblogit as command
from helpers import mixture
from imblogit import InputError, RebalancedClassifier
from imblogit.core.rows import Rows
from imblogit.diagnosis.dependence.ridge import Ridge
from imblogit.estimators.copies import refuse_oversampled
from imblogit.forecasting.groups import scaled_rows
from imblogit.rebalanced.training_set import without_copies
from related_kinds import (
    activations,
    adjusted,
    donors,
    independent,
    plates,
    related,
    table,
    with_offsets,
)

SIMULATED = [name for name in related(None) if ":" not in name]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def summary(rows, **options):
    return imblogit.diagnose(rows, label="label", **options).summary


def ridge_of(X, codes):
    data = without_copies(Rows.of(X), codes, None, np.unique(codes))
    return Ridge.of(data, np.ones(X.shape[1], bool)), scaled_rows(data)[1]


@pytest.mark.long
@pytest.mark.parametrize("name", SIMULATED)
def test_the_headline_holds_for_new_subjects(name):
    found = measure(name, related(None)[name], 2, 0)
    assert not found["far"]
    assert found["chosen"] or found["width"] > 0.4


@pytest.mark.long
@pytest.mark.parametrize("name", ["ifnb: monocytes by donor", "cities: adjacent pairs"])
def test_the_headline_holds_for_new_real_subjects(shared, name):
    shared("data/activations")
    found = measure(name, related(shared("data"))[name], 2, 0)
    assert found["chosen"]
    assert not found["far"]


@pytest.mark.long
def test_idle_columns_and_a_file_sorted_by_class_are_no_grouping():
    assert sum(measure("", independent, 2, run)["chosen"] for run in range(12)) <= 1


def test_the_figure_for_the_same_groups_stands_beside_the_headline(rng, tmp_path):
    rows, _ = donors(rng, 2)
    found, plain = summary(rows), summary(rows, groups=False)
    assert (found["groups"], plain["groups"]) == ("donor", None)
    assert found["as_independent"]["error"] == pytest.approx(plain["balanced_error"]["error"])
    assert found["balanced_error"]["low"] > plain["balanced_error"]["high"]
    as_array = summary(rows.drop(columns="donor"), groups=rows.donor.to_numpy())
    assert as_array["balanced_error"] == summary(rows, groups="donor")["balanced_error"]

    rows.to_csv(tmp_path / "rows.csv", index=False)
    run = "diagnose", tmp_path / "rows.csv", "--label", "label", "--out", tmp_path / "out"
    assert "from a new donor" in command(*run)
    assert "on new rows" in command(*run, "--no-groups")


def test_subtypes_are_no_grouping_even_in_a_file_that_is_sorted_by_them(rng):
    subtypes = np.repeat(np.arange(9), 30)
    X = rng.normal(size=(270, 40)) + rng.normal(size=(9, 40))[subtypes]
    assert summary(table(X, subtypes // 3, cluster=subtypes.astype(str)))["groups"] is None
    assert summary(table(X, subtypes), positive="4")["groups"] is None
    obs = pd.DataFrame({"label": subtypes // 3, "fine": subtypes}).rename(index=str)
    assert summary(anndata.AnnData(X, obs))["groups"] is None


def test_no_class_is_dropped_for_lying_in_one_donor(rng):
    rows, _ = donors(rng, 2)
    rows.loc[rows.donor == "D1", "label"] = 2
    found = summary(rows)
    assert found["groups"] == "donor"
    assert list(found["classes"]) == ["0", "1", "2"]
    assert found["verdict"][0].startswith("2 cannot be told from donor")
    assert found["classes"]["2"]["high"] >= 2 / 3


def test_a_batch_that_goes_with_the_label_is_said_first(rng):
    nearly, _ = plates(rng, 1, 2, 112 / 120)
    assert summary(nearly)["verdict"][0].startswith("The label can hardly be told from plate")
    regressed, _ = adjusted(rng, 2)
    assert "effect of batch seems to have been regressed out" in summary(regressed)["verdict"][0]
    features = regressed.filter(like="x")
    without_label = features - features.groupby(regressed.batch).transform("mean")
    assert "regressed" not in summary(regressed.assign(**without_label))["verdict"][0]


def test_flags_that_give_the_label_away_are_said_first(shared):
    rows = pd.read_csv(shared("data/tables/ai4i2020.csv")).sample(3000, random_state=0)
    rows = rows.rename(columns={"Machine failure": "label"})
    assert summary(rows)["verdict"][0].startswith("The label is nearly given away by TWF, HDF")
    assert "given away" not in summary(rows, drop=["TWF", "HDF", "PWF", "OSF"])["verdict"][0]


@pytest.mark.long
def test_wafers_in_the_order_of_time_get_an_interval_for_later_ones(shared):
    wafers = pd.read_csv(shared("data/tables/secom_train_lasso.csv"), index_col=0).sort_index()
    wafers = wafers.fillna(wafers.median()).rename(columns={"y": "label"}).reset_index(drop=True)
    error = summary(wafers[:700], test=wafers[700:])["balanced_error"]
    assert error["low"] < error["test"] < error["high"]


def test_the_classifier_warns_of_pairs(rng):
    patients, y = np.divmod(np.arange(50), 2)
    X, _ = with_offsets(rng, y, patients, 2, d=200, mu=1)
    with pytest.warns(UserWarning, match="come in pairs"):
        alone = RebalancedClassifier().fit(X, y)
    together = RebalancedClassifier().fit(X, y, patients)
    assert together.class_errors_.error.mean() < alone.class_errors_.error.mean() - 0.15


def test_a_rate_that_the_rows_cannot_support_is_said_to_be_so(rng):
    X, y = mixture(rng, 520, 20, 0.04)
    with pytest.warns(UserWarning, match="too few to hold its error to 0.1.*takes 999"):
        RebalancedClassifier(false_positive_rate=0.001).fit(X, y)
    assert "too few to hold" in str(imblogit.diagnose(X, labels=y, false_positive_rate=0.001))
    assert "too few to hold" not in str(imblogit.diagnose(X, labels=y, false_positive_rate=0.01))


@pytest.mark.parametrize("decimals", [9, 2, 1])
@pytest.mark.parametrize("counts", [{1: 30}, {1: 300}, {1: 3000}, {0: 400, 1: 400}])
def test_oversampled_rows_are_refused_whatever_the_rounding(rng, decimals, counts):
    X, y = mixture(rng, 320, 200, 1 / 16, 1)
    X, y = SMOTE(sampling_strategy=counts, random_state=0).fit_resample(X, (y > 0).astype(int))
    with pytest.raises(InputError, match="SMOTE"):
        RebalancedClassifier().fit(X.round(decimals), y)


@pytest.mark.parametrize("sampler", [SMOTE(), SMOTE(sampling_strategy=0.12), ADASYN()])
def test_oversampled_counts_are_refused(shared, sampler):
    cells = anndata.read_h5ad(shared("data/ifnb-subset.h5ad"))
    naive, memory = (
        cells[cells.obs.seurat_annotations == f"CD4 {k} T"] for k in ("Naive", "Memory")
    )
    X = np.vstack([naive.X[:280].toarray(), memory.X[:20].toarray()]).astype(int)
    X, y = sampler.set_params(random_state=0).fit_resample(X, np.repeat([0, 1], [280, 20]))
    with pytest.raises(InputError, match="SMOTE"):
        imblogit.diagnose(anndata.AnnData(X), labels=y)


def test_natural_neighbours_are_not_refused(rng, shared):
    with np.load(shared("data/public/COIL20.npz")) as coil:
        frames, things = coil["X"].astype(float), coil["y"] - 1
    spectra = rng.normal(size=(600, 2)) @ rng.normal(size=(2, 100))
    path = rng.normal(size=(600, 50)).cumsum(axis=0).cumsum(axis=0)
    order = rng.permutation(len(things))
    assert refuse_oversampled(frames[order], things[order].astype(int)) is None
    for X in (spectra, path):
        assert refuse_oversampled(X, np.arange(600) // 500) is None


def test_many_rows_of_few_features_lie_between_others_by_chance_and_are_not_refused(rng):
    classes = np.arange(6000) % 2
    for features in np.tile([3, 8, 10, 12, 16], 12):
        assert refuse_oversampled(rng.normal(size=(6000, features)), classes) is None


def test_rows_that_recur_naturally_count_as_often_as_they_occur(shared):
    shared("data/activations")
    X, y = activations(shared("data"), "sms", 0)
    gaps = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        common, rare = (rng.permutation(np.flatnonzero(y == k)) for k in (0, 1))
        training = np.append(common[:500], rare[:20])
        model = RebalancedClassifier().fit(X[training], y[training])
        assert model.class_errors_.n[0] == 500
        gaps.append(model.class_errors_.error[0] - model.predict(X[common[500:]]).mean())
    assert abs(np.mean(gaps)) < 0.03


@settings(max_examples=15)
@given(st.integers(2, 6), st.integers(0, 1000))
def test_the_quick_classifier_leaves_folds_out_as_refits_do(count, seed):
    rng = np.random.default_rng(seed)
    codes = np.arange(60) % 2
    ridge, Z = ridge_of(rng.normal(size=(60, 25)) + 0.3 * codes[:, None], codes)
    folds = rng.permutation(60) % count
    Z = Z - Z.mean(axis=0)
    for fold in range(count):
        out = folds == fold
        refit = PlainRidge(np.sum(Z**2) / 60).fit(Z[~out], codes[~out] / 30 - 1 / 60)
        np.testing.assert_allclose(ridge.scores(folds)[out, 1], Z[out] @ refit.coef_, atol=1e-9)


@pytest.mark.parametrize(("features", "groups"), [(5, 2), (300, 2), (300, 40)])
def test_the_chance_of_a_likeness_is_that_of_shuffled_groups(rng, features, groups):
    ridge, _ = ridge_of(rng.lognormal(size=(120, features)), (np.arange(120) < 20).astype(int))
    chances = [ridge.likeness(rng.integers(groups, size=120)).p_value for _ in range(600)]
    assert 0.01 < np.mean(np.array(chances) < 0.05) < 0.09
