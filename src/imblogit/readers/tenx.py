"""10x Genomics' files, and those of programs that copy their layout. Scanpy reads them."""

import gzip
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from imblogit.core.errors import InputError, listing


def read_10x(path: Path) -> Any:
    """With features of every type, such as antibodies."""
    return _folder(path) if path.is_dir() else _file(path)


def _file(path: Path) -> Any:
    """Before version 3, Cell Ranger wrote each genome as a matrix of its own."""
    import anndata
    import h5py
    import scanpy

    with h5py.File(path) as root:
        genomes = [None] if "matrix" in root else list(root)
    parts = [scanpy.read_10x_h5(path, genome=genome, gex_only=False) for genome in genomes]
    return parts[0] if len(parts) == 1 else anndata.concat(parts, axis="var", join="outer")


def _folder(path: Path) -> Any:
    import scanpy

    prefixes = sorted({file.name.partition("matrix.mtx")[0] for file in path.glob("*matrix.mtx*")})
    if len(prefixes) != 1:
        several = f"several samples, {listing(prefixes)}; give each a folder of its own"
        raise InputError(f"it holds {several if prefixes else 'no matrix.mtx'}")
    (prefix,) = prefixes
    names = [file.name.removeprefix(prefix) for file in path.glob("*") if file.is_file()]
    # Scanpy takes version 2's files only unpacked, and later ones only packed. STARsolo and GEO
    # have them the other way.
    is_legacy = any(name.startswith("genes.tsv") for name in names)
    wanted = ["matrix.mtx", "genes.tsv" if is_legacy else "features.tsv", "barcodes.tsv"]
    with TemporaryDirectory() as folder:
        for name in wanted:
            given = path / f"{prefix}{name if name in names else f'{name}.gz'}"
            _place(given, Path(folder, name if is_legacy else f"{name}.gz"))
        return scanpy.read_10x_mtx(folder, gex_only=False)


def _place(source: Path, target: Path) -> None:
    if (source.suffix == ".gz") == (target.suffix == ".gz"):
        target.symlink_to(source.resolve(strict=True))
    elif source.suffix == ".gz":
        with gzip.open(source) as packed, target.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    else:
        with source.open("rb") as plain, gzip.open(target, "wb", compresslevel=1) as packed:
            shutil.copyfileobj(plain, packed)
