"""The workflow end to end, on config/quick.yaml, in a copy of the project."""

import base64
import html
import json
import re
import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from helpers import Checkout, jobs, write_archive
from steps.provenance import sha256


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
    assert len(list((built / "quick/figures").glob("*.pdf"))) == 29
    again = built.snakemake()
    assert "Nothing to be done" in again
    for output in (built.first_run, again):
        assert re.match("Left out ifnb_logits.*ifnb=PATH", output.splitlines()[-1])
    assert "ifnb=PATH" in built.snakemake("quick/figures/ifnb_logits.pdf", fails=True)


def test_a_run_draws_early_and_ends_with_its_results(built):
    steps = re.findall(r"Finished jobid: \d+ \(Rule: (\w+)", built.first_run)
    assert steps.index("plot_error_vs_tau") < steps.index("fit_error_vs_tau") + 8
    ending = r"Claims: \d+ hold, 0 fail, 3 not tested.\nDetails: quick/results/claims.html"
    assert re.search(ending, built.first_run[-1000:])


def test_results_copied_into_a_fresh_clone_are_reused(built, tmp_path):
    clone = Checkout(tmp_path)
    for script in (clone / "workflow").rglob("*.py"):
        script.touch()
    shutil.copytree(built / "quick", clone / "quick")
    assert jobs(clone.snakemake("verify")) == ["verify"]


def test_the_article_has_each_statement_figure_caption_and_claim(built):
    page = (built / "quick/results/claims.html").read_text("utf-8")
    page = html.unescape(re.sub("<sub>(.*?)</sub>", r"_\1", page))
    claims = pd.read_csv(built / "quick/results/claims.csv")
    drawn = [path.stem for path in (built / "quick/figures").glob("*.png")]
    for name in drawn:
        part = page.partition(f'<h3 id="{name}">')[2].partition("<h3")[0]
        assert base64.b64encode((built / f"quick/figures/{name}.png").read_bytes()).decode() in part
        assert (built / f"quick/figures/{name}.txt").read_text("utf-8") in part
        assert all(claim in part for claim in claims.claim[claims.figure == name])
    landmarks = ["dimension_effects", "gmm_logits", "error_vs_tau", "high_imbalance_tau"]
    landmarks += ["reliability", "multiclass_gmm", "likelihood", "differences", "origins"]
    places = [page.index(f'id="{name}"') for name in landmarks]
    assert places == sorted(places)
    assert "ifnb_logits</code> was not drawn" in page
    for fact in ("<th>Seed</th><td>0<", f"numpy {np.__version__}", "pbmc68k_reduced"):
        assert fact in page[places[-1] :]
    assert not re.search(r"""src="(?!data:)|<link|<script""", page)
    assert str(built.folder) not in page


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
    assert jobs(output) == ["article", "plot_prox"]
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
    assert claims.figure.nunique() == 31
    assert set(claims.status[claims.figure == "ifnb_logits"]) == {"not tested"}
    untested = ["ifnb_logits", "error_vs_pi", "real_rebalancing"]
    assert claims.figure[claims.status != "holds"].tolist() == untested


def test_the_manifest_lists_what_was_written(built):
    manifest = json.loads((built / "quick/results/manifest.json").read_text())
    entry = manifest["artifacts"]["quick/figures/gmm_logits.pdf"]
    assert entry["sha256"] == sha256(built / "quick/figures/gmm_logits.pdf")
    assert (entry["seed"], entry["software"]["numpy"]) == (0, np.__version__)
    assert len(list((built / "quick/figures").glob(".gmm_logits.pdf*"))) == 1


def test_a_deleted_figure_is_redrawn_alone_and_alike(built):
    before = built.outputs()
    (built / "quick/figures/error_vs_tau.pdf").unlink()
    assert jobs(built.snakemake()) == ["article", "plot_error_vs_tau"]
    assert built.outputs() == before


@pytest.mark.long
@pytest.mark.parametrize("name", ["figures/prox.csv", "results/fits/error_vs_pi/0.parquet"])
def test_verify_names_a_truncated_artifact(built, name):
    path = built / f"quick/{name}"
    path.write_bytes(path.read_bytes()[:2000])
    assert f"{name} no longer matches the manifest" in built.snakemake("verify", fails=True)
    path.unlink()
    built.snakemake(f"quick/{name}", "verify")


