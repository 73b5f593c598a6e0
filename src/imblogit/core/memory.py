"""Refuse a job that cannot fit in memory, before it starts."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# For control groups of version 2 and 1: the mount, the limit, the usage, and the statistics that
# count cached files, which the kernel gives back on demand.
_CGROUPS = {
    "": ("", "memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": (
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}
# Less than Python and its libraries take by themselves, and so not worth a look at the limits.
_ALWAYS_FREE = 1e8


def require(size: float, job: str, remedy: str) -> None:
    """Raise a MemoryError if `job` needs more bytes than are free."""
    if size <= _ALWAYS_FREE:
        return
    free = available()
    if size > free:
        raise MemoryError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            + remedy
        )


def available(root: Path = Path("/")) -> int:
    """The bytes that this process may still take, under the machine's limit and its own."""
    limits = [psutil.virtual_memory().available, *_under_cgroups(root), *_under_rlimits()]
    return max(min(limits), 0)


def _under_cgroups(root: Path) -> Iterator[int]:
    """Containers and cluster jobs are limited so, at any level above the process."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        for controller in _CGROUPS.keys() & controllers.split(","):
            mount, limit, usage, cached = _CGROUPS[controller]
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                folder = root / "sys/fs/cgroup" / mount / level
                # A level may be hidden, or have the limit "max".
                with suppress(OSError, ValueError):
                    most, used = (int((folder / file).read_text()) for file in (limit, usage))
                    stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield most - used + sum(int(stats.get(key, 0)) for key in cached)


def _under_rlimits() -> Iterator[int]:
    """Those of ulimit and prlimit, which only Linux enforces."""
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken
