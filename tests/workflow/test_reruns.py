"""Nothing is lost and nothing is stale, whatever the files' dates."""

import gzip
import json
import os
import shutil

import pytest

from helpers import Checkout, cell_table, jobs

FIGURE, OTHER = (f"quick/figures/{name}.pdf" for name in ("error_vs_tau", "prox"))
CHAIN = ["fit_error_vs_tau", "plot_error_vs_tau", "theory_error_vs_tau"]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.mark.long
def test_an_artifact_answers_to_its_own_settings_alone(checkout):
    checkout.snakemake(FIGURE, OTHER, config=["seed=7"])
    shutil.rmtree(checkout / ".snakemake")
    assert jobs(checkout.snakemake(FIGURE, OTHER, "-n")) == CHAIN
    assert "Nothing to be done" in checkout.snakemake(FIGURE, config=["seed=7"])
    for path in (checkout / "quick").rglob("*error_vs_tau*"):
        os.utime(path, (2**32, 2**32))
    assert jobs(checkout.snakemake(FIGURE, "-n")) == CHAIN
    with (checkout / "workflow/scripts/logistic/plot.py").open("a") as script:
        script.write("# edited\n")
    assert jobs(checkout.snakemake(OTHER, "-n")) == ["plot_prox"]

    hopeless = ["figures={margin_geometry: {n: 1000, mu: 0.01}, prox: {gamma: [2, 50]}}"]
    targets = OTHER, "quick/figures/margin_geometry.pdf", "--latency-wait", "0"
    assert "figures.margin_geometry" in checkout.snakemake(*targets, config=hopeless, fails=True)
    artifacts = json.loads((checkout / "quick/results/manifest.json").read_text())["artifacts"]
    assert artifacts[FIGURE]["seed"] == 7
    assert artifacts[OTHER]["settings"] == {"gamma": [2, 50]}
    assert not any("margin_geometry" in name for name in artifacts)


@pytest.mark.long
@pytest.mark.parametrize(
    "statement",
    [
        "import imblogit.solvers.extra",
        "from imblogit.solvers import extra",
        "__import__('imblogit.solvers.' + 'extra')",
    ],
)
def test_a_changed_module_reruns_what_imported_it_in_any_way(checkout, statement):
    module, script = checkout / "src/imblogit/solvers/extra.py", "workflow/scripts/logistic/plot.py"
    module.write_text("import warnings; warnings.warn('as it loads')")
    checkout.edit(
        script, "    keys = {}\n", f"    keys = {{}}\n    {statement}; print('drawing')\n"
    )
    assert "drawing" not in checkout.snakemake(OTHER)
    log = (checkout / "quick/logs/plot_prox.log").read_text()
    assert "UserWarning: as it loads" in log
    assert "drawing" in log
    module.write_text("")
    assert jobs(checkout.snakemake(OTHER, "-n")) == ["plot_prox"]


@pytest.mark.long
def test_an_older_file_moved_over_an_input_is_noticed(checkout):
    for name, rows in (("older.csv", 90), ("cells.csv", 60)):
        cell_table(rows).to_csv(checkout / name, index=False)
    os.utime(checkout / "older.csv", (1, 1))
    report, config = (
        "quick/results/diagnose/mine/report.html",
        ["datasets={mine: {data: cells.csv, label: type, groups: donor, recall: 0.8}}"],
    )
    checkout.snakemake(report, config=config)
    summary = json.loads((checkout / "quick/results/diagnose/mine/summary.json").read_text())
    assert summary["classes"]["rare cell"]["error"] <= 0.2
    (checkout / "older.csv").replace(checkout / "cells.csv")
    assert jobs(checkout.snakemake("-n", config=config)).count("diagnose") == 1


@pytest.mark.long
def test_an_archive_is_downloaded_once_and_never_removed(checkout, server):
    body, archive = gzip.compress(b"no cells"), checkout / "resources/ifnb.tar.gz"
    server.files["/ifnb"] = [503, (body, len(body))]
    source = f"downloads={{ifnb: {{url: '{server.url}/ifnb', size: {len(body)}}}}}"
    data = "quick/results/data/ifnb.npz"
    assert "offline=True" in checkout.snakemake(data, config=[source], fails=True)
    checkout.snakemake("resources/ifnb.tar.gz", config=[source], fails=True)
    assert not server.requests

    # The job that reads it fails, since this is not ifnb.
    checkout.snakemake(data, "--until", "download", config=["offline=False", source])
    os.utime(archive, (1, 1))
    server.requests.clear()
    for offline in (True, False):
        config = [f"offline={offline}", source]
        assert "rule download" not in checkout.snakemake(data, "--forceall", "-n", config=config)
    checkout.snakemake(data, "--delete-all-output", config=config)
    assert (archive.read_bytes(), server.requests) == (body, [])
