import errno
import subprocess
import sys

import pytest

HOLDER = f"""
import fcntl, pathlib, sys
def flock(*_):
    raise OSError({errno.ENOSYS}, "Function not implemented")
if sys.argv[2] == "without":
    fcntl.flock = flock
from steps.lock import hold
hold(pathlib.Path(sys.argv[1]))
print("held", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("flock", ["with", "without"])
def test_the_lock_excludes_a_second_run_and_dies_with_the_first(tmp_path, flock):
    command = [sys.executable, "-c", HOLDER, tmp_path / "results", flock]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline() == b"held\n"
        second = subprocess.run(command, input=b"", capture_output=True)
        assert b"Another run is writing" in second.stderr
        first.kill()
    assert subprocess.run(command, input=b"", capture_output=True).stdout == b"held\n"
