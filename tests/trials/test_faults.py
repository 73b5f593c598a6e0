"""Kills, interrupts, full disks and read-only folders."""

import os
import shlex
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from helpers import BIN, Checkout, cell_table, mixture

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("undisturbed"))
    checkout.snakemake()
    return checkout


def started(checkout):
    options = {
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
        "start_new_session": True,
    }
    return subprocess.Popen(
        checkout.command(), cwd=checkout.folder, env=checkout.environment, **options
    )


def test_one_core_gives_the_same_bytes_as_two(undisturbed, tmp_path):
    checkout = Checkout(tmp_path)
    checkout.snakemake(cores=1)
    assert checkout.outputs() == undisturbed.outputs()


def test_a_run_killed_twenty_times_ends_with_the_same_bytes(undisturbed, tmp_path):
    """Each restart must still be running, not failed, when it is killed in its turn."""
    checkout = Checkout(tmp_path)
    for delay in np.random.default_rng(0).uniform(0.5, 7, 20):
        run = started(checkout)
        time.sleep(delay)
        assert run.poll() is None
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    checkout.snakemake("all", "verify")
    assert checkout.outputs() == undisturbed.outputs()
    assert not list(tmp_path.rglob(".*.draft-*"))


def test_a_second_run_in_the_same_folder_is_refused_and_ctrl_c_stops_the_first(tmp_path):
    checkout = Checkout(tmp_path)
    run = started(checkout)
    time.sleep(6)
    assert "Another run is writing" in checkout.snakemake(fails=True)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait(timeout=8)


@pytest.mark.parametrize("share_done", [0.05, 0.2, 0.35, 0.5])
def test_ctrl_c_stops_diagnose_promptly(tmp_path, share_done):
    X, y = mixture(np.random.default_rng(0), 6000, 5000)
    np.savez(tmp_path / "t.npz", X=X, y=y)
    command = [BIN / "imblogit", "diagnose", "t.npz", "--label", "y", "--out", "out"]
    start = time.monotonic()
    subprocess.run(command, cwd=tmp_path, check=True)
    duration = time.monotonic() - start
    shutil.rmtree(tmp_path / "out")
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        time.sleep(share_done * duration)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=1)[1]
    assert [path.name for path in tmp_path.iterdir()] == ["t.npz"]


def on_small_disk(folder, mount, options, script, **more):
    """Run a script with a private tmpfs at `mount`, which vanishes with it."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs unshare and mount namespaces")
    (folder / mount).mkdir()
    command = ["unshare", "-rm", "sh", "-c", f"mount -t tmpfs -o {options} none {mount}; {script}"]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **more
    ).stdout


@pytest.mark.parametrize(("options", "cause"), [("size=20k", "No space left"), ("ro", "Read-only")])
def test_diagnose_on_a_bad_disk(tmp_path, options, cause):
    cell_table().to_csv(tmp_path / "t.csv", index=False)
    script = f"{BIN}/imblogit diagnose t.csv --label type --out disk/out; echo left: $(ls -A disk)."
    output = on_small_disk(tmp_path, "disk", options, script)
    assert f"Cannot write disk/out: {cause}" in output
    assert "left: ." in output
    assert "Traceback" not in output


@pytest.mark.parametrize(("options", "cause"), [("size=2m", "No space left"), ("ro", "Read-only")])
def test_the_workflow_on_a_bad_disk_recovers(undisturbed, tmp_path, options, cause):
    checkout, figure = Checkout(tmp_path), "quick/figures/gmm_logits.pdf"
    run = shlex.join(checkout.command(figure))
    script = f"{run}; echo REPAIRED; mount -o remount,rw,size=200m quick; {run} && cp {figure} ."
    output = on_small_disk(tmp_path, "quick", options, script, env=checkout.environment)
    failure = output.partition("REPAIRED")[0]
    assert any("quick/results" in line and cause in line for line in failure.splitlines()), failure
    assert "Traceback" not in failure
    assert (checkout / "gmm_logits.pdf").read_bytes() == (undisturbed / figure).read_bytes()


def test_the_workflow_runs_into_another_folder(undisturbed, tmp_path):
    undisturbed.snakemake("quick/figures/prox.pdf", "--directory", str(tmp_path / "é lsewhere"))
    drawn = tmp_path / "é lsewhere/quick/figures/prox.pdf"
    assert drawn.read_bytes() == (undisturbed / "quick/figures/prox.pdf").read_bytes()
