"""A saved model on data that was prepared in other ways."""

import re

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA

import imblogit
from helpers import cell_table, mixture, read_labelled
from helpers import imblogit as command
from imblogit.core.rows import Rows
from imblogit.preprocessing.genes import dispersions
from imblogit.preprocessing.scales import Scale
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.survey import Survey
from studies import lineage

CAUTION = "The stated errors do not apply"


def with_X(cells, X):
    return anndata.AnnData(X, cells.obs, cells.var)


def normalised(cells, total=1e4, base=np.e):
    cells = with_X(cells, cells.X.astype(float))
    sc.pp.normalize_total(cells, target_sum=total)
    if base:
        sc.pp.log1p(cells, base=base)
    return cells


def fractional(cells):
    X = cells.X.astype(float)
    X.data *= np.random.default_rng(0).uniform(0.8, 1, X.nnz)
    return with_X(cells, X)


@pytest.fixture(scope="module")
def split(shared):
    cells = anndata.read_h5ad(shared("data/ifnb-subset.h5ad"))
    cells = cells[cells.obs.stim == "CTRL"].copy()
    cells.obs["type"] = cells.obs.seurat_annotations.astype(str)
    cells.var["gene_ids"] = [f"ENSG{number:011}" for number in range(cells.n_vars)]
    training = np.random.default_rng(0).uniform(size=cells.n_obs) < 0.6
    return cells[training].copy(), cells[~training].copy()


@pytest.fixture(scope="module")
def result(split):
    return imblogit.diagnose(split[0], label="type")


@pytest.fixture(scope="module")
def plain(split, result):
    return result.model.predict(split[1])


def accuracy(found, cells):
    return np.mean(found.predicted.to_numpy() == cells.obs.type)


@pytest.mark.long
def test_the_default_genes_keep_the_rare_types_markers(split, result, plain):
    sheet = read_labelled(anndata.concat(split), label="type").sheet
    used = set(split[0].var_names[Preprocessing.fit(sheet, None, None)[0].used])
    assert {"PF4", "GNG11", "HBA1", "IGJ"} <= used
    assert accuracy(plain, split[1]) > 0.88
    assert plain.unfamiliar.mean() < 0.05
    assert CAUTION not in plain.attrs["notes"][0]
    assert {"PPBP", "PF4"} <= set(result.classes.markers["Mk"])


def test_dispersions_are_scanpy_s(split):
    cells = normalised(split[1][:, split[1].X.sum(axis=0).A1 > 2])
    sc.pp.highly_variable_genes(cells)
    theirs = cells.var.dispersions_norm
    x = cells.X.expm1().toarray().astype(float)
    np.testing.assert_allclose(dispersions(x.mean(axis=0), x.var(axis=0)), theirs, 1e-4, 1e-5)


def renamed(cells, names, order=slice(None)):
    cells = cells[:, order].copy()
    cells.var = pd.DataFrame({"symbol": cells.var_names}, names(cells))
    return cells


