"""Refuse a job that cannot fit in memory, before it starts."""

import psutil


def require(size: float, job: str, remedy: str) -> None:
    """Raise a MemoryError if `job` needs more bytes than are free."""
    if size > 1e8 and size > (free := psutil.virtual_memory().available):
        raise MemoryError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            + remedy
        )
