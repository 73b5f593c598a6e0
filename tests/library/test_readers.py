import csv
import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from helpers import cell_table, read_labelled

TABLE = cell_table()
GENES = ["CD3E", "CD8A", "ID2", "gene 4"]
CLEAN = TABLE.to_csv(index=False)
R_STYLE = {"index_label": False, "quoting": csv.QUOTE_NONNUMERIC}

FORMS = {
    "clean.csv": CLEAN,
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t"),
    "misnamed.csv": TABLE.to_csv(index=False, sep="\t"),
    "european.csv": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas.csv": TABLE.to_csv(index=False, decimal=","),
    "windows.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "titled.csv": "Experiment 7, plate B\n\n" + CLEAN,
    "padded title.csv": "Experiment 7,,,,,,\n,,,,,,\n" + CLEAN + ",,,,,,\n\n",
    "separator hint.csv": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "empty rows.csv": CLEAN.replace("\n", "\n\n"),
    "empty columns.csv": CLEAN.replace("\n", ",,\n"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "no-break space.csv": CLEAN.replace("rare cell", "rare\xa0cell", 1),
    "shouting.csv": CLEAN.replace("type", "TYPE"),
    "all quoted.csv": TABLE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "write.table.txt": TABLE.set_index("id").to_csv(sep=" ", **R_STYLE),
    "write.table.tsv": TABLE.set_index("id").to_csv(sep="\t", index_label=False),
    "write.csv": TABLE.set_index("id").rename_axis("").to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "gzipped.csv.gz": CLEAN,
}


def saved(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def assert_is_the_table(rows, ids=True):
    np.testing.assert_allclose(rows.sheet.X, TABLE[GENES], 1e-15)
    assert rows.labels.tolist() == TABLE.type.tolist()
    if ids:
        assert rows.sheet.features == GENES
        assert rows.sheet.ids.tolist() == TABLE.id.tolist()


@pytest.mark.parametrize("name", FORMS)
def test_every_way_of_saving_a_table_reads_alike(tmp_path, name):
    rows = read_labelled(saved(tmp_path / name, FORMS[name]), label="type")
    assert_is_the_table(rows)
    assert any("'donor'" in note for note in rows.sheet.notes)


def test_parquet_reads_alike(tmp_path):
    TABLE.astype({"type": "category"}).set_index("id").to_parquet(tmp_path / "t.parquet")
    assert_is_the_table(read_labelled(tmp_path / "t.parquet", label="type"))


LABEL_FILES = {
    "bare.txt": "\n".join(TABLE.type) + "\n",
    "headed.csv": TABLE.type.to_csv(index=False) + "\n\n",
    "windows.txt": "\ufeff" + "\r\n".join(TABLE.type),
    "numbered.csv": TABLE.type.to_csv(),
    "r.txt": TABLE.type.rename("x").rename(str).to_csv(sep=" ", **R_STYLE),
}


@pytest.mark.parametrize("name", LABEL_FILES)
@pytest.mark.parametrize("data", ["X.npy", "X.npz", "headerless.txt"])
def test_labels_in_a_second_file(tmp_path, name, data):
    {"npy": np.save, "npz": np.savez, "txt": np.savetxt}[data[-3:]](
        tmp_path / data, TABLE[GENES].to_numpy()
    )
    labels = saved(tmp_path / name, LABEL_FILES[name])
    assert_is_the_table(read_labelled(tmp_path / data, label=None, labels=labels), ids=False)


def test_labels_with_ids_are_matched_by_id(tmp_path):
    data = saved(tmp_path / "X.csv", TABLE[["id", *GENES]].to_csv(index=False))
    labels = saved(tmp_path / "y.csv", TABLE[["id", "type", "donor"]][::-1].to_csv(index=False))
    rows = read_labelled(data, label="type", labels=labels, groups="donor")
    assert_is_the_table(rows)
    assert rows.groups.tolist() == TABLE.donor.astype(str).tolist()
    with pytest.raises(ValueError, match=r"59 labels, and .* has 60 rows"):
        read_labelled(data, label=None, labels=saved(labels, "\n".join(TABLE.type[1:])))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("matrix", [None, "raw", "counts", "X_pca"])
def test_each_matrix_of_an_h5ad(tmp_path, matrix, container):
    base = np.arange(240, dtype=np.uint16).reshape(60, 4) + 40_000
    values = {name: base + shift for shift, name in enumerate([None, "raw", "counts", "X_pca"])}
    obs = TABLE.set_index("id")[["type"]].astype(
        pd.CategoricalDtype(["rare cell", "common cell", "unused"])
    )
    obs.iloc[:2, 0] = np.nan
    cells = anndata.AnnData(
        container(values[None]), obs, layers={"counts": container(values["counts"])}
    )
    cells.raw, cells.obsm["X_pca"] = anndata.AnnData(container(values["raw"])), values["X_pca"]
    cells.write_h5ad(tmp_path / "cells.h5ad")
    rows = read_labelled(tmp_path / "cells.h5ad", label="type", matrix=matrix)
    np.testing.assert_array_equal(sparse.csr_array(rows.sheet.X).toarray(), values[matrix][2:])
    assert (rows.unlabelled, set(rows.labels)) == (2, {"rare cell", "common cell"})


def test_ids_row_numbers_and_groups_never_become_features_unnoticed(tmp_path):
    extras = {"n": np.arange(60), "PatientID": np.arange(60) // 2, "batch": 1.0, "remark": "fine"}
    path = saved(tmp_path / "t.csv", TABLE.assign(**extras).to_csv())
    rows = read_labelled(path, label="type")
    assert rows.sheet.features == GENES
    assert all(repr(name) in " ".join(rows.sheet.notes) for name in extras)
    assert read_labelled(path, label="type", keep=["n"], drop=["id2"]).sheet.features == [
        "CD3E",
        "CD8A",
        "gene 4",
        "n",
    ]


def with_cell(value):
    table = TABLE.astype(object)
    table.loc[4, "CD8A"] = value
    return table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_cell("oops").to_csv(index=False), r"row 5 \('cell004'\), column 'CD8A' holds 'oops'"),
        ("a;b;type\n" + "1.550;0,5;x\n950;0,2;y\n" * 5, "point in '1.550' may mark decimals"),
        (with_cell("inf").to_csv(index=False), r"row 5 .* 'CD8A' is infinite"),
        (CLEAN.replace("CD8A", "CD3E"), "1 feature names are duplicated: 'CD3E'"),
        (CLEAN.replace("type", "typo"), "no column 'type'. Did you mean 'typo'"),
        (TABLE.assign(CD8A="12%").to_csv(index=False), "holds '12%'"),
        ("a\ttype\n" + "1,234\tx\n" * 9, "decimals or thousands"),
        ("", "is empty"),
    ],
    ids=range(8),
)
def test_a_bad_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_labelled(saved(tmp_path / "t.csv", text), label="type")


