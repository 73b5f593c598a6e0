"""Installs of the committed project, used from outside the checkout."""

import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from helpers import ROOT, Checkout, cell_table

pytestmark = pytest.mark.slow


def run(*command, cwd):
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_plain_install(tmp_path, route):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, imblogit = tmp_path / "env/bin/pip", tmp_path / "env/bin/imblogit"
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(pip, "wheel", "--no-deps", ROOT, cwd=tmp_path)
        source = next(tmp_path.glob("*.whl"))
        assert all(name.startswith("imblogit") for name in ZipFile(source).namelist())
    run(pip, "install", source, cwd=tmp_path)
    assert not {"snakemake", "torch"} & set(run(pip, "list", cwd=tmp_path).split())
    assert "0.723466" in run(
        imblogit, "theory", "--pi", 0.15, "--mu", 1.75, "--delta", 2.5, cwd=tmp_path
    )
    cell_table().to_csv(tmp_path / "t.csv", index=False)
    assert "Expect" in run(
        imblogit, "diagnose", "t.csv", "--label", "type", "--out", "out", cwd=tmp_path
    )
    assert "60 predictions" in run(
        imblogit, "predict", "out", "t.csv", "--out", "p.csv", cwd=tmp_path
    )


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_the_conda_environment(tmp_path):
    run("git", "clone", ROOT, "clone", cwd=tmp_path)
    clone, prefix = tmp_path / "clone", ["--prefix", tmp_path / "env"]
    run("micromamba", "create", "--yes", "--file", "environment.yml", *prefix, cwd=clone)
    quick = ["--cores", 2, "--configfile", "config/quick.yaml"]
    assert "0 fail" in run("micromamba", "run", *prefix, "snakemake", "verify", *quick, cwd=clone)


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_snakemake_builds_the_jobs_environment(tmp_path):
    checkout = Checkout(tmp_path)
    del checkout.environment["PYTHONPATH"]
    output = checkout.snakemake("quick/figures/error_vs_tau.pdf", "--sdm", "conda")
    assert "Activating conda environment" in output
