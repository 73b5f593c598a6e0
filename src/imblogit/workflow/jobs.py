"""What every script does around its step."""

import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any


@contextmanager
def logged(job: Any) -> Iterator[None]:
    """Send a failure's traceback to the job's log, and only its message to the screen."""
    log, start = Path(job.log[0]), time.perf_counter()
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        with suppress(OSError):
            log.write_text(traceback.format_exc(), encoding="utf-8")
        sys.exit(f"Error in {log.parent.name} {log.stem}: {error}")
    log.write_text(f"Finished in {time.perf_counter() - start:.1f} s.\n")


def function(name: str) -> Callable[..., Any]:
    """The function with this dotted name inside the package."""
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(f"imblogit.{module}"), attribute)