def test_a_changed_setting_reruns_just_what_depends_on_it(built):
    changed = jobs(built.snakemake("-n", config=["figures={error_vs_tau: {tau: {last: 5}}}"]))
    assert changed == ["article", "claims", "plot_error_vs_tau", "theory_error_vs_tau"]
    typo = built.snakemake("-n", config=["sed=1"], fails=True)
    assert "Did you mean 'seed'" in typo
    assert "Traceback" not in typo


@pytest.mark.long
def test_the_number_of_shards_changes_no_result(built):
    before = (built / "quick/figures/error_vs_pi.csv").read_bytes()
    output = built.snakemake("quick/figures/error_vs_pi.pdf", config=["shards=3"], cores=1)
    assert jobs(output).count("fit_error_vs_pi") == 3
    assert (built / "quick/figures/error_vs_pi.csv").read_bytes() == before
    built.snakemake()


@pytest.mark.long
def test_restyling_refits_nothing(built):
    with edited(built, "workflow/scripts/common/theme.py", "#D55E00", "#FF0000"):
        assert {job.split("_")[0] for job in jobs(built.snakemake("-n"))} == {"plot", "article"}


@pytest.mark.long
def test_verify_fails_on_faults_planted_in_the_code(built):
    """test_planted.py has one for every figure; these go through Snakemake."""
    figures = [f"quick/figures/{name}.pdf" for name in ("error_vs_pi", "pbmc_logits")]
    no_truncation = 'in {"training": sides["test"], "test": sides["test"]}.items()'
    # Only two figures are refitted, to save time; `verify` judges whatever claims.csv then holds.
    with (
        edited(built, "workflow/scripts/common/simulation.py", '"beta0": beta0', '"beta0": -beta0'),
        edited(built, "workflow/scripts/truncation/fit.py", "in sides.items()", no_truncation),
    ):
        built.snakemake(*figures)
        allowed = "claims", "article", "verify"
        output = built.snakemake("verify", "--allowed-rules", *allowed, fails=True)
    assert "error_vs_pi: ρ, β₀ and κ follow their limits" in output
    assert "pbmc_logits: The minority's training logits are its test logits truncated" in output


@pytest.mark.long
def test_a_local_ifnb_is_drawn_under_its_own_name(built, shared):
    figures = "quick/figures/ifnb_logits.pdf", "quick/figures/real_rebalancing.pdf"
    built.snakemake(*figures, config=[f"ifnb={shared('data/ifnb1k.rda')}"])
    assert "not the full ifnb" in (built / "quick/figures/real_rebalancing.txt").read_text("utf-8")
    caption = (built / "quick/figures/ifnb_logits.txt").read_text("utf-8")
    assert "ifnb1k.rda, not the full ifnb" in caption
    assert "n = 70, d = 2,000, π = 0.2" in caption


@pytest.mark.long
def test_an_unreachable_ifnb_is_tried_again(built, server):
    config = ["offline=False", f"downloads={{ifnb: {{url: '{server.url}/ifnb'}}}}"]
    assert "404" in built.snakemake("-n", config=config).splitlines()[-1]
    server.files["/ifnb"] = [(b"x", 1)]
    assert "rule download" in built.snakemake("-n", config=config)


@pytest.mark.skipif(find_spec("torch") is not None, reason="the embed extra is installed")
def test_without_the_extra_embeddings_stop_at_once(built):
    assert "pip install -e '.[embed]'" in built.snakemake("embeddings", fails=True)


@pytest.mark.long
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
    layers = rng.normal(size=(2000, 5, 40)) + rng.normal(size=(2000, 1, 40))
    np.save(built / "layers.npy", layers + 0.25 * (np.arange(2000) // 1000)[:, None, None])
    assert "fit_probe_layers" not in jobs(built.snakemake("embeddings", "-n", config=config))
    config.append("imdb_layers=layers.npy")
    config.append("too_small={imdb_reliability: [The calibration error is larger]}")
    assert "gpu=1" in built.snakemake("embeddings", "-n", config=[*config, "gpus=1"])
    assert "0 fail" in built.snakemake("embeddings", config=config)
    assert "Each of 5 layers" in (built / "quick/figures/probe_layers.txt").read_text("utf-8")
    assert (
        (built / "quick/figures/cifar_logits.txt")
        .read_text("utf-8")
        .startswith("Images from images.tar.gz, features from images.npy.")
    )
