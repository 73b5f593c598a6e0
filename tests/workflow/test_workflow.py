"""The workflow end to end, on config/quick.yaml, in a copy of the project."""

import json
import re
import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from common.receipts import sha256
from helpers import Checkout, jobs, write_archive


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("workflow") / "a projéct")
    checkout.first_run = checkout.snakemake()
    return checkout


@contextmanager
def edited(checkout, name, old, new):
    source = (checkout / name).read_bytes()
    checkout.edit(name, old, new)
    yield
    (checkout / name).write_bytes(source)


def test_without_ifnb_the_rest_is_built_and_the_run_says_so(built):
    assert len(list((built / "quick/figures").glob("*.pdf"))) == 28
    again = built.snakemake()
    assert "Nothing to be done" in again
    for output in (built.first_run, again):
        assert re.match("Left out ifnb_logits.*ifnb=PATH", output.splitlines()[-1])
    assert "ifnb=PATH" in built.snakemake("quick/figures/ifnb_logits.pdf", fails=True)


def test_a_run_is_brief_draws_early_and_ends_with_its_results(built):
    lines = built.first_run.splitlines()
    assert len(lines) < 140
    steps = [line.split("]")[1].split()[0] for line in lines if re.match(r"\[[ \d/]+\]", line)]
    assert steps.index("plot_error_vs_tau") < steps.index("fit_error_vs_tau") + 8
    assert lines[-4] == "Figures drawn in quick/figures/: 28."
    assert re.fullmatch(r"Claims: \d+ hold, 0 fail, 2 not tested.", lines[-3])


def test_results_copied_to_another_folder_are_current_there(built, tmp_path):
    shutil.copytree(built / "quick", tmp_path / "quick")
    output = built.snakemake("verify", "--directory", str(tmp_path))
    assert jobs(output) == ["verify"]
    assert f"0 fail, 2 not tested.\nDetails: {tmp_path}/quick/results/claims.html" in output


def test_every_csv_is_tidy(built):
    for path in (built / "quick/figures").glob("*.csv"):
        table = pd.read_csv(path, low_memory=False)
        assert table.isna().to_numpy().mean() < 0.1, path.name
        assert table.isna().mean().max() < 0.5, path.name
        if "value" in table:
            assert not table[table.columns.difference(["value", "se"])].duplicated().any()


def test_a_rule_can_be_named(built):
    options = "-n", "--forcerun", "plot_prox", "--set-resources", "plot_prox:mem_mb=123"
    output = built.snakemake(*options)
    assert jobs(output) == ["plot_prox"]
    assert "mem_mb=123" in output


def test_verify_passes_and_covers_every_figure(built):
    assert "0 fail" in built.snakemake("verify")
    claims = pd.read_csv(built / "quick/results/claims.csv")
    assert list(claims) == [
        "figure",
        "claim",
        "measured",
        "expected",
        "tolerance",
        "status",
        "excuse",
    ]
    assert claims.figure.nunique() == 29
    assert set(claims.status[claims.figure == "ifnb_logits"]) == {"not tested"}
    assert claims.figure[claims.status != "holds"].tolist() == ["ifnb_logits", "error_vs_pi"]


def test_the_manifest_lists_what_was_written(built):
    manifest = json.loads((built / "quick/results/manifest.json").read_text())
    entry = manifest["artifacts"]["quick/figures/gmm_logits.pdf"]
    assert entry["sha256"] == sha256(built / "quick/figures/gmm_logits.pdf")
    assert (entry["seed"], entry["software"]["numpy"]) == (0, np.__version__)


def test_the_report_holds_each_caption(built):
    built.snakemake("--report", "report.html")
    assert "n = 2,500, d = 1,000" in (built / "report.html").read_text("utf-8")


def test_a_deleted_figure_is_redrawn_alone_and_alike(built):
    """The first run forked its jobs, and one this short starts them afresh."""
    before = built.outputs()
    (built / "quick/figures/error_vs_tau.pdf").unlink()
    assert jobs(built.snakemake()) == ["plot_error_vs_tau"]
    assert built.outputs() == before


@pytest.mark.parametrize("name", ["figures/prox.csv", "results/fits/error_vs_pi/0.parquet"])
def test_verify_names_a_truncated_artifact(built, name):
    path = built / f"quick/{name}"
    path.write_bytes(path.read_bytes()[:2000])
    assert f"{name} no longer matches the manifest" in built.snakemake("verify", fails=True)
    path.unlink()
    built.snakemake("verify")


