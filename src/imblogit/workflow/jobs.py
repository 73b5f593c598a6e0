"""What every script does around its step."""

import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from imblogit.errors import DamagedError, NotSeparableError
from imblogit.workflow import recipes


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


@contextmanager
def producing(job: Any) -> Iterator[None]:
    """`logged`, for a job whose outputs count as current only once it has succeeded."""
    with logged(job):
        checkout = Path(job.input.script).parents[2]
        made_from = recipes.recipe(dict(job.params.items()), job.input, checkout)
        recipes.forget(job.output)
        with blaming_settings(job.wildcards.get("figure")):
            yield
        recipes.remember(job.output, made_from, checkout)


@contextmanager
def blaming_settings(figure: str | None) -> Iterator[None]:
    """The schema checks each value alone, and some fail only together. Say where they are set."""
    try:
        yield
    except Exception as error:
        if figure is None or isinstance(error, DamagedError | OSError):
            raise
        cause = str(error).strip().rstrip(".")
        if isinstance(error, NotSeparableError):
            cause = (
                "A sample is inseparable, and so has no margin. Use fewer rows per feature, or "
                "more signal"
            )
        raise ValueError(f"{cause}. See the settings under figures.{figure}.") from error


def function(name: str) -> Callable[..., Any]:
    """The function with this dotted name inside the package."""
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(f"imblogit.{module}"), attribute)
