"""A matrix in an .h5ad or a .zarr that is read only in slices, by whichever process needs them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from imblogit.core import memory
from imblogit.core.arrays import Matrix
from imblogit.core.files import reading


class Stored:
    """It holds no open file, so it can be sent to a Dask worker that sees the same path."""

    def __init__(self, path: Path, place: str) -> None:
        self.path = path.resolve()
        self.place = place
        with self._opened() as matrix:
            self.shape = tuple(matrix.shape)
            self.dtype = matrix.dtype
            self.format = getattr(matrix, "format", "csr")
            self.nnz = (matrix.group["data"] if hasattr(matrix, "group") else matrix).size
        if self.format == "csc":
            remedy = "Save it as CSR, which can be read a block of cells at a time."
            memory.require(28 * self.nnz, f"Reading {path}, which is stored by gene,", remedy)

    def __getitem__(self, index: Any) -> Matrix:
        with self._opened() as matrix:
            return matrix[index]

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from anndata.io import sparse_dataset

        with opened(self.path) as root:
            node = root[self.place]
            yield sparse_dataset(node, should_cache_indptr=False) if hasattr(node, "keys") else node


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    import h5py

    with reading(path, "an AnnData file"):
        if path.is_dir():
            import zarr

            yield zarr.open_group(path, mode="r")
        else:
            with h5py.File(path) as root:
                yield root
