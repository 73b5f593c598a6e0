"""AnnData: in memory, backed or lazy, or in an .h5ad, a .zarr or 10x Genomics' files."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.errors import InputError, unknown
from imblogit.core.files import reading
from imblogit.core.options import option
from imblogit.core.rows import Rows, is_lazy
from imblogit.readers.sheet import Layout, Sheet, as_ids, numbered, positional
from imblogit.readers.stored import Stored, opened

_MATRICES = "array", "csr_matrix", "csc_matrix"


def from_anndata(cells: Any, layout: Layout, path: Path | str = "the AnnData") -> Sheet:
    """Nothing in `cells` is changed."""
    held = {"X": cells.X, "raw/X": cells.raw}
    places = [place for place, matrix in held.items() if matrix is not None]
    places += [f"{group}/{name}" for group in ("obsm", "layers") for name in getattr(cells, group)]

    def element(place: str) -> Any:
        first, _, second = place.partition("/")
        value = getattr(cells, first)
        if second:
            value = getattr(value, second) if first == "raw" else value[second]
        if is_lazy(value):
            is_backed = place in ("X", "raw/X") and cells.isbacked
            return Stored(Path(cells.filename), place) if is_backed else value
        # A lazy AnnData's tables are xarray's.
        return value.to_memory() if hasattr(value, "to_memory") else value

    return _sheet(path, places, element, layout)


def read_stored(path: Path, layout: Layout) -> Sheet:
    """Of an .h5ad or a .zarr, only the tables are loaded."""
    from anndata.io import read_elem

    with opened(path) as root:
        current = "encoding-type" in root.attrs
        places = [place for place in ("X", "raw/X") if _holds(root, place)]
        if current:
            places += [f"{g}/{name}" for g in ("obsm", "layers") if g in root for name in root[g]]
    if not current:
        return from_anndata(read_cells(path), layout, path)

    def element(place: str) -> Any:
        with opened(path) as root:
            if root[place].attrs.get("encoding-type") not in _MATRICES:
                return read_elem(root[place])
        return Stored(path, place)

    return _sheet(path, places, element, layout)


def read_cells(path: Path) -> Any:
    """The whole AnnData, by the library that wrote it."""
    import anndata

    with reading(path, _kind(path)), warnings.catch_warnings(action="ignore"):
        if is_stored(path):
            return (anndata.read_zarr if path.is_dir() else anndata.read_h5ad)(path)
        import scanpy

        return (scanpy.read_10x_mtx if path.is_dir() else scanpy.read_10x_h5)(path)


def is_stored(path: Path) -> bool:
    return path.suffix.lower() in (".h5ad", ".zarr")


def holds_cells(path: Path) -> bool:
    return is_stored(path) or path.is_dir() or path.suffix.lower() == ".h5"


def _kind(path: Path) -> str:
    return "an AnnData file" if is_stored(path) else "Cell Ranger's matrix, features and barcodes"


def _holds(root: Any, place: str) -> bool:
    node = root
    for name in place.split("/"):
        if not hasattr(node, "keys") or name not in node:
            return False
        node = node[name]
    return node.attrs.get("encoding-type") != "null"


def _sheet(
    path: Path | str, places: list[str], element: Callable[[str], Any], layout: Layout
) -> Sheet:
    """A matrix is X, raw, or a layer or obsm entry by its name."""
    names = {place.rpartition("/")[2]: place for place in places} | {p: p for p in places}
    if "raw/X" in places:
        names["raw"] = "raw/X"
    usual = layout.usual_matrix
    if layout.any_counts and usual not in names:
        usual = ""
    name = layout.matrix or usual or "X"
    place = names.get(name)
    if place is None or (name == "X" and place != "X"):
        problem = unknown("matrix", name, places)
        raise InputError(f"{path}: {problem} Choose one with {option('matrix')}.")
    X = element(place)
    obs = element("obs")
    var = None
    if place.startswith("obsm"):
        features = as_ids(X.columns).tolist() if hasattr(X, "columns") else positional(X.shape[1])
    else:
        var = element("raw/var" if place == "raw/X" else "var")
        features = as_ids(var.index).tolist()
    X = X if sparse.issparse(X) or is_lazy(X) else np.asarray(X)
    if layout.any_counts and not layout.matrix and "raw" in names and _is_signed(X):
        raw = _sheet(path, places, element, replace(layout, matrix="raw"))
        return raw.noting(f"{name} has negative values, so raw was used.")
    if is_lazy(X) and len(X.shape) == 2 and min(X.shape) and X.dtype.kind in "biuf":
        X = Rows.of(X)
    return Sheet(
        path, numbered(pd.DataFrame(obs)), as_ids(obs.index), X, features, var, tuple(names)
    )


def _is_signed(X: Any) -> bool:
    """Scaling shows in any few rows."""
    return bool(min(X.shape)) and Rows.of(X[:200]).load().min() < 0
