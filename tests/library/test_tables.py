"""Tables as users save them: keys, gaps, categories, genes in rows, and other libraries' frames."""

import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse

import imblogit
from helpers import imblogit as command
from helpers import mixture, read_labelled
from imblogit import InputError
from imblogit.readers.names import positions

RNG = np.random.default_rng(0)
TYPES = np.array(["case", "control"])[np.arange(40) % 2]
SAMPLES = [f"S{number}" for number in range(40)]
GENES = [f"ENSG{number:011}" for number in range(300)]
RATES = RNG.lognormal(3, 1, 300) * np.exp(0.3 * RNG.normal(size=(2, 300)))
COUNTS = pd.DataFrame(RNG.poisson(RATES[np.arange(40) % 2]), SAMPLES, GENES)
SHEET = pd.DataFrame({"sample": SAMPLES, "type": TYPES}).sample(frac=1, random_state=0)


def patients(n=400, seed=0):
    """Smoking and a missing test both go with the illness."""
    rng = np.random.default_rng(seed)
    ill = rng.uniform(size=n) < 0.25
    table = pd.DataFrame(rng.normal(size=(n, 4)) + 0.3 * ill[:, None], columns=list("abcd"))
    table["b"] = table.b.mask(rng.uniform(size=n) < 0.05 + 0.6 * ill)
    table["smoker"] = np.where(rng.uniform(size=n) < 0.15 + 0.6 * ill, "yes", "no")
    table["site"] = rng.choice(["Leeds", "York", "Hull"], n)
    return table.assign(ill=ill)


def balanced_error(model, table):
    return (model.predict(table).predicted != table.ill).groupby(table.ill).mean().mean()


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize("names", [("sample", "sample"), ("patient", "eid"), ("no", "number")])
@pytest.mark.parametrize("counted", [False, True])
def test_whole_numbers_join_the_files_whatever_their_name(tmp_path, names, counted):
    keys = RNG.permutation(900)[:40] + 100
    COUNTS.assign(**{names[0]: keys}).reset_index(drop=True).to_csv(
        tmp_path / "x.csv", index=counted
    )
    labels = pd.DataFrame({names[1]: keys, "type": TYPES}).sample(frac=1, ignore_index=True)
    labels.to_csv(tmp_path / "y.csv", index=counted)
    rows = read_labelled(tmp_path / "x.csv", labels=tmp_path / "y.csv")
    assert (rows.labels.tolist(), rows.sheet.features) == (TYPES.tolist(), GENES)


def test_one_line_labels_all_of_a_patient_s_rows_and_others_are_no_features():
    data = COUNTS.reset_index(drop=True).assign(eid=np.arange(40) % 10 + 5)
    labels = pd.DataFrame({"eid": range(30), "type": np.roll(TYPES[:30], 5), "age": range(50, 80)})
    rows = read_labelled(data, labels=labels[::-1].reset_index(drop=True), label="type")
    assert (rows.labels.tolist(), rows.sheet.features) == (TYPES.tolist(), GENES)


def test_files_without_a_key_are_paired_in_order_and_that_is_said(tmp_path):
    pd.DataFrame({"type": TYPES, "sex": "F"}).to_csv(tmp_path / "y.csv", index=False)
    rows = read_labelled(COUNTS, labels=tmp_path / "y.csv", label="type")
    assert rows.labels.tolist() == TYPES.tolist()
    assert "paired in order" in " ".join(rows.sheet.notes)


@pytest.mark.long
def test_golub_s_files_run_as_they_were_saved(shared, tmp_path):
    folder = shared("data/tables")
    test = folder / "data_set_ALL_AML_independent.csv"
    labels = folder / "actual.csv"
    truth = pd.read_csv(labels, dtype=str).set_index("patient").cancer
    result = imblogit.diagnose(
        folder / "data_set_ALL_AML_train.csv", labels=labels, test=test, test_labels=labels
    )
    assert result.rows.label.tolist() == truth[result.rows.id].tolist()
    assert result.classes[["n", "test_n"]].sum().tolist() == [38, 34]
    for options in ({}, {"transpose": True}):
        table = result.model.predict(test, **options)
        assert len(table) == 34
        assert np.mean(table.predicted == truth[table.index]) > 0.85


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "options", "rows"),
    [
        ("GastricCancer_NMR.xlsx", {"label": "Class", "matrix": "Data"}, 140),
        ("secom_train_lasso.csv", {"label": "y"}, 1175),
    ],
)
def test_real_tables_with_empty_cells_run(shared, name, options, rows):
    result = imblogit.diagnose(shared(f"data/tables/{name}"), **options)
    assert len(result.rows) == rows
    assert "were filled with" in str(result)
    assert result.summary["balanced_error"]["error"] < 0.45


