"""What every script does around its work: a log, and a recipe for its outputs."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from time import perf_counter
from typing import Any

from common import recipes
from imblogit.core.errors import InputError, NotSeparableError


@contextmanager
def logged(job: Any) -> Iterator[None]:
    """Output, warnings and any traceback go to the job's log, and a failure's message on screen."""
    # The collector would walk all that was imported, on the way and again at exit.
    gc.freeze()
    path, start = Path(job.log[0]), perf_counter()
    log = path.open("w", encoding="utf-8", buffering=1)
    try:
        with redirect_stdout(log), redirect_stderr(log):
            yield
            print(f"Finished in {perf_counter() - start:.1f} s.")
    except (Exception, KeyboardInterrupt) as error:
        with suppress(OSError):
            traceback.print_exc(file=log)
        sys.exit(f"Error in {job.rule}: {error}")


@contextmanager
def producing(job: Any) -> Iterator[None]:
    """`logged`, for a job whose outputs count as current only once it has succeeded."""
    with logged(job), recipes.noting(job.output, dict(job.params.items()), job.input):
        yield


@contextmanager
def blaming_settings(figure: str) -> Iterator[None]:
    """The schema checks each value alone, and some fail only together. Say where they are set."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().rstrip(".")
        if isinstance(error, NotSeparableError):
            cause = "A sample is inseparable. Use fewer rows per feature, or more signal"
        raise InputError(f"{cause}. See the settings under figures.{figure}.") from error
