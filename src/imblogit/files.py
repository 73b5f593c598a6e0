"""Outputs that appear whole or not at all."""

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


@contextmanager
def whole(path: str | Path) -> Iterator[Path]:
    """A draft with the same suffix, which takes the place of `path` if the block succeeds."""
    path = Path(path)
    with _drafts(path.parent, path) as folder:
        yield folder / path.name
        (folder / path.name).replace(path)


@contextmanager
def whole_folder(path: str | Path) -> Iterator[Path]:
    """A draft folder whose files move into `path` together; other files there are left alone."""
    path = Path(path)
    with _drafts(path if path.is_dir() else path.parent, path) as folder:
        yield folder
        if not path.exists():
            folder.rename(path)
            return
        for draft in folder.iterdir():
            draft.replace(path / draft.name)


def check_writable(folder: Path) -> None:
    """Fail now rather than after the work."""
    with _drafts(next(path for path in (folder, *folder.parents) if path.exists()), folder):
        pass


@contextmanager
def _drafts(parent: Path, target: Path) -> Iterator[Path]:
    prefix = f".{target.name}.draft-"
    folder = parent / f"{prefix}{os.getpid()}"
    try:
        # A killed writer cannot clear up after itself.
        for old in parent.glob(f"{glob.escape(prefix)}[0-9]*"):
            if old == folder or not psutil.pid_exists(int(old.name.removeprefix(prefix))):
                shutil.rmtree(old, ignore_errors=True)
        folder.mkdir(parents=True)
        yield folder
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(f"Cannot write {target}: {os.strerror(error.errno)}.") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def reading(path: str | Path, what: str, remedy: str = "") -> Iterator[None]:
    """Name the file in whatever a parser raises; each has its own exceptions for damaged input."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise ValueError(f"Cannot read {path} as {what}: {cause}. {remedy}".strip()) from error


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    sources = [path for path in inputs if path is not None]
    for output in outputs:
        if output.exists() and any(output.samefile(source) for source in sources):
            raise ValueError(
                f"{output} is an input, and would be overwritten. Choose another --out."
            )