def feature_counts():
    about = {"Chr": "1", "Start": np.arange(300) * 999, "End": np.arange(300) * 999 + 500}
    about = pd.DataFrame(about | {"Strand": "+", "Length": RNG.integers(99, 999, 300)}, GENES)
    table = about.join(COUNTS.T.rename(columns="bam/{}.bam".format)).rename_axis("Geneid")
    return '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a"\n' + table.to_csv(sep="\t")


def star():
    names = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    totals = pd.DataFrame(RNG.integers(10**6, size=(4, 40)), names, SAMPLES)
    return pd.concat([totals, COUNTS.T]).to_csv(sep="\t")


def with_a_total():
    return COUNTS.assign(Total=COUNTS.sum(axis=1)).T.to_csv()


def series_matrix():
    table = COUNTS.T.rename_axis("ID_REF").to_csv(sep="\t", quoting=2)
    above = '!Series_title\t"A study"\n\n!Sample_title\t' + "\t".join(f'"{t}"' for t in TYPES)
    return f"{above}\n!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


@pytest.mark.parametrize("written", [feature_counts, star, with_a_total, series_matrix])
def test_genes_in_rows_are_read_by_one_rule(tmp_path, written):
    (tmp_path / "x.txt").write_text(written())
    SHEET.to_csv(tmp_path / "y.csv", index=False)
    rows = read_labelled(tmp_path / "x.txt", labels=tmp_path / "y.csv")
    assert (rows.labels.tolist(), rows.sheet.features) == (TYPES.tolist(), GENES)
    np.testing.assert_array_equal(rows.sheet.X, COUNTS)
    assert "Remove any id" not in " ".join(rows.sheet.notes)

    model = imblogit.diagnose(COUNTS, labels=TYPES).model
    expected = model.predict(COUNTS).p_case.to_numpy()
    np.testing.assert_allclose(model.predict(tmp_path / "x.txt").p_case, expected)


@pytest.mark.parametrize("spelling", ["{}.7", "{}_at", "hg38/{}|protein"])
@pytest.mark.parametrize("in_training", [False, True])
def test_names_match_across_versions_and_suffixes(tmp_path, spelling, in_training):
    other = COUNTS.rename(columns=spelling.format)
    training, query = (other, COUNTS) if in_training else (COUNTS, other)
    model = imblogit.diagnose(training, labels=TYPES).model
    query.T[::-1].to_csv(tmp_path / "query.csv")
    np.testing.assert_allclose(
        model.predict(tmp_path / "query.csv").p_case, model.predict(training).p_case
    )


@given(st.lists(st.integers(0, 120), min_size=2, unique=True), st.randoms())
def test_a_name_is_never_matched_to_one_that_only_begins_alike(numbers, random):
    theirs = random.sample(numbers, len(numbers))
    found = positions([f"out/S{n}.sorted.bam" for n in numbers], [f"S{n}" for n in theirs])
    assert [theirs[place] for place in found] == numbers


def test_gaps_and_categories_are_used_and_the_interval_holds(tmp_path):
    table, new = patients(), patients(4000, 1)
    result = imblogit.diagnose(table, label="ill", out=tmp_path)
    assert {"b is missing", "smoker is yes", "site is York"} <= set(result.model.features)
    plain = imblogit.diagnose(table.drop(columns=["b", "smoker"]), label="ill").model
    stated, truth = result.summary["balanced_error"], balanced_error(imblogit.load(tmp_path), new)
    assert stated["low"] < truth < min(stated["high"], balanced_error(plain, new) - 0.1)
    # A row is treated alike alone and among others.
    alone = result.model.predict(table[table.b.isna()][:1])
    assert alone.p_True.iloc[0] == pytest.approx(result.model.predict(table).p_True[alone.index[0]])


def test_a_new_level_or_an_absent_category_is_taken_as_the_average():
    table = patients()
    model = imblogit.diagnose(table, label="ill").model
    yes, no, shouted, new = (
        model.predict(table.assign(smoker=s)) for s in ("yes", "no", "NO", "ex")
    )
    assert np.all((no.p_True < new.p_True) & (new.p_True < yes.p_True))
    assert "new values, which were taken as its average: 'ex'" in notes(new)
    assert notes(new).startswith("The stated errors do not apply: many values of 'smoker'")
    np.testing.assert_allclose(shouted.p_True, no.p_True)
    np.testing.assert_allclose(model.predict(table.drop(columns="smoker")).p_True, new.p_True)


