import json
import re
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from helpers import cell_table, imblogit, mixture
from imblogit import RebalancedClassifier
from imblogit.annotation.storage import FORMAT

DATA = Path(__file__).parents[1] / "data"


def diagnose(folder, table, *options, fails=False):
    table.to_csv(folder / "cells é.csv", index=False)
    return imblogit(
        "diagnose",
        folder / "cells é.csv",
        "--label",
        "type",
        *options,
        "--out",
        folder / "o ut",
        fails=fails,
    )


def summary(folder):
    return json.loads((folder / "o ut/summary.json").read_text())


def predict(folder, table, fails=False):
    table.to_csv(folder / "new.csv", index=False)
    printed = imblogit(
        "predict",
        folder / "o ut/model.npz",
        folder / "new.csv",
        "--out",
        folder / "p.csv",
        fails=fails,
    )
    return printed if fails else pd.read_csv(folder / "p.csv")


@pytest.fixture(scope="module")
def diagnosed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnosed")
    cell_table(seed=1).to_csv(folder / "test.csv", index=False)
    diagnose(folder, cell_table(), "--groups", "donor", "--test", folder / "test.csv")
    return folder


def test_the_commands_give_the_library_s_answers(diagnosed):
    table, new = cell_table(), cell_table(seed=1)
    model = RebalancedClassifier().fit(table.iloc[:, 1:5], table.type, table.donor)
    classes = pd.DataFrame(summary(diagnosed)["classes"]).T
    np.testing.assert_allclose(
        classes[["n", "error", "low", "high"]].astype(float), model.class_errors_
    )
    wrong = model.predict(new.iloc[:, 1:5]) != new.type
    np.testing.assert_allclose(classes.test_error.astype(float), wrong.groupby(new.type).mean())
    logits = pd.read_csv(diagnosed / "o ut/logits.csv")
    np.testing.assert_allclose(logits["loo_logit_rare cell"], model.loo_decision_, 1e-6)
    predictions = predict(diagnosed, new.iloc[:, ::-1].drop(columns="type"))
    assert predictions.id.tolist() == new.id.tolist()
    np.testing.assert_allclose(
        predictions.filter(like="p_"), model.predict_proba(new.iloc[:, 1:5]), 1e-6
    )


def test_missing_and_duplicated_features_are_counted_and_named(diagnosed):
    table = cell_table()
    assert "lacks 2 of the model's 4 features: 'CD3E', 'ID2'" in predict(
        diagnosed, table.drop(columns=["CD3E", "ID2"]), True
    )
    assert "1 feature names are duplicated: 'CD8A'" in predict(
        diagnosed, pd.concat([table, table.CD8A], axis=1), True
    )


def test_predict_does_not_overwrite_its_input(diagnosed):
    data = diagnosed / "test.csv"
    assert "would be overwritten" in imblogit(
        "predict", diagnosed / "o ut", data, "--out", data, fails=True
    )


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        (["--positive", "rare cel"], {}, "Did you mean 'rare cell'"),
        ([], {"type": ["x"] * 2 + ["y"] * 58}, "at least 3 rows"),
        ([], {"type": "x"}, "only one class"),
        (["--groups", "donor"], {"donor": np.arange(60) // 20}, "'rare cell' lives in one group"),
        (["--groups", "donor"], {"donor": [None] + [1] * 59}, "has no group"),
    ],
)
def test_a_failure_explains_and_leaves_earlier_output_whole(diagnosed, options, change, message):
    before = {path: path.read_bytes() for path in (diagnosed / "o ut").iterdir()}
    assert message in diagnose(diagnosed, cell_table().assign(**change), *options, fails=True)
    assert {path: path.read_bytes() for path in (diagnosed / "o ut").iterdir()} == before


def test_missing_labels_are_no_part_of_the_rest(tmp_path):
    table = cell_table()
    table.loc[20:29, "type"], table.loc[30:35, "type"] = (
        "third",
        ["", "NA", "nan", "N/A", " ", None],
    )
    diagnose(tmp_path, table, "--positive", "Rare Cell")
    found = summary(tmp_path)
    assert {name: c["n"] for name, c in found["classes"].items()} == {"rare cell": 15, "rest": 39}
    assert found["unlabelled_rows"] == 6


