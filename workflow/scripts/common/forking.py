"""Fork each script from one interpreter that has imported the libraries, which saves it a second.

Every job still has a process of its own, and imports our modules itself.
"""

import os
import runpy
import sys
from contextlib import suppress
from multiprocessing import forkserver, get_context
from multiprocessing.connection import wait
from subprocess import CalledProcessError
from threading import Lock
from typing import Any

from snakemake.script import PythonScript

# Starting that interpreter costs about as much as this many jobs save.
_FEWEST_JOBS = 6
# Starting a process also collects the others' exit codes, and each can be read only once.
_EXIT_CODES = Lock()
_execute_afresh = PythonScript.execute_script


def fork_scripts(workflow: Any) -> None:
    """On Linux only: the system libraries of macOS do not survive a fork."""
    if sys.platform == "linux" and len(list(workflow.dag.needrun_jobs())) >= _FEWEST_JOBS:
        # As Snakemake does for a job of one thread. It sets them anew for any other.
        os.environ.update({f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")})
        forkserver.set_forkserver_preload(["common.libraries"])
        # The server needs a socket under TMPDIR, whose path may be too long for one.
        with suppress(OSError):
            forkserver.ensure_running()
            PythonScript.execute_script = _execute


def _execute(script: Any, path: str, edit: bool = False) -> None:
    if script.threads > 1 or script.conda_env or script.container_img or script.env_modules:
        return _execute_afresh(script, path, edit)
    process = get_context("forkserver").Process(
        target=runpy.run_path, args=(path, None, "__main__")
    )
    with _EXIT_CODES:
        process.start()
    wait([process.sentinel])
    with _EXIT_CODES:
        process.join()
    if process.exitcode:
        raise CalledProcessError(process.exitcode, f"{sys.executable} {path}")
    return None
