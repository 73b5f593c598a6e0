"""A matrix that is read a block of rows at a time, wherever it is kept."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from operator import call
from typing import Any, Self

import numpy as np
from scipy import sparse
from tqdm import tqdm

from imblogit.core import executors, memory
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import BLOCK_ENTRIES, block_rows

# A cluster's task has this many blocks. Sums are grouped alike without one, so they round alike.
_BLOCKS_IN_A_PART = 16
# Of a Dask array it holds this many at once, which is 64 MB, or else one chunk.
_BLOCKS_AT_ONCE = 4
_LAZY_LIBRARIES = "dask", "h5py", "zarr", "anndata", "imblogit"


def is_lazy(X: Any) -> bool:
    """A matrix of Dask's, or one that stays in a file."""
    eager = isinstance(X, np.ndarray) or sparse.issparse(X) or hasattr(X, "columns")
    return not eager and type(X).__module__.startswith(_LAZY_LIBRARIES) and hasattr(X, "dtype")


@dataclass(frozen=True)
class Rows:
    """The `source`'s rows at the sorted positions `kept`, after the `steps`.

    The source is read between successive `edges`. A block is in double precision, and is dense or
    canonical CSR. It may be the source's own memory, so no step writes over it.
    """

    source: Any
    edges: Array
    kept: Array
    steps: tuple[Callable[[Matrix], Matrix], ...]
    width: int
    entries_per_row: float

    dtype = np.dtype(float)

    @classmethod
    def of(cls, X: Any) -> Self:
        if isinstance(X, cls):
            return X
        in_chunks = hasattr(X, "compute_chunk_sizes")
        if in_chunks:
            X = X.copy().compute_chunk_sizes() if np.isnan(X.shape).any() else X
        elif getattr(X, "format", "csr") != "csr":
            X = sparse.csr_array(X if sparse.issparse(X) else X[:, :])
        n, d = X.shape
        if hasattr(X, "nnz"):
            entries = max(X.nnz / n, 1)
        elif is_lazy(X):
            # The first rows stand for the rest. That decides only the size of a block.
            first_rows = _standard(X[:200])
            entries = max(first_rows.size / first_rows.shape[0], 1)
        else:
            entries = d
        size = block_rows(entries)
        starts = np.cumsum([0, *X.chunks[0][:-1]]) if in_chunks else np.arange(0, n, size)
        # A chunk is never read for the sake of only a part of it.
        starts = starts[np.unique(starts // size, return_index=True)[1]]
        return cls(X, np.append(starts, n), np.arange(n), (), d, entries)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.kept), self.width

    @property
    def entries(self) -> float:
        """At most about this many values are stored."""
        return len(self.kept) * min(self.entries_per_row, self.width)

    def then(self, step: Callable[[Matrix], Matrix], width: int | None = None) -> Self:
        return replace(self, steps=(*self.steps, step), width=width or self.width)

    def __getitem__(self, index: Any) -> Self:
        """As for an array: [a mask or sorted positions], or [:, columns]. Nothing is read."""
        if isinstance(index, tuple):
            return self.then(partial(_columns, index[1]), len(index[1]))
        return replace(self, kept=self.kept[index])

    def load(self) -> Matrix:
        if not (self.steps or is_lazy(self.source)) and len(self.kept) == self.source.shape[0]:
            return _standard(self.source)
        memory.require(24 * self.entries, f"Loading {len(self.kept):,} rows", "Use fewer rows.")
        return stacked(list(self.map("Reading", _itself)))

    def map(self, doing: str, function: Callable[..., Any], *by_row: Array) -> Iterator[Any]:
        """function(block, the same rows of each of `by_row`), for each block in order."""
        return chain.from_iterable(self.parts(doing, function, list, *by_row))

    def each_row(self, doing: str, function: Callable[..., Any], *by_row: Array) -> list[Array]:
        """`map`, for a function that gives several arrays with an entry for each row."""
        gathered: list[Array] = []
        start = 0
        for arrays in self.map(doing, function, *by_row):
            if not gathered:
                gathered = [np.empty((len(self.kept), *a.shape[1:]), a.dtype) for a in arrays]
            for entire, array in zip(gathered, arrays, strict=True):
                entire[start : start + len(array)] = array
            start += len(arrays[0])
        return gathered

    def products(self, doing: str, slopes: Array) -> Array:
        """With each row of `slopes`."""
        return self.each_row(doing, partial(_times, slopes))[0]

    def parts(
        self, doing: str, function: Callable[..., Any], combine: Callable[..., Any], *by_row: Array
    ) -> Iterator[Any]:
        """`map`, with the results of each run of blocks given to `combine` where they arise."""
        starts = np.searchsorted(self.kept, self.edges)
        pieces = []
        for (a, b), (i, j) in zip(pairwise(self.edges), pairwise(starts), strict=True):
            if j > i:
                pieces.append((slice(a, b), self.kept[i:j] - a, [each[i:j] for each in by_row]))
        size = self._pieces_in_a_part()
        runs = [pieces[i : i + size] for i in range(0, len(pieces), size)]
        work = partial(_work, self.steps, function)
        look: Any = {"unit": " rows", "unit_scale": True, "leave": False, "disable": None}
        with tqdm(desc=doing, total=len(self.kept), delay=1, **look) as progress:

            def counted(results: Iterable[Any], groups: list[list]) -> Iterator[Any]:
                for result, group in zip(results, groups, strict=True):
                    progress.update(sum(len(rows) for _, rows, _ in group))
                    yield result

            if len(pieces) > 1 and (client := executors.active_client()):
                task = partial(_work_through, work, combine)
                calls = ((partial(task, run), *(self._cut(p[0]) for p in run)) for run in runs)
                yield from counted(executors.on_cluster(client, call, calls), runs)
                return
            for run in runs:
                results = executors.on_threads(lambda p: work(self._cut(p[0]), *p[1:]), run)
                yield combine(chain.from_iterable(counted(results, [[piece] for piece in run])))

    def _pieces_in_a_part(self) -> int:
        """A task reads a file's pieces one by one, but is given a Dask array's all at once."""
        if not hasattr(self.source, "compute"):
            return _BLOCKS_IN_A_PART
        largest = np.diff(self.edges).max() * self.entries_per_row
        return int(np.clip(_BLOCKS_AT_ONCE * BLOCK_ENTRIES / largest, 1, _BLOCKS_IN_A_PART))

    def _cut(self, span: slice) -> Any:
        """A file's rows are read where they are needed, and so are a Dask array's."""
        in_a_file = is_lazy(self.source) and not hasattr(self.source, "compute")
        return partial(self.source.__getitem__, span) if in_a_file else self.source[span]


def stacked(blocks: list[Matrix]) -> Matrix:
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def _work(steps: tuple, function: Callable, cut: Any, rows: Array, by_row: list[Array]) -> list:
    X = cut() if callable(cut) else cut
    X = X.compute() if hasattr(X, "compute") else X
    results = []
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    # Only a Dask array's chunk can be larger than a block.
    count = max(len(rows) // (2 * block_rows(X.size / X.shape[0])), 1)
    for part in np.array_split(np.arange(len(rows)), count):
        block = _standard(X if len(part) == X.shape[0] else X[rows[part]])
        for step in steps:
            block = step(block)
        results.append(function(block, *(each[part] for each in by_row)))
    return results


def _work_through(work: Callable, combine: Callable, run: list, *cuts: Any) -> Any:
    results = (work(cut, *piece[1:]) for cut, piece in zip(cuts, run, strict=True))
    return combine(chain.from_iterable(results))


def _standard(X: Any) -> Matrix:
    X = X.compute() if hasattr(X, "compute") else X
    if not sparse.issparse(X):
        return np.asarray(X, float)
    X = sparse.csr_array(X)
    X = sparse.csr_array((X.data.astype(float, copy=False), X.indices, X.indptr), X.shape)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _times(slopes: Array, X: Matrix) -> list[Array]:
    return [X @ slopes.T]


def _columns(columns: Array, X: Matrix) -> Matrix:
    return X[:, columns]


def _itself(X: Matrix) -> Matrix:
    return X
