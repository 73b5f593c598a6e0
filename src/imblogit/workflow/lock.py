"""One run at a time in a folder, by a lock that a killed run cannot leave behind."""

import fcntl
import os
from pathlib import Path


def hold(folder: Path) -> None:
    """Lock the folder until this process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(
            os.open(folder / ".lock", os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB
        )
    except BlockingIOError:
        raise ValueError(f"Another run is writing to {folder}. Wait for it, or stop it.") from None
