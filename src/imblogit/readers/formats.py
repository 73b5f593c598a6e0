"""Choose a reader by the file's name."""

from collections.abc import Collection
from pathlib import Path

from imblogit.core import memory
from imblogit.core.errors import InputError
from imblogit.readers.binary import read_h5ad, read_numpy, read_parquet
from imblogit.readers.delimited import read_delimited, read_text, separator_of
from imblogit.readers.sheet import Sheet

PARQUET = (".parquet", ".pq")
_UNREAD = (
    ".xlsx",
    ".xls",
    ".ods",
    ".rds",
    ".rda",
    ".rdata",
    ".loom",
    ".h5",
    ".pkl",
    ".pickle",
    ".pt",
    ".mtx",
)


def read_sheet(
    path: Path, matrix: str | None, text_columns: Collection[str], features: Collection[str] = ()
) -> Sheet:
    suffix = path.suffix.lower()
    if suffix == ".h5ad":
        return read_h5ad(path, matrix)
    if suffix in (".npy", ".npz"):
        return read_numpy(path, matrix)
    if suffix in _UNREAD:
        raise InputError(
            f"{path}: {suffix} files are not read. Save it as .h5ad, CSV, Parquet or .npz."
        )
    if matrix is not None:
        raise InputError(f"--matrix applies to .h5ad and .npz files, and {path} is a table.")
    if suffix in PARQUET:
        return read_parquet(path)
    memory.require(12 * path.stat().st_size, f"Reading {path}", "Save it as .h5ad or .npz.")
    text = read_text(path)
    return read_delimited(
        path, text, separator_of(text) or ",", [*text_columns, *features], text_columns
    )
