"""Each artifact's hash, noted beside it as it is written."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from imblogit.core.errors import InputError
from imblogit.core.files import whole


def sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def recorded(path: str | Path) -> Iterator[Path]:
    """`files.whole`, with a receipt."""
    with whole(path) as draft:
        yield draft
    record(path)


def record(path: str | Path) -> None:
    with whole(_receipt(Path(path))) as receipt:
        receipt.write_text(sha256(path))


def recorded_hash(path: str | Path) -> str | None:
    return receipt.read_text() if (receipt := _receipt(Path(path))).exists() else None


def is_intact(path: str | Path) -> bool:
    return Path(path).exists() and recorded_hash(path) == sha256(path)


def intact(path: str | Path) -> Path:
    """The path, if it still holds what its job wrote."""
    if not is_intact(path):
        state = "no longer matches the manifest" if Path(path).exists() else "is missing"
        raise InputError(f"{path} {state}. Delete it if it is there, and run snakemake again.")
    return Path(path)


def recorded_hashes(folder: Path) -> Iterator[tuple[Path, str]]:
    for receipt in sorted(folder.rglob(".*.sha256")):
        if (path := receipt.with_name(receipt.stem[1:])).exists():
            yield path, receipt.read_text()


def _receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")
