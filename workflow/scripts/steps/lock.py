"""One run at a time in a folder, by a lock that a killed run cannot leave behind."""

import atexit
from pathlib import Path

from filelock import FileLock, Timeout

from imblogit.core.errors import InputError


def hold(folder: Path) -> None:
    """Lock the folder until this process ends.

    Where the file system has no flock, the lock is a file that names its owner's process.
    """
    lock = FileLock(folder / ".lock", timeout=0.5)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or stop it. If it was killed on "
            f"another machine, delete {lock.lock_file}."
        ) from None
    atexit.register(lock.release)
