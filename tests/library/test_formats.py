"""Every format and habit gives the clean result, or a message that says what to do."""

import gzip
import re
import tracemalloc
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import io, sparse

import imblogit
from helpers import cell_table, read_labelled
from helpers import imblogit as command
from imblogit import InputError, MaxMarginClassifier, RebalancedClassifier

TABLE = cell_table()
GENES = ["CD3E", "CD8A", "ID2", "gene 4"]
COUNTS = np.random.default_rng(0).poisson(3, (60, 12))
NAMES = [f"G{i}" for i in range(12)]
LABELS = TABLE[["id", "type"]]


def cells():
    return anndata.AnnData(
        sparse.csr_matrix(COUNTS), LABELS.set_index("id"), pd.DataFrame(index=NAMES)
    )


def ten_x_folder(path):
    path.mkdir()
    with gzip.open(path / "matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, sparse.coo_array(COUNTS.T))
    features = pd.DataFrame(
        {"id": [f"ENSG{i:011}" for i in range(12)], "name": NAMES, "kind": "Gene Expression"}
    )
    features.to_csv(path / "features.tsv.gz", sep="\t", header=False, index=False)
    TABLE.id.to_csv(path / "barcodes.tsv.gz", header=False, index=False)


def ten_x_file(path):
    X = sparse.csr_matrix(COUNTS)
    parts = {"data": X.data, "indices": X.indices, "indptr": X.indptr, "shape": X.shape[::-1]}
    texts = {"barcodes": TABLE.id, "features/name": NAMES, "features/id": [f"E{n}" for n in NAMES]}
    texts |= {"features/feature_type": ["Gene Expression"] * 12, "features/genome": ["g"] * 12}
    with h5py.File(path, "w") as file:
        for name, values in (parts | {k: np.array(v, "S") for k, v in texts.items()}).items():
            file[f"matrix/{name}"] = values


def spreadsheet(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Counts of run 7"]).to_excel(book, header=False, index=False)
        cells().to_df().to_excel(book, startrow=2)


WRITERS = {
    "cells.zarr": lambda path: cells().write_zarr(path),
    "filtered": ten_x_folder,
    "filtered.h5": ten_x_file,
    "counts.xlsx": spreadsheet,
    "genes in rows.csv": lambda path: cells().to_df().T.to_csv(path),
    "dots.csv": lambda path: cells().to_df().to_csv(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_with_a_sample_table(tmp_path, name):
    with warnings.catch_warnings(action="ignore"):
        WRITERS[name](tmp_path / name)
    LABELS[::-1].to_csv(tmp_path / "samples.csv", index=False)
    rows = read_labelled(tmp_path / name, label="type", labels=tmp_path / "samples.csv")
    np.testing.assert_array_equal(sparse.csr_array(rows.sheet.X).toarray(), COUNTS)
    assert (rows.sheet.features, rows.labels.tolist()) == (NAMES, TABLE.type.tolist())


def test_objects_in_memory_backed_or_lazy_agree_and_are_not_changed(tmp_path):
    mine = cells()
    mine.write_h5ad(tmp_path / "cells.h5ad")
    expected = imblogit.diagnose(tmp_path / "cells.h5ad", label="type").rows
    lazy = anndata.experimental.read_lazy(tmp_path / "cells.h5ad")
    for data in (mine, anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r"), lazy):
        pd.testing.assert_frame_equal(imblogit.diagnose(data, label="type").rows, expected)
    np.testing.assert_array_equal(mine.X.toarray(), COUNTS)
    expected = imblogit.diagnose(mine, label="type", normalise=True).rows
    for labels in (TABLE.type.to_numpy(), mine.obs.type[::-1]):
        rows = imblogit.diagnose(mine.to_df(), labels=labels, normalise=True).rows
        pd.testing.assert_frame_equal(rows.iloc[:, 3:], expected.iloc[:, 3:], atol=1e-6)


def test_an_h5ad_from_before_anndata_0_7():
    path = sc.datasets._datasets.HERE / "10x_pbmc68k_reduced.h5ad"
    if not path.exists():
        pytest.skip("this scanpy bundles no such file")
    assert read_labelled(path, label="bulk_labels", matrix="raw").sheet.X.shape == (700, 765)


def test_marked_genes_are_followed_and_a_repeated_name_is_read():
    mine = cells()
    mine.var["highly_variable"] = np.arange(12) < 5
    mine.var = mine.var.rename({"G1": "G0"})
    model = imblogit.diagnose(mine, label="type").model
    assert model.preprocessing.used.tolist() == [0, 1, 2, 3, 4]
    assert "2,000" not in " ".join(model.predict(mine).attrs["notes"])
    assert model.source.namings[0][:3] == ["G0", "G0-1", "G2"]


def test_an_estimator_refuses_an_anndata_at_once():
    fitted = MaxMarginClassifier(C=1).fit(COUNTS, TABLE.type)
    for call in (
        lambda: RebalancedClassifier().fit(cells(), TABLE.type),
        lambda: fitted.predict(cells()),
        lambda: imblogit.loo_logits(fitted, cells(), TABLE.type),
    ):
        with pytest.raises(InputError, match=r"imblogit\.diagnose"):
            call()


def test_a_header_never_stands_in_for_a_missing_label(tmp_path):
    np.save(tmp_path / "X.npy", COUNTS)
    for ending in ("", "\n"):
        (tmp_path / "y.txt").write_text(TABLE.type[1:].to_csv(index=False) + ending)
        with pytest.raises(
            InputError, match=r"59 labels.*'type' was taken for a header.*labels_header=False"
        ):
            read_labelled(tmp_path / "X.npy", label=None, labels=tmp_path / "y.txt")
    rows = read_labelled(
        tmp_path / "X.npy", label=None, labels=tmp_path / "y.txt", labels_header=False
    )
    assert "fewer than 3 rows: 'type'" in " ".join(rows.sheet.notes)
    (tmp_path / "y.txt").write_text("\n")
    with pytest.raises(InputError, match=r"y\.txt is empty"):
        read_labelled(tmp_path / "X.npy", label=None, labels=tmp_path / "y.txt")


def test_numbers_as_column_names(tmp_path):
    entrez = [7157, 672, 1956, 348, 7124, 3569, 7422, 4524, 2099, 207, 1636, 920]
    TABLE.type.to_csv(tmp_path / "y.csv", index=False)
    options = {"label": None, "labels": tmp_path / "y.csv"}
    pd.DataFrame(COUNTS, columns=entrez).to_csv(tmp_path / "X.csv", index=False)
    np.testing.assert_array_equal(read_labelled(tmp_path / "X.csv", **options).sheet.X, COUNTS)
    TABLE[GENES].set_axis(entrez[:4], axis=1).to_csv(tmp_path / "X.csv", index=False)
    with pytest.raises(InputError, match="header=True or header=False"):
        read_labelled(tmp_path / "X.csv", **options)
    assert read_labelled(tmp_path / "X.csv", header=True, **options).sheet.features[0] == "7157"


def test_an_unnamed_orientation_is_refused_with_its_option(tmp_path):
    np.save(tmp_path / "X.npy", COUNTS.T)
    with pytest.raises(InputError, match="transpose=True"):
        read_labelled(tmp_path / "X.npy", label=None, labels=TABLE.type)
    rows = read_labelled(tmp_path / "X.npy", label=None, labels=TABLE.type, transpose=True)
    np.testing.assert_array_equal(rows.sheet.X, COUNTS)


@pytest.mark.parametrize("start", [0, 1000])
def test_a_count_within_each_class_is_no_feature(start):
    table = pd.DataFrame(COUNTS % 2, columns=NAMES).assign(type=TABLE.type)
    table["record"] = table.groupby("type").cumcount() + start * (table.type == "rare cell")
    rows = read_labelled(table.sample(frac=1, random_state=0), label="type")
    assert rows.sheet.features == NAMES
    assert "count the rows (`keep` overrides this): 'record'" in rows.sheet.notes[-1]


def test_sodium_is_a_class_and_r_s_quotes_and_dots_are_read(tmp_path):
    names = ["K", "Na", 'the "odd", one']
    for separator in ",\t":
        lines = [
            f'"A-{i}"{separator}"{names[i % 3]}"'.replace('"odd"', '\\"odd\\"') for i in range(60)
        ]
        (tmp_path / "y.csv").write_text("\n".join([f'"id"{separator}"ion"', *lines[::-1]]))
        ids = [f"A{'.' if i < 40 else '-'}{i}" for i in range(60)]
        rows = read_labelled(TABLE[GENES].set_axis(ids), label="ion", labels=tmp_path / "y.csv")
        assert rows.labels.tolist() == names * 20


def test_a_column_of_embeddings(tmp_path):
    LABELS.assign(embedding=list(TABLE[GENES].to_numpy())).to_parquet(tmp_path / "t.parquet")
    np.testing.assert_array_equal(
        read_labelled(tmp_path / "t.parquet", label="type").sheet.X, TABLE[GENES]
    )
    with pytest.raises(InputError, match=r"row 60.* has 1 numbers, and most have 2"):
        read_labelled(LABELS.assign(embedding=[[1, 2]] * 59 + [[1]]), label="type")


def test_tiny_classes_are_set_aside_and_a_label_can_be_ignored():
    table = TABLE.copy()
    table.loc[30:53, "type"], table.loc[58:, "type"] = "Unknown", "pair"
    said = str(imblogit.diagnose(table, label="type"))
    assert "fewer than 3 rows: 'pair'" in said
    assert "'Unknown' was fitted as a class" in said
    shares = {"Unknown": 0.2, "common cell": 0.4, "rare cell": 0.2, "pair": 0.2}
    given = imblogit.diagnose(table, label="type", prevalence=shares).summary["prevalence"]
    assert given == pytest.approx([0.25, 0.5, 0.25])
    assert imblogit.diagnose(table, label="type", ignore="unknown").classes.n.tolist() == [19, 15]


def test_object_labels_get_a_remedy(tmp_path):
    np.savez(tmp_path / "t.npz", X=COUNTS, y=TABLE.type.to_numpy())
    with pytest.raises(InputError, match=r"'y'.*astype\(str\)"):
        read_labelled(tmp_path / "t.npz", label="y")


@pytest.mark.parametrize("estimator", [RebalancedClassifier(), MaxMarginClassifier(C=1)])
def test_duplicate_entries_of_a_sparse_matrix_add_up(estimator):
    X = sparse.csr_array(COUNTS.astype(float))
    twice = sparse.csr_array((np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr))
    expected = estimator.fit(X, TABLE.type).coef_
    np.testing.assert_allclose(estimator.fit(twice, TABLE.type).coef_, expected, 1e-6)
    assert read_labelled(twice, label=None, labels=TABLE.type).sheet.X.nnz == X.nnz
    assert twice.nnz == 2 * X.nnz


def test_one_long_text_costs_no_more_than_itself(tmp_path):
    def peak(length):
        table = cell_table(3000).assign(id=lambda t: "c" + t.index.astype(str), remark="fine")
        table.loc[0, ["id", "remark"]] = "x" * length
        table.to_csv(tmp_path / "t.csv", index=False)
        tracemalloc.start()
        imblogit.diagnose(tmp_path / "t.csv", label="type")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(10_000) < peak(5) + 10_000_000


def test_a_message_spells_an_option_as_its_caller_would(tmp_path):
    labelled = TABLE.assign(type=TABLE.type.mask(TABLE.index < 10, "Unknown"))
    labelled.to_csv(tmp_path / "t.csv", index=False)
    in_python = imblogit.diagnose(tmp_path / "t.csv", label="type")
    command("diagnose", tmp_path / "t.csv", "--label", "type", "--out", tmp_path / "out")
    on_command_line = (tmp_path / "out/report.html").read_text("utf-8")
    assert "leave it out with `ignore`" in in_python.report
    assert "<code>false_positive_rate</code>" in in_python.report
    assert not re.search(r"--[a-z]", in_python.report)
    assert "leave it out with --ignore" in on_command_line
    assert "<code>--false-positive-rate</code>" in on_command_line