def test_a_changed_setting_reruns_just_what_depends_on_it(built):
    changed = jobs(built.snakemake("-n", config=["figures={error_vs_tau: {tau: {last: 5}}}"]))
    assert changed == ["claims", "judge", "plot_error_vs_tau", "theory_error_vs_tau"]
    typo = built.snakemake("-n", config=["sed=1"], fails=True)
    assert "Did you mean 'seed'" in typo
    assert "Traceback" not in typo


def test_the_number_of_shards_changes_no_result(built):
    before = (built / "quick/figures/error_vs_pi.csv").read_bytes()
    output = built.snakemake("quick/figures/error_vs_pi.pdf", config=["shards=3"], cores=1)
    assert jobs(output).count("fit_error_vs_pi") == 3
    assert (built / "quick/figures/error_vs_pi.csv").read_bytes() == before
    built.snakemake()


def test_restyling_refits_nothing(built):
    with edited(built, "workflow/scripts/common/theme.py", "#D55E00", "#FF0000"):
        assert {job.split("_")[0] for job in jobs(built.snakemake("-n"))} == {"plot"}


def test_verify_fails_on_faults_planted_in_the_code(built):
    """test_planted.py has one for every figure; these go through Snakemake."""
    figures = [f"quick/figures/{name}.pdf" for name in ("error_vs_pi", "pbmc_logits")]
    no_truncation = 'in {"training": split["test"], "test": split["test"]}.items()'
    # Only two figures are refitted, to save time; `verify` judges whatever claims.csv then holds.
    with (
        edited(built, "workflow/scripts/common/simulation.py", '"beta0": beta0', '"beta0": -beta0'),
        edited(built, "workflow/scripts/truncation/fit.py", "in split.items()", no_truncation),
    ):
        built.snakemake(*figures)
        built.snakemake(
            "quick/results/claims.csv", "--forcerun", "judge", "--allowed-rules", "judge", "claims"
        )
        output = built.snakemake("verify", "--allowed-rules", "verify", fails=True)
    assert "error_vs_pi: ρ, β₀ and κ follow their limits" in output
    assert "pbmc_logits: The minority's training logits are its test logits truncated" in output


def test_a_local_ifnb_is_drawn_under_its_own_name(built, shared):
    built.snakemake("quick/figures/ifnb_logits.pdf", config=[f"ifnb={shared('data/ifnb1k.rda')}"])
    caption = (built / "quick/figures/ifnb_logits.txt").read_text("utf-8")
    assert "ifnb1k.rda, not the full ifnb" in caption
    assert "n = 70, d = 2,000, π = 0.2" in caption


def test_an_unreachable_ifnb_is_tried_again(built, server):
    config = ["offline=False", f"downloads={{ifnb: {{url: '{server.url}/ifnb'}}}}"]
    assert "404" in built.snakemake("-n", config=config).splitlines()[-1]
    server.files["/ifnb"] = [(b"x", 1)]
    assert "rule download" in built.snakemake("-n", config=config)


@pytest.mark.skipif(find_spec("torch") is not None, reason="the embed extra is installed")
def test_without_the_extra_embeddings_stop_at_once(built):
    assert "pip install -e '.[embed]'" in built.snakemake("embeddings", fails=True)


def test_precomputed_features_stand_in_for_the_networks(built):
    rng, names = np.random.default_rng(0), ["automobile", "bird", "cat", "deer", "dog"]
    codes = np.arange(2000) % 5
    records = np.zeros((2000, 3073), np.uint8)
    records[:, 0] = codes
    files = {
        "test_batch.bin": records.tobytes(),
        "batches.meta.txt": "\n".join([*names, "\n"]).encode(),
    }
    write_archive(built / "images.tar.gz", files)
    write_archive(
        built / "texts.tar.gz",
        {f"test/{side}/{i}_1.txt": b"" for side in ("neg", "pos") for i in range(1000)},
    )
    for name, labels in (("images", codes), ("texts", np.arange(2000) // 1000)):
        np.save(built / f"{name}.npy", rng.normal(size=(2000, 300)) + 2.5 * np.eye(300)[labels])
    config = [
        "cifar10=images.tar.gz",
        "cifar10_features=images.npy",
        "imdb=texts.tar.gz",
        "imdb_features=texts.npy",
    ]
    config.append("too_small={imdb_reliability: [The calibration error is larger]}")
    assert "gpu=1" in built.snakemake("embeddings", "-n", config=[*config, "gpus=1"])
    assert "0 fail" in built.snakemake("embeddings", config=config)
    assert (
        (built / "quick/figures/cifar_logits.txt")
        .read_text("utf-8")
        .startswith("Images from images.tar.gz, features from images.npy.")
    )
