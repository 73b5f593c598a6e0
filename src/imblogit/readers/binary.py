"""AnnData, NumPy and Parquet files."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core import memory
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.files import reading
from imblogit.readers.sheet import Sheet, numbered, positional


def read_h5ad(path: Path, matrix: str | None) -> Sheet:
    """Only the one matrix is loaded: X, raw, or a layer or obsm entry by its name."""
    import h5py
    from anndata.io import read_elem

    with reading(path, "an AnnData file"), h5py.File(path) as file:
        places = {"X": "X", "raw": "raw/X"}
        for group in ("obsm", "layers"):
            for name in file.get(group, ()):
                places |= dict.fromkeys([name, f"{group}/{name}"], f"{group}/{name}")
        places = {name: place for name, place in places.items() if place in file}
        if (place := places.get(matrix or "X")) is None:
            raise InputError(unknown("matrix", matrix or "X", dict.fromkeys(places.values())))
        stored = (
            file[place]["data"] if "indptr" in getattr(file[place], "keys", list)() else file[place]
        )
        memory.require(
            20 * getattr(stored, "size", 0), f"Reading {path}", "Use fewer cells, or an embedding."
        )
        X, obs = read_elem(file[place]), read_elem(file["obs"])
        holds_genes = not place.startswith("obsm")
        if holds_genes:
            features = read_elem(file["raw/var" if place == "raw/X" else "var"]).index
        else:
            features = X.columns if isinstance(X, pd.DataFrame) else positional(X.shape[1])
    X = X.to_numpy() if isinstance(X, pd.DataFrame) else X
    return Sheet(
        path, numbered(obs), obs.index.to_numpy(str), X, [str(f) for f in features], holds_genes
    )


def read_numpy(path: Path, matrix: str | None) -> Sheet:
    """In an .npz, the vectors with an entry for each row are its columns."""
    with reading(path, "NumPy arrays"), path.open("rb") as file:
        loaded = np.load(file, allow_pickle=False)
        arrays = {"X": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        if {"format", "shape", "data"} <= arrays.keys():
            arrays = {"X": sparse.csr_array(sparse.load_npz(path))}
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    if matrix is not None and matrix not in matrices:
        raise InputError(f"{path}: {unknown('matrix', matrix, matrices)}")
    if not matrices:
        raise InputError(f"{path} has no two-dimensional array of rows by features.")
    if matrix is None and len(matrices) > 1 and "X" not in matrices:
        raise InputError(
            f"{path} has several matrices; choose one of {listing(matrices)} with --matrix."
        )
    X = arrays[matrix or ("X" if "X" in matrices else matrices[0])]
    names = arrays.pop("feature_names", np.array(positional(X.shape[1])))
    if names.shape != X.shape[1:]:
        raise InputError(f"{path} has {names.size:,} feature_names for {X.shape[1]:,} features.")
    columns = {name: array for name, array in arrays.items() if array.shape == X.shape[:1]}
    annotations = numbered(pd.DataFrame(columns, index=range(X.shape[0])))
    return Sheet(path, annotations, None, X, names.astype(str).tolist())


def read_parquet(path: Path) -> Sheet:
    with reading(path, "Parquet"):
        frame = pd.read_parquet(path)
    if any(frame.index.names):
        return Sheet(path, numbered(frame.reset_index(allow_duplicates=True)))
    counting = frame.index.equals(pd.RangeIndex(len(frame)))
    return Sheet(path, numbered(frame), None if counting else frame.index.to_numpy(str))
