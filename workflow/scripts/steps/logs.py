"""What every script does around its work: a log, and provenance for its outputs."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from time import perf_counter
from typing import Any

from imblogit.core.errors import InputError, NotSeparableError
from imblogit.core.options import called_from
from steps import provenance

# The `snakemake` object that a script is given.
Job = Any


@contextmanager
def logged(job: Job) -> Iterator[None]:
    """Send output and warnings to the job's log.

    A failure that the user can mend ends with its message. Any other is a bug, and keeps its
    traceback.
    """
    # The collector would walk all that was imported, on the way and again at exit.
    gc.freeze()
    start = perf_counter()
    log = Path(job.log[0]).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    try:
        with redirect_stdout(log), redirect_stderr(log), called_from("config"):
            yield
            print(f"Finished in {perf_counter() - start:.1f} s.")
    except (Exception, KeyboardInterrupt) as error:
        # On a full disk, the log fails too.
        with suppress(OSError):
            traceback.print_exc(file=log)
        if isinstance(error, InputError | OSError | MemoryError | KeyboardInterrupt):
            sys.exit(f"Error in {job.rule}: {error}")
        raise


@contextmanager
def producing(job: Job) -> Iterator[None]:
    """`logged`, for a job whose outputs count as current only once it has succeeded."""
    with logged(job), provenance.recording(job.output, dict(job.params.items()), inputs(job)):
        yield


def inputs(job: Job) -> list[str]:
    """The files that the job reads: all its inputs but the list of changes."""
    return [path for path in job.input if path != job.input.changes]


@contextmanager
def blaming_settings(figure: str) -> Iterator[None]:
    """The schema checks each value alone, and some fail only together. Say where they are set."""
    try:
        yield
    except (InputError, MemoryError) as error:
        cause = str(error).strip().rstrip(".")
        if isinstance(error, NotSeparableError):
            cause = "A sample is inseparable. Use fewer rows per feature, or more signal"
        raise InputError(f"{cause}. See the settings under figures.{figure}.") from error
