"""Outputs that appear whole or not at all."""

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from imblogit.core.errors import InputError
from imblogit.core.options import option


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """A draft of a file or folder, which takes the place of `path` if the block succeeds.

    A draft folder's files move into an existing one, whose other files are left alone.
    """
    path = Path(path)
    with _drafts(path if path.is_dir() else path.parent, path) as folder:
        draft = folder / f"draft{path.suffix}"
        yield draft
        for file in draft.iterdir() if draft.is_dir() and path.is_dir() else [draft]:
            file.replace(path / file.relative_to(draft))


def check_writable(folder: Path) -> None:
    """Fail now rather than after the work."""
    with _drafts(next(path for path in (folder, *folder.parents) if path.exists()), folder):
        pass


@contextmanager
def _drafts(parent: Path, target: Path) -> Iterator[Path]:
    prefix = f".{target.name}.draft-"
    try:
        # A killed writer cannot clear up after itself.
        for old in parent.glob(f"{glob.escape(prefix)}[0-9]*"):
            if not psutil.pid_exists(int(old.name.removeprefix(prefix).split("-")[0])):
                shutil.rmtree(old, ignore_errors=True)
        parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f"{prefix}{os.getpid()}-", dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        if error.errno is None:
            raise
        raise InputError(f"Cannot write {target}: {os.strerror(error.errno)}.") from error


@contextmanager
def reading(path: str | Path, what: str, remedy: str = "") -> Iterator[None]:
    """Name the file in whatever a parser raises; each has its own exceptions for damaged input."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise InputError(f"Cannot read {path} as {what}: {cause}. {remedy}".strip()) from error


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    sources = [path for path in inputs if path is not None]
    for given in outputs:
        # A folder on the way may not exist yet, as in new/../data.csv.
        output = given.resolve()
        if output.exists() and any(output.samefile(s) for s in sources if s.exists()):
            raise InputError(
                f"{given} is an input, and would be overwritten. Choose another {option('out')}."
            )