@pytest.mark.parametrize(
    "name", ["t.h5ad", "t.npy", "t.npz", "t.parquet", "t.csv.gz", "t.csv", "t.xlsx"]
)
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(bytes(range(255, 0, -1)))
    with pytest.raises(ValueError, match=name):
        read_labelled(tmp_path / name, label="type")


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "t.npy", np.array([[{}]], object))
    with pytest.raises(ValueError, match="unsafe to load"):
        read_labelled(tmp_path / "t.npy", label="type")


@given(
    st.lists(st.floats(-1e300, 1e300, allow_subnormal=False), min_size=12, max_size=12),
    st.lists(
        st.text('ab é,;"<=\t', min_size=1).map(lambda s: " ".join(f"x{s}y".split())),
        min_size=2,
        max_size=2,
    ),
    st.sampled_from(",;\t "),
)
def test_any_numbers_and_labels_survive_a_round_trip(tmp_path_factory, numbers, names, separator):
    table = pd.DataFrame(np.reshape(numbers, (6, 2)), columns=["a", "b"]).assign(y=names * 3)
    text = table.to_csv(index=False, sep=separator, quoting=csv.QUOTE_NONNUMERIC)
    rows = read_labelled(saved(tmp_path_factory.mktemp("t") / "t.csv", text), label="y")
    # pandas 2 reads only the first 17 digits, leading zeros included.
    np.testing.assert_allclose(rows.sheet.X, table[["a", "b"]], 1e-11)
    assert rows.labels.tolist() == names * 3


def test_a_group_under_an_unknown_name_is_pointed_out(tmp_path):
    rows = read_labelled(saved(tmp_path / "t.csv", CLEAN.replace("donor", "mouse")), label="type")
    assert "whole numbers: 'mouse'" in rows.sheet.notes[-1]


def test_row_numbers_from_0_and_from_1_are_not_matched(tmp_path):
    data = saved(tmp_path / "X.csv", TABLE[GENES].to_csv())
    labels = saved(tmp_path / "y.csv", TABLE.type.set_axis(range(1, 61)).to_csv())
    with pytest.raises(ValueError, match="from 0 and the other from 1"):
        read_labelled(data, label="type", labels=labels)
