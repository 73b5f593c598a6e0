import os
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import Checkout

pytestmark = pytest.mark.slow


@pytest.mark.skipif(
    not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs Slurm, and root"
)
def test_slurm_gives_the_same_bytes_as_a_local_run(tmp_path):
    local, cluster = Checkout(tmp_path / "local"), Checkout(tmp_path / "cluster")
    cluster.edit("profiles/slurm/config.yaml", "# slurm_account: my_account", "slurm_account: lab")
    cluster.edit(
        "profiles/slurm/config.yaml", "# slurm_partition: my_partition", "slurm_partition: trial"
    )
    # This Slurm keeps no accounts, so ask squeue; and ask often, since the jobs are short.
    polling = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "3"]
    command = cluster.command(
        "all", "verify", "--profile", "profiles/slurm", *polling, config=["shards=3"]
    )
    script = Path(__file__).with_name("slurm.sh")
    run = subprocess.run(
        [script, *command],
        cwd=cluster.folder,
        env=cluster.environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-3000:]
    submitted = run.stderr.count("has been submitted with SLURM jobid")
    assert submitted > 80
    assert run.stdout.count("Slurm ran a job for lab on trial") == submitted
    local.snakemake()
    assert cluster.outputs() == local.outputs()