def test_users_text_stays_text(tmp_path):
    names = ["<b>x</b>", "$a_$", "=1+1", "细胞"]
    table = (
        cell_table()
        .assign(type=np.repeat(names, 15), id="=cmd" + cell_table().id)
        .rename(columns={"ID2": "<i>"})
    )
    diagnose(tmp_path, table)
    page = (tmp_path / "o ut/report.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not re.search("<b>x|<i>|https?:", page)
    assert "<figcaption>$a_$<" in page
    assert list(summary(tmp_path)["classes"]) == sorted(names)
    for written in (pd.read_csv(tmp_path / "o ut/logits.csv"), predict(tmp_path, table)):
        assert not any(
            str(cell).startswith("=") for cell in [*written.columns, *written.to_numpy().flat]
        )
        assert "'=1+1" in set(written.predicted)


def test_counts_are_normalised_as_scanpy_does_in_any_storage(tmp_path):
    import scanpy

    rng, obs = np.random.default_rng(0), cell_table().set_index("id")[["type"]]
    counts = rng.poisson(rng.gamma(2, size=(2, 30))[(obs.type == "rare cell") * 1])
    counts[0, :2] = 40_000
    normalised = anndata.AnnData(counts.astype(float), obs)
    scanpy.pp.normalize_total(normalised, target_sum=1e4)
    scanpy.pp.log1p(normalised)
    expected = RebalancedClassifier().fit(normalised.X, obs.type).predict_proba(normalised.X)
    data, out = tmp_path / "cells.h5ad", tmp_path / "o ut"
    for X in (counts.astype(np.float16), sparse.csc_matrix(counts.astype(np.uint16))):
        anndata.AnnData(X, obs).write_h5ad(data)
        imblogit("diagnose", data, "--label", "type", "--normalise", "--out", out)
        imblogit("predict", out, data, "--out", tmp_path / "p.csv")
        np.testing.assert_allclose(
            pd.read_csv(tmp_path / "p.csv").filter(like="p_"), expected, 1e-5
        )
    assert "raw counts, so each row was normalised" in (out / "report.html").read_text("utf-8")
    normalised.write_h5ad(data)
    imblogit("predict", out, data, "--out", tmp_path / "p.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "p.csv").filter(like="p_"), expected, 1e-5)


@pytest.mark.long
def test_the_debiased_signal_and_dimension_are_the_mixture_s(tmp_path):
    X, y = mixture(np.random.default_rng(0), 1500, 1000, 0.1, 2)
    np.savez(tmp_path / "t.npz", X=X, y=y)
    imblogit("diagnose", tmp_path / "t.npz", "--label", "y", "--out", tmp_path / "o ut")
    rare = summary(tmp_path)["classes"]["1"]
    assert (rare["mu"], rare["dim"]) == (pytest.approx(2, rel=0.1), pytest.approx(1000, rel=0.2))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_model_still_predicts_as_it_did(tmp_path, version):
    model = DATA / f"format{version}.npz"
    imblogit(
        "predict", model, DATA / "format1_rows.csv", "--no-recentre", "--out", tmp_path / "p.csv"
    )
    released = pd.read_csv(DATA / f"format{version}_predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "p.csv")[released.columns], released)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": FORMAT + 1}, "newer version"),
        ({"coef": np.ones((1, 1))}, "damaged"),
        (None, "Cannot read"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, change, message):
    model = tmp_path / "model.npz"
    model.write_bytes((DATA / "format1.npz").read_bytes()[:-300])
    if change:
        with np.load(DATA / "format1.npz") as original:
            np.savez(model, **dict(original) | change)
    assert message in imblogit(
        "predict", model, DATA / "format1_rows.csv", "--out", tmp_path / "p.csv", fails=True
    )
    assert not (tmp_path / "p.csv").exists()


@pytest.mark.parametrize("positive", ["rare cell", "common cell"])
def test_a_requested_recall_is_the_positive_class_s(tmp_path, positive):
    diagnose(tmp_path, cell_table(400), "--positive", positive, "--recall", 0.7)
    assert summary(tmp_path)["classes"][positive]["error"] == pytest.approx(0.29, abs=0.011)
