"""NumPy's and Parquet files, and arrays and DataFrames in memory."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals
import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.arrays import Matrix
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.files import reading
from imblogit.core.options import option
from imblogit.readers.sheet import Layout, Sheet, as_ids, numbered, positional

PICKLED = (
    "it holds Python objects, which are unsafe to load. Save text with .astype(str), and numbers "
    "with .astype(float)"
)


def read_numpy(path: Path, layout: Layout, wanted: Collection[str]) -> Sheet:
    """In an .npz, the vectors with an entry for each row are its columns."""
    arrays = load_arrays(path, [*wanted, "X", "feature_names", layout.matrix or ""])
    if {"format", "shape", "data"} <= arrays.keys():
        with reading(path, "a sparse matrix"):
            arrays = {"X": sparse.csr_array(sparse.load_npz(path))}
    matrix = layout.matrix or (layout.usual_matrix if layout.usual_matrix in arrays else None)
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    if matrix is not None and matrix not in matrices:
        raise InputError(f"{path}: {unknown('matrix', matrix, matrices)}")
    if not matrices:
        raise InputError(f"{path} has no two-dimensional array of rows by features.")
    if matrix is None and len(matrices) > 1 and "X" not in matrices:
        raise InputError(
            f"{path} has several matrices; choose one of {listing(matrices)} "
            f"with {option('matrix')}."
        )
    X = arrays[matrix or ("X" if "X" in matrices else matrices[0])]
    names = arrays.pop("feature_names", np.array(positional(X.shape[1])))
    if names.shape != X.shape[1:]:
        raise InputError(f"{path} has {names.size:,} feature_names for {X.shape[1]:,} features.")
    columns = {name: array for name, array in arrays.items() if array.shape == X.shape[:1]}
    annotations = numbered(pd.DataFrame(columns, index=range(X.shape[0])))
    return Sheet(path, annotations, None, X, names.astype(str).tolist())


def load_arrays(path: Path, needed: Collection[str]) -> dict[str, Matrix]:
    """An .npy's array is called X. Object arrays are skipped, unless they are needed."""
    with reading(path, "NumPy arrays"), path.open("rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
        except ValueError as error:
            raise InputError(PICKLED if "Object" in str(error) else "it is damaged") from error
        if isinstance(loaded, np.ndarray):
            return {"X": loaded}
        arrays = {}
        for name in loaded:
            with suppress(ValueError):
                arrays[name] = loaded[name]
            if name not in arrays and name in needed:
                raise InputError(f"in {name!r} {PICKLED}")
        return arrays


def from_matrix(X: Matrix) -> Sheet:
    X = X if sparse.issparse(X) else np.asarray(X)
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