def test_a_query_s_gaps_are_filled_from_the_training_rows():
    X, y = mixture(RNG, 100, 5)
    model = imblogit.diagnose(X, labels=y).model
    query = X[:3].copy()
    query[0, 2] = np.nan
    table = model.predict(query)
    query[0, 2] = np.median(X[:, 2])
    np.testing.assert_allclose(table.probability, model.predict(query).probability)
    assert "Missing values, 1 or" in notes(table)
    mostly_empty = np.where(RNG.uniform(size=X.shape) < 0.5, np.nan, X)
    assert "far more values are missing" in notes(model.predict(mostly_empty))


def test_another_spelling_of_the_label_is_no_category():
    table = patients().assign(ward=lambda t: t.ill.map({True: "A", False: "B"}))
    assert not any("ward" in name for name in read_labelled(table, label="ill").sheet.features)


@pytest.mark.parametrize("library", [pl.from_pandas, pa.table, lambda t: pl.from_pandas(t).lazy()])
def test_any_data_frame_matches_by_name(library):
    table = patients()
    model = imblogit.diagnose(library(table), label="ill").model
    expected = imblogit.diagnose(table, label="ill").model.predict(table).p_True
    np.testing.assert_allclose(model.predict(library(table.iloc[:, ::-1])).p_True, expected)


KINDS = ["Gene Expression"] * 297 + ["Antibody Capture"] * 3


def write_h5(path, genomes):
    """As Cell Ranger 3 does if there are no `genomes`, and else as version 2."""
    with h5py.File(path, "w") as file:
        for group, columns in (genomes or {"matrix": slice(None)}).items():
            X = sparse.csr_matrix(COUNTS.iloc[:, columns].to_numpy(np.int32))
            names = ["gene_names", "genes"] if genomes else ["features/name", "features/id"]
            texts = {"barcodes": SAMPLES} | dict.fromkeys(names, GENES[columns])
            if not genomes:
                texts |= {"features/feature_type": KINDS, "features/genome": ["g"] * 300}
            parts = {
                "data": X.data,
                "indices": X.indices,
                "indptr": X.indptr,
                "shape": X.shape[::-1],
            }
            for name, values in (parts | {k: np.array(v, "S") for k, v in texts.items()}).items():
                file[f"{group}/{name}"] = values


def test_antibodies_are_left_out_of_either_format_and_kept_in_the_copy(tmp_path):
    write_h5(tmp_path / "cells.h5", None)
    cells = anndata.AnnData(COUNTS.astype(float), var=pd.DataFrame({"feature_types": KINDS}, GENES))
    for data in (cells, tmp_path / "cells.h5"):
        result = imblogit.diagnose(data, labels=SHEET, out=tmp_path / "model")
        assert result.model.features.tolist() == GENES[:297]
        assert "not 3 features of the type 'Antibody Capture'" in str(result)
    command(
        "predict", tmp_path / "model/model.npz", tmp_path / "cells.h5", "--out", tmp_path / "a.h5ad"
    )
    assert anndata.read_h5ad(tmp_path / "a.h5ad").n_vars == 300


def test_two_genomes_are_read_together(tmp_path):
    write_h5(tmp_path / "cells.h5", {"hg19": slice(200), "mm10": slice(200, None)})
    np.testing.assert_array_equal(
        read_labelled(tmp_path / "cells.h5", labels=SHEET).sheet.X.toarray(), COUNTS
    )


@pytest.mark.parametrize(
    ("prefix", "genes", "packed"),
    [("", "features", False), ("GSM1_a_", "features", True), ("GSM1_", "genes", True)],
)
def test_folders_of_starsolo_and_geo(tmp_path, prefix, genes, packed):
    def opened(name):
        path = tmp_path / f"{prefix}{name}"
        return gzip.open(f"{path}.gz", "wb") if packed else path.open("wb")

    with opened("matrix.mtx") as file:
        io.mmwrite(file, sparse.coo_array(COUNTS.T.to_numpy()))
    with opened(f"{genes}.tsv") as file:
        file.write("".join(f"{name}\t{name}\tGene Expression\n" for name in GENES).encode())
    with opened("barcodes.tsv") as file:
        file.write("\n".join(SAMPLES).encode())
    np.testing.assert_array_equal(read_labelled(tmp_path, labels=SHEET).sheet.X.toarray(), COUNTS)


def test_an_empty_query_and_a_wrong_matrix_get_their_true_cause():
    cells = anndata.AnnData(COUNTS.astype(float))
    model = imblogit.diagnose(cells, labels=TYPES).model
    with pytest.raises(InputError, match="every value is 0"):
        model.predict(anndata.AnnData(0.0 * COUNTS))
    with pytest.raises(InputError, match="no matrix 'counts'") as refusal:
        model.predict(cells, matrix="counts")
    assert "None" not in str(refusal.value)
