"""Other processors, file systems and limits."""

import shutil
import sys

import pytest

from helpers import ROOT, python
from imblogit.core import memory

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.mark.long
def test_the_solver_needs_no_folder_to_write_to(tmp_path):
    """Root can write anywhere, so files stand where Numba would make its folders."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src/imblogit", tmp_path / "imblogit", ignore=ignored)
    for name in ("imblogit/solvers/__pycache__", "home"):
        (tmp_path / name).touch()
    code = "import imblogit; print(imblogit.MaxMarginClassifier().fit([[0], [4]], [0, 1]).margin_)"
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    margin = python(code, PYTHONPATH=str(tmp_path), NUMBA_CACHE_DIR="", **places)
    assert float(margin) == pytest.approx(2)


@pytest.mark.long
@linux
@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_job_past_a_process_limit_is_refused(limit, field):
    code = f"""
import resource, numpy as np, psutil, scipy.sparse
from imblogit import RebalancedClassifier
X = scipy.sparse.random_array((4000, 9000), density=0.002, rng=0)
used = psutil.Process().memory_info()
resource.setrlimit(resource.{limit}, (used.{field} + 5 * 10**8,) * 2)
try:
    RebalancedClassifier().fit(X, np.arange(4000) % 2)
except MemoryError as error:
    print(error)
"""
    assert "GB is free" in python(code)


CGROUPS = {
    "0::/job/step": {
        "job/memory.max": "50000000",
        "job/memory.current": "30000000",
        "job/memory.stat": "anon 20000000\nactive_file 4000000\ninactive_file 6000000",
        "job/step/memory.max": "max",
        "job/step/memory.current": "30000000",
    },
    "4:memory:/hidden/by/the/container": {
        "memory/memory.limit_in_bytes": "50000000",
        "memory/memory.usage_in_bytes": "30000000",
        "memory/memory.stat": "total_active_file 4000000\ntotal_inactive_file 6000000",
    },
}


@pytest.mark.parametrize("membership", CGROUPS, ids=["version 2", "version 1"])
def test_free_memory_is_the_control_group_s(tmp_path, membership):
    files = {f"sys/fs/cgroup/{name}": text for name, text in CGROUPS[membership].items()}
    for name, text in (files | {"proc/self/cgroup": f"3:cpu:/\n{membership}"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert memory.available(tmp_path) == 30_000_000


def test_a_job_too_large_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"This needs about 900,000\.0 GB"):
        memory.require(9e14, "This", "")