SAME = {
    "log-normalised": normalised,
    "scanpy's default total": lambda c: normalised(c, None),
    "CPM": lambda c: normalised(c, 1e6, None),
    "log2 CPM": lambda c: normalised(c, 1e6, 2),
    "log10": lambda c: normalised(c, 1e5, 10),
    "a DataFrame": lambda c: c.to_df(),
    "Ensembl ids and symbols": lambda c: renamed(c, lambda c: c.var.gene_ids.to_numpy()),
    "Ensembl ids with versions": lambda c: anndata.AnnData(
        c.X, var=pd.DataFrame(index=c.var.gene_ids.to_numpy() + ".7")
    ),
    "numbered in reverse": lambda c: renamed(
        c, lambda c: np.arange(c.n_vars).astype(str), slice(None, None, -1)
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("name", SAME)
def test_other_scales_and_names_give_the_same_answer(split, result, plain, name):
    found = result.model.predict(SAME[name](split[1][:100]))
    np.testing.assert_allclose(found.filter(like="p_"), plain[:100].filter(like="p_"), atol=1e-4)


NEAR = {
    "fractions": fractional,
    "fractions, log2": lambda c: normalised(fractional(c), 1e6, 2),
    "genes in 3 cells": lambda c: c[:, (c.X > 0).sum(axis=0).A1 >= 3],
    "half the genes, log2": lambda c: normalised(c, 1e6, 2)[:, np.arange(c.n_vars) % 8 > 0],
}


@pytest.mark.parametrize("name", NEAR)
def test_small_changes_cost_little(split, result, plain, name):
    found = result.model.predict(NEAR[name](split[1]))
    assert accuracy(found, split[1]) > accuracy(plain, split[1]) - 0.02
    assert found.unfamiliar.mean() < 0.1


@pytest.mark.long
def test_a_log_model_takes_counts_from_any_file(split, tmp_path):
    reference, query = (cells[cells.obs.type.isin(["NK", "CD8 T"])] for cells in split)
    imblogit.diagnose(normalised(reference, None), label="type", out=tmp_path)
    expected = imblogit.load(tmp_path).predict(normalised(query, None)).p_NK
    query.to_df().to_csv(tmp_path / "counts.csv")
    query.to_df().T.to_csv(tmp_path / "turned.tsv", sep="\t")
    for name in ("counts.csv", "turned.tsv"):
        command("predict", tmp_path, tmp_path / name, "--out", tmp_path / "p.csv")
        np.testing.assert_allclose(
            pd.read_csv(tmp_path / "p.csv", index_col=0).p_NK, expected, 1e-5
        )


@pytest.mark.parametrize("spoil", [fractional, lambda c: with_X(c, c.X + sparse.eye(*c.shape) / 2)])
def test_a_reference_with_fractions_is_still_normalised(split, spoil):
    cells = spoil(split[0][split[0].obs.type.isin(["NK", "CD8 T"])])
    assert "normalised to a total" in str(imblogit.diagnose(cells, label="type", top_features=200))


@given(st.sampled_from([0, np.e, 2, 10]), st.floats(500, 1e6), st.integers(1, 30), st.booleans())
def test_any_total_and_logarithm_is_recognised(base, total, rows, subset):
    rng = np.random.default_rng(rows)
    counts = rng.poisson(rng.lognormal(-1, 1.5, 400) * rng.uniform(0.5, 2, (rows, 1)))
    x = total * counts / counts.sum(axis=1, keepdims=True)
    values = np.log1p(x) / np.log(base) if base else x
    assert Scale.of(Survey.of(Rows.of(values[:, : 150 if subset else None]))).base == base


@pytest.mark.parametrize("share", [0.5, 0.15])
def test_with_missing_genes_the_stated_error_is_the_true_one(split, result, share):
    query = split[1][split[1].obs.type.isin(result.classes.index)]
    query = query[:, np.random.default_rng(1).uniform(size=query.n_vars) < share]
    found = result.model.predict(query)
    wrong = (found.predicted != query.obs.type).groupby(query.obs.type).mean().mean()
    *_, stated = notes = found.attrs["notes"]
    assert any("of the model's 2,000 genes, which carry" in note for note in notes)
    # The rarest classes have a few test cells each, so the truth is itself uncertain by 0.03.
    assert float(re.search(r"([\d.]+)%", stated)[1]) / 100 == pytest.approx(wrong, abs=0.07)


def test_another_study_with_few_genes_scaled_or_padded(split, result):
    cells = sc.datasets.pbmc68k_reduced()
    found = result.model.predict(cells)
    assert "raw was used" in " ".join(found.attrs["notes"])
    truth = lineage(cells.obs.bulk_labels)
    assert (lineage(found.predicted) == truth)[truth != "other"].mean() > 0.85
    assert found.attrs["notes"][0].startswith(CAUTION)
    padded = cells.raw.to_adata().to_df().reindex(columns=split[0].var_names, fill_value=0)
    assert np.mean(result.model.predict(padded).predicted == found.predicted) > 0.97
    del cells.raw
    with pytest.raises(imblogit.InputError, match="negative values"):
        result.model.predict(cells)


def test_names_that_do_not_match_are_refused_with_a_remedy(split, result):
    cells = anndata.AnnData(split[1].X, var=pd.DataFrame(index=[f"g{i}" for i in range(14053)]))
    with pytest.raises(imblogit.InputError, match=r"lacks 2,000 .* 'g0'.* column of var"):
        result.model.predict(cells)


@pytest.mark.parametrize("depth", [0, 0.1])
def test_empty_and_shallow_cells_are_flagged(split, result, depth):
    X = split[1].X.copy()
    X.data[: X.indptr[300]] = np.random.default_rng(0).binomial(X.data[: X.indptr[300]], depth)
    found = result.model.predict(with_X(split[1], X))
    assert found.unfamiliar[:300].mean() > (0.95 if depth else 0.999)
    assert found.unfamiliar[300:].mean() < 0.05
    assert found.attrs["notes"][0].startswith(CAUTION)


def test_an_unseen_type_is_flagged(split):
    reference, query = split
    model = imblogit.diagnose(reference, label="type", ignore=["B", "B Activated"]).model
    flagged = (
        model.annotate(query.copy())
        .obs.groupby(query.obs.type.str.startswith("B"))
        .unfamiliar.mean()
    )
    assert flagged[True] > 0.9
    assert flagged[False] < 0.05


def test_objectives_can_be_changed_afterwards_and_survive_saving(split, result, plain, tmp_path):
    result.save(tmp_path)
    model, query = imblogit.load(tmp_path / "model.npz"), split[1]
    pd.testing.assert_frame_equal(model.predict(query), plain)
    by_accuracy = model.predict(query, objective="accuracy")
    assert (by_accuracy.predicted == plain.filter(like="p_").idxmax(axis=1).str[2:]).all()
    query.write_h5ad(tmp_path / "query.h5ad")
    command(
        "predict",
        tmp_path,
        tmp_path / "query.h5ad",
        "--objective",
        "accuracy",
        "--out",
        tmp_path / "x.h5ad",
    )
    written = anndata.read_h5ad(tmp_path / "x.h5ad")
    assert (written.X != query.X).nnz == 0
    assert written.obs.predicted.tolist() == by_accuracy.predicted.tolist()
    np.testing.assert_allclose(written.obsm["probabilities"], plain.filter(like="p_"))


def two_samples(d=30):
    rng = np.random.default_rng(0)
    return [
        anndata.AnnData(X, {"y": y}) for X, y in (mixture(rng, 300, d, mu=2.5) for _ in range(2))
    ]


def test_each_file_s_own_components_are_refused_and_own_scaling_is_flagged():
    reference, query = two_samples()
    for cells in (reference, query):
        cells.obsm["X_pca"] = PCA(10).fit_transform(cells.X)
        sc.pp.scale(cells)
    model = imblogit.diagnose(reference, label="y", matrix="X_pca").model
    assert CAUTION not in model.predict(reference).attrs["notes"][0]
    with pytest.raises(imblogit.InputError, match="principal components of its own"):
        model.predict(query)
    found = imblogit.diagnose(reference, label="y").model.predict(query)
    assert "centred on its own mean" in found.attrs["notes"][0]


def test_a_shift_is_said_first():
    reference, query = two_samples()
    assert (
        imblogit.diagnose(reference, label="y", test=query)
        .summary["verdict"][0]
        .startswith("Expect")
    )
    query.X += 2.5 / np.sqrt(30)
    result = imblogit.diagnose(reference, label="y", test=query)
    assert "Outside their intervals: -1 (" in result.summary["verdict"][0]
    assert result.model.predict(query).attrs["notes"][0].startswith(CAUTION)


def test_a_test_file_s_faults_are_named():
    table, new = cell_table(90), cell_table(90, seed=1)
    first = imblogit.diagnose(table, label="type", test=table[::2]).summary["verdict"][0]
    assert "45 of its rows are training rows" in first
    table.loc[80:, "type"] = "third"
    options = {"label": "type", "positive": "rare cell"}
    with pytest.raises(
        imblogit.InputError, match=r"no class 'rare cell'. Did you mean 'rare_cell'"
    ):
        imblogit.diagnose(table, test=new.replace("rare cell", "rare_cell"), **options)
    new = new.replace("rare cell", "Rare Cell").rename(columns={"type": "kind"})
    assert (
        imblogit.diagnose(table, test=new, test_label="kind", **options).classes.test_n.min() == 23
    )


def test_a_test_file_s_matrix_may_have_another_name():
    reference, query = two_samples()
    query.layers["mine"], query.X = query.X, None
    result = imblogit.diagnose(reference, label="y", test=query, test_matrix="mine")
    assert result.summary["balanced_error"]["test"] < 0.05


def test_a_logarithm_of_raw_counts_is_converted(split, result, plain):
    query = with_X(split[1], split[1].X.astype(float))
    sc.pp.log1p(query, base=2)
    table = result.model.predict(query)
    np.testing.assert_allclose(table.filter(like="p_"), plain.filter(like="p_"), atol=1e-4)


@pytest.mark.long
def test_cells_that_were_scaled_without_centring_are_read_from_raw(split, result, plain):
    def scaled(cells):
        cells = normalised(cells)
        cells.raw = cells.copy()
        sc.pp.scale(cells, zero_center=False)
        return cells

    reference, query = map(scaled, split)
    for table in (
        result.model.predict(query),
        imblogit.diagnose(reference, label="type").model.predict(split[1]),
    ):
        assert accuracy(table, query) > accuracy(plain, query) - 0.02
    del query.raw
    assert accuracy(result.model.predict(query), query) > accuracy(plain, query) - 0.02


def test_half_of_a_file_with_its_own_components_is_refused(split):
    reference, query = (normalised(cells[:, ::5]) for cells in split)
    for cells in (reference, query):
        cells.obsm["X_pca"] = PCA(30, random_state=0).fit_transform(cells.X)
    model = imblogit.diagnose(reference, label="type", matrix="X_pca").model
    with pytest.raises(imblogit.InputError, match="principal components of its own"):
        model.predict(query[::2])


def test_one_negative_value_among_arcsinh_values_is_no_sign_of_centring():
    reference, query = two_samples()
    for cells in (reference, query):
        cells.X = np.arcsinh(np.exp(cells.X))
    query.X[0, 0] = -0.1
    table = imblogit.diagnose(reference, label="y").model.predict(query)
    assert np.mean(table.predicted == query.obs.y) > 0.9


@pytest.mark.parametrize(
    ("where", "name"), [("obs", "predicted"), ("obs", "probability"), ("obsm", "probabilities")]
)
def test_only_our_own_annotations_are_replaced(tmp_path, where, name):
    reference, query = two_samples()
    model = imblogit.diagnose(reference, label="y", out=tmp_path / "model").model
    ours = model.annotate(model.annotate(query.copy()), objective="f1")
    assert list(ours.obsm["probabilities"]) == ["-1", "1"]
    assert list(ours.uns["imblogit"]["notes"])
    ours.obs["predicted"] = -ours.obs.predicted.astype(float)
    with pytest.raises(imblogit.InputError, match="already have 'predicted'"):
        model.annotate(ours)

    getattr(query, where)[name] = theirs = np.arange(300.0)
    query.write_h5ad(tmp_path / "query.h5ad")
    arguments = "predict", tmp_path / "model", tmp_path / "query.h5ad", "--out", tmp_path / "x.h5ad"
    assert "--prefix" in command(*arguments, fails=True)
    assert not (tmp_path / "x.h5ad").exists()
    command(*arguments, "--prefix", "new_")
    written = anndata.read_h5ad(tmp_path / "x.h5ad")
    np.testing.assert_array_equal(np.ravel(getattr(written, where)[name]), theirs)
    assert np.mean(written.obs.new_predicted.to_numpy() == written.obs.y) > 0.9


@pytest.mark.parametrize("option", ["--out", "--shares", "--report"])
def test_an_input_is_never_written_over(tmp_path, option):
    imblogit.diagnose(cell_table(), label="type", out=tmp_path / "model")
    cell_table().to_csv(query := tmp_path / "q.csv", index=False)
    before = query.read_bytes()
    outputs = {"--out": tmp_path / "p.csv", option: tmp_path / "new/../q.csv"}
    command("predict", tmp_path / "model", query, *np.ravel(list(outputs.items())), fails=True)
    assert query.read_bytes() == before


@pytest.mark.parametrize("kind", [int, bool, float, str])
def test_predictions_have_the_labels_own_type(tmp_path, kind):
    X, y = mixture(np.random.default_rng(0), 100, 5, mu=3)
    y = (y > 0).astype(int).astype(kind)
    result = imblogit.diagnose(X, labels=y, out=tmp_path)
    assert np.mean(imblogit.load(tmp_path).predict(X).predicted == y) > 0.9
    assert np.mean(result.rows.predicted == y) > 0.9


def test_a_constant_feature_makes_no_row_unfamiliar():
    rng = np.random.default_rng(0)
    y = (np.arange(600) % 10 == 0).astype(int)
    X = np.hstack([rng.normal(size=(600, 20)) + y[:, None], np.tile(rng.normal(size=30), (600, 1))])
    model = imblogit.diagnose(X[:300], labels=y[:300], transforms=False).model
    assert model.predict(X[300:]).unfamiliar.mean() < 0.05
