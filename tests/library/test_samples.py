"""The model of a new sample: its shift, its depth, its unseen types and its shares."""

import re

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

import imblogit
import shares as shares_benchmark
from helpers import mixture
from imblogit.annotation.mixture.shares import likeliest_shares
from novelty import few_rows
from studies import balanced_error, barcodes, between, halves, studies, thinned

CAUTION = "The stated errors do not apply"


@pytest.fixture(scope="module")
def data(shared):
    shared("data/cells")
    return shared("data")


@pytest.fixture(scope="module")
def pairs(data):
    return between(data)


@pytest.fixture(scope="module")
def models(pairs):
    names = "CTRL to STIM", "Zeisel to Tasic", "STARmap, a new mouse"
    return {name: model_of(pairs[name][0]) for name in names}


@pytest.fixture(scope="module")
def blood(data):
    reference, query = halves(studies(data)["CTRL"])
    return model_of(reference), query


@pytest.fixture(scope="module")
def merfish(data):
    reference, query = halves(studies(data)["MERFISH"])
    return model_of(reference), reference, query


def model_of(cells, **options):
    return imblogit.diagnose(cells, label="label", **options).model


def right(table, cells):
    return np.mean(table.predicted.to_numpy() == cells.obs.label)


def said(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.long
@pytest.mark.parametrize(
    ("task", "types"),
    [
        *(("CTRL to STIM", name) for name in ("CD8 T", "T activated", "NK", "CD14 Mono|NK")),
        ("Zeisel to Tasic", "Sst"),
        ("STARmap, a new mouse", "eL2/3"),
    ],
)
def test_recentring_does_no_harm_to_sorted_cells(pairs, models, task, types):
    query = pairs[task][1]
    query = query[query.obs.label.str.fullmatch(types)]
    kept, adapted = (models[task].predict(query, recentre=each) for each in (False, True))
    assert right(adapted, query) > right(kept, query) - 0.03


@pytest.mark.long
def test_recentring_helps_a_mixed_sample_whose_known_cells_pass(pairs, models):
    query = pairs["CTRL to STIM"][1]
    kept, adapted = (models["CTRL to STIM"].predict(query, recentre=each) for each in (False, True))
    assert right(adapted, query) > right(kept, query) + 0.05
    assert "taken out" in said(adapted)
    assert said(adapted).startswith(CAUTION)
    assert adapted.unfamiliar.mean() < 0.1
    for rare in ("Mk", "Eryth"):
        assert np.mean(adapted.predicted == rare) < np.mean(query.obs.label == rare) + 0.02


def test_each_sample_is_treated_as_it_would_be_alone(pairs, blood):
    model, control = blood
    both = anndata.concat([control[:400], pairs["CTRL to STIM"][1][:400]])
    together = model.predict(both, sample="stim")
    for rows in (slice(400), slice(400, None)):
        pd.testing.assert_frame_equal(together[rows], model.predict(both[rows]), atol=1e-5)
    assert "training data's in sample STIM" in said(together)
    shares = model.shares(both, sample=both.obs.stim.to_numpy())
    assert list(shares) == ["sample", "class", "share", "low", "high"]
    np.testing.assert_allclose(shares.groupby("sample").share.sum(), 1)


@pytest.mark.long
@pytest.mark.parametrize("count", [30, 1500, 6000])
def test_empty_barcodes_are_flagged_and_spoil_nothing(blood, count):
    model, query = blood
    query = query[::2]
    table = model.predict(anndata.concat([query, barcodes(query, count, 30)]))
    assert right(table[:-count], query) > right(model.predict(query), query) - 0.01
    assert table.unfamiliar[-count:].mean() > 0.99
    assert table.unfamiliar[:-count].mean() < 0.05


@pytest.mark.long
@pytest.mark.parametrize("unseen", ["Oligo", "Astro"])
@pytest.mark.parametrize("groups", [None, "donor"])
def test_an_unseen_type_is_flagged_in_a_new_animal(pairs, unseen, groups):
    reference, query = pairs["STARmap, a new mouse"]
    flagged = model_of(reference, ignore=[unseen], groups=groups).predict(query).unfamiliar
    assert flagged[query.obs.label == unseen].mean() > 0.5
    assert flagged[query.obs.label != unseen].mean() < 0.1


def test_an_unseen_type_is_named_as_a_group_with_its_markers(merfish):
    _, reference, query = merfish
    result = imblogit.predict(model_of(reference, ignore=["Astrocyte"]), query)
    assert re.search(r"A group of \d+ cells seems to be of an unseen type.* Aqp4", str(result))
    assert "Aqp4" in result.report
    of_no_class = result.shares.iloc[-1].share
    assert of_no_class == pytest.approx(np.mean(query.obs.label == "Astrocyte"), abs=0.04)


@pytest.mark.long
@pytest.mark.parametrize("count", [5, 15, 16, 60])
def test_a_few_cells_of_an_unseen_type_alone_are_flagged_or_said_to_be_in_doubt(data, count):
    reference, query = halves(studies(data)["CTRL"])
    model = model_of(reference, ignore=["CD14 Mono", "CD16 Mono", "DC", "pDC"])
    table = model.predict(query[query.obs.label == "CD14 Mono"][:count])
    assert table.unfamiliar.mean() > 0.5 or re.search("too few|told from an unseen", said(table))


@pytest.mark.long
@pytest.mark.parametrize("name", ["CTRL", "mixture", "mixture with groups"])
def test_a_small_training_set_flags_few_rows_of_its_own_kind(data, name):
    flagged = [few_rows(data, name, 50, run)["flagged"] for run in range(8)]
    assert np.mean(flagged) < 0.04
    assert max(flagged) < 0.15


def test_copies_of_known_cells_are_no_unseen_type(blood):
    model, query = blood
    assert model.predict(query[np.tile(np.arange(200), 10)]).unfamiliar.mean() < 0.03


def test_zeroed_and_dropped_genes_raise_no_alarm(blood):
    model, query = blood
    rng = np.random.default_rng(0)
    ribosomal = query.var_names.str.match("RP[SL]")
    for zeroed, marked in ((rng.uniform(size=query.n_vars) < 0.1, False), (ribosomal, True)):
        var = query.var.assign(feature_is_filtered=zeroed & marked)
        table = model.predict(anndata.AnnData(query.X.multiply(~zeroed).tocsr(), query.obs, var))
        assert table.unfamiliar.mean() < 0.03
        assert right(table, query) > right(model.predict(query[:, ~zeroed]), query) - 0.01
    assert model.predict(query[:, rng.permutation(query.n_vars)[:1000]]).unfamiliar.mean() < 0.05


@pytest.mark.long
def test_new_rows_of_the_rare_class_alone_raise_no_alarm(shared):
    with np.load(shared("data/activations/sms.npz")) as sms:
        X, y = sms["X"][:, 3].astype(float), sms["y"]
    alarms = []
    for run in range(8):
        rng = np.random.default_rng(run)
        common, rare = (rng.permutation(np.flatnonzero(y == k)) for k in (0, 1))
        training = np.append(common[:500], rare[:20])
        model = imblogit.diagnose(X[training], labels=y[training]).model
        alarms.append(CAUTION in said(model.predict(X[rare[20:]])))
    assert sum(alarms) <= 1


@pytest.mark.long
def test_a_shallower_sample_gets_its_own_thresholds_and_error(data):
    reference, query = halves(studies(data)["kidney"])
    model, query = model_of(reference), thinned(query, 0.3)
    kept, adapted = (model.predict(query, recentre=each) for each in (False, True))
    error = balanced_error(query.obs.label, adapted.predicted)
    assert error < 0.7 * balanced_error(query.obs.label, kept.predicted)
    low, high = re.search(r"error of .* \(([\d.]+)% to ([\d.]+)%", said(adapted)).groups()
    assert float(low) < 100 * error < float(high)


def test_an_absent_class_gets_a_share_near_zero(merfish):
    _, reference, query = merfish
    # With the default scales too few cells are mistaken for these to bias a count.
    model = model_of(reference, normalise=True)
    microglia = np.flatnonzero(query.obs.label == "Microglia")
    for kept in (0, 27):
        cells = query[~np.isin(np.arange(query.n_obs), microglia[kept:])]
        truth = kept / cells.n_obs
        estimate = model.shares(cells).set_index("class").loc["Microglia"]
        counted = np.mean(model.predict(cells).predicted == "Microglia")
        assert abs(estimate.share - truth) < (counted - truth) / 2
        assert estimate.low <= truth <= estimate.high


@pytest.mark.long
def test_a_neighbour_s_growth_moves_a_share_far_less_than_a_count(data):
    found = pd.DataFrame(shares_benchmark.false_changes(data, run, 2) for run in range(4)).mean()
    assert found.significant.counting > 0.7
    assert found.change.shares < found.change.counting / 2


def test_precision_is_true_at_the_shares_given_or_estimated(merfish):
    _, reference, query = merfish
    few = reference[reference.obs.groupby("label", observed=True).cumcount() < 50]
    natural = query.obs.label.value_counts(normalize=True).to_dict()
    even, given = (imblogit.diagnose(few, label="label", prevalence=p) for p in (None, natural))
    calls = given.model.predict(query, prevalence=natural).query("predicted == 'Microglia'")
    truth = np.mean(query.obs.label[calls.index] == "Microglia")
    stated = given.classes.loc["Microglia"]
    assert stated.precision_low < truth < stated.precision_high
    assert truth < even.classes.precision["Microglia"] - 0.15
    for table in (calls, even.model.predict(query).query("predicted == 'Microglia'")):
        assert table.probability.mean() == pytest.approx(truth, abs=0.12)


@pytest.mark.long
def test_the_shares_intervals_cover_the_truth_on_a_mixture():
    covered, errors, counted = [], [], []
    for run in range(40):
        rng = np.random.default_rng(run)
        X, y = mixture(rng, 300, 100, pi=0.1)
        model = imblogit.diagnose(X, labels=y).model
        truth = rng.choice([0.0, 0.02, 0.3])
        query = rng.normal(size=(1000, 100))
        query += np.where(rng.uniform(size=(1000, 1)) < truth, 0.15, -0.15)
        result = imblogit.predict(model, query)
        estimate = result.shares.iloc[1]
        covered.append(estimate.low <= truth <= estimate.high)
        errors.append(abs(estimate.share - truth))
        counted.append(abs(np.mean(result.predictions.predicted == 1) - truth))
    assert np.mean(covered) >= 0.85
    assert np.mean(errors) < 0.5 * np.mean(counted)


@given(st.integers(2, 5), st.integers(0, 1000))
def test_the_shares_maximise_the_likelihood(count, seed):
    rng = np.random.default_rng(seed)
    L = softmax(rng.normal(size=(300, count)) + 2 * np.eye(count)[rng.integers(count, size=300)], 1)

    def loss(shares):
        return -np.log(L @ shares).mean()

    best = minimize(lambda logs: loss(softmax(logs)), np.zeros(count))
    assert loss(likeliest_shares(sparse.csr_array(L), np.zeros(count))) < best.fun + 1e-5
