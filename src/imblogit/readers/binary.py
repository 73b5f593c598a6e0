"""NumPy's, safetensors and Parquet files, and arrays and DataFrames in memory."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it gives NumPy the bfloat16 that safetensors asks for)
import narwhals
import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from scipy import sparse

from imblogit.core.arrays import Matrix
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.files import reading
from imblogit.core.options import option
from imblogit.core.tensors import from_tensor
from imblogit.readers.sheet import Layout, Sheet, as_ids, numbered, positional

ARRAY_FILES = (".npy", ".npz", ".safetensors")
PICKLED = (
    "it holds Python objects, which are unsafe to load. Save text with .astype(str), and numbers "
    "with .astype(float)"
)


def from_arrays(path: Path, arrays: dict[str, Matrix], layout: Layout) -> Sheet:
    """The vectors with an entry for each row are its columns. X may have layers."""
    matrix = layout.matrix or (layout.usual_matrix if layout.usual_matrix in arrays else None)
    matrices = [name for name, array in arrays.items() if array.ndim >= 2]
    if matrix is not None and matrix not in matrices:
        raise InputError(f"{path}: {unknown('matrix', matrix, matrices)}")
    if not matrices:
        raise InputError(f"{path} has no two-dimensional array of rows by features.")
    if matrix is None and len(matrices) > 1 and "X" not in matrices:
        raise InputError(
            f"{path} has several matrices; choose one or more of {listing(matrices)} "
            f"with {option('matrix')}."
        )
    X = arrays[matrix or ("X" if "X" in matrices else matrices[0])]
    width = X.shape[-1]
    names = arrays.get("feature_names", np.array(positional(width)))
    if names.shape != (width,):
        # They may be another matrix's.
        if names.shape not in (arrays[name].shape[-1:] for name in matrices):
            raise InputError(f"{path} has {names.size:,} feature_names for {width:,} features.")
        names = np.array(positional(width))
    columns = {
        name: from_tensor(array)
        for name, array in arrays.items()
        if array.shape == X.shape[:1] and name != "feature_names"
    }
    annotations = numbered(pd.DataFrame(columns, index=range(X.shape[0])))
    return Sheet(path, annotations, None, X, names.astype(str).tolist())


def load_arrays(path: Path, needed: Collection[str]) -> dict[str, Matrix]:
    """An .npy's array is called X. Object arrays are skipped, unless they are needed."""
    if path.suffix.lower() == ".safetensors":
        with reading(path, "tensors"):
            return load_file(path)
    arrays = _numpy_arrays(path, [*needed, "X", "feature_names"])
    if {"format", "shape", "data"} <= arrays.keys():
        with reading(path, "a sparse matrix"):
            return {"X": sparse.csr_array(sparse.load_npz(path))}
    return arrays


def _numpy_arrays(path: Path, needed: Collection[str]) -> dict[str, Matrix]:
    with reading(path, "NumPy arrays"), path.open("rb") as file:
        try:
            # An .npy stays in its file, so that only the layer in use takes memory.
            is_mapped = path.suffix.lower() == ".npy"
            loaded = np.load(
                path if is_mapped else file, "r" if is_mapped else None, allow_pickle=False
            )
        except ValueError as error:
            is_pickled = "Object arrays" in str(error) or "Python objects" in str(error)
            raise InputError(PICKLED if is_pickled else "it is damaged") from error
        if isinstance(loaded, np.ndarray):
            return {"X": np.asarray(loaded)}
        arrays = {}
        for name in loaded:
            with suppress(ValueError):
                arrays[name] = loaded[name]
            if name not in arrays and name in needed:
                raise InputError(f"in {name!r} {PICKLED}")
        return arrays


def from_matrix(X: Matrix) -> Sheet:
    X = X if sparse.issparse(X) else np.asarray(from_tensor(X))
    if X.ndim != 2:
        raise InputError("The data must be an AnnData, a DataFrame, a matrix or a file's path.")
    rows = numbered(pd.DataFrame(index=range(X.shape[0])))
    return Sheet("the matrix", rows, None, X, positional(X.shape[1]))


def read_parquet(path: Path) -> Sheet:
    with reading(path, "Parquet"):
        frame = pd.read_parquet(path)
    return from_frame(frame, path)


def as_pandas(data: Any) -> Any:
    """A table or a column of Polars, Arrow and the like; anything else as it is."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    frame = narwhals.from_native(data, pass_through=True, allow_series=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    return frame.to_pandas() if isinstance(frame, narwhals.DataFrame | narwhals.Series) else data


def from_frame(frame: pd.DataFrame, path: Path | str = "the DataFrame") -> Sheet:
    """A named index is a column, and a column of equally long lists is as many columns."""
    counting = frame.index.equals(pd.RangeIndex(len(frame)))
    if any(frame.index.names):
        sheet = Sheet(path, numbered(frame.reset_index(allow_duplicates=True)))
    else:
        sheet = Sheet(path, numbered(frame), None if counting else as_ids(frame.index))
    table = sheet.annotations
    for name, column in table.loc[:, (table.dtypes == "object").to_numpy()].items():
        lengths = column.map(lambda cell: len(cell) if isinstance(cell, list | np.ndarray) else 0)
        if not lengths.any() or np.asarray(column[lengths.idxmax()]).dtype.kind not in "biuf":
            table = table.assign(**{name: column.astype(str)}) if lengths.any() else table
            continue
        usual = lengths.mode()[0]
        odd = np.flatnonzero(lengths != usual)
        if odd.size:
            size = lengths.iloc[odd[0]]
            raise InputError(
                f"{sheet.place(odd[0], name)} has {size} numbers, and most have {usual}."
            )
        spread = pd.DataFrame(np.stack(column.tolist()), table.index).add_prefix(f"{name}_")
        table = pd.concat([table.drop(columns=name), spread], axis=1)
    return replace(sheet, annotations=table)
