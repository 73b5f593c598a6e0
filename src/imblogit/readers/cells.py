"""AnnData: in memory, backed or lazy, or in an .h5ad, a .zarr or 10x Genomics' files."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.files import reading
from imblogit.core.matrices import with_values
from imblogit.core.options import option
from imblogit.core.rows import Rows, is_lazy
from imblogit.readers.sheet import Layout, Sheet, as_ids, numbered, positional
from imblogit.readers.stored import Stored, opened
from imblogit.readers.survey import STRAY_NEGATIVES, negative_share
from imblogit.readers.tenx import read_10x

_MATRICES = "array", "csr_matrix", "csc_matrix"


def from_anndata(cells: Any, layout: Layout, path: Path | str = "the AnnData") -> Sheet:
    """Nothing in `cells` is changed."""
    held = {"X": cells.X, "raw/X": cells.raw}
    places = [place for place, matrix in held.items() if matrix is not None]
    for group in ("obsm", "layers"):
        # Newer versions of anndata list X as the layer None.
        places += [f"{group}/{name}" for name in getattr(cells, group) if name is not None]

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

    return _sheet(path, places, element, layout, cells.uns.get("log1p"))


def read_stored(path: Path, layout: Layout) -> Sheet:
    """Of an .h5ad or a .zarr, only the tables are loaded."""
    from anndata.io import read_elem

    with opened(path) as root:
        current = "encoding-type" in root.attrs
        places = [place for place in ("X", "raw/X") if _holds(root, place)]
        if current:
            places += [f"{g}/{name}" for g in ("obsm", "layers") if g in root for name in root[g]]
            log1p = read_elem(root["uns/log1p"]) if _holds(root, "uns/log1p") else None
    if not current:
        return from_anndata(read_cells(path), layout, path)

    def element(place: str) -> Any:
        with opened(path) as root:
            if root[place].attrs.get("encoding-type") not in _MATRICES:
                return read_elem(root[place])
        return Stored(path, place)

    return _sheet(path, places, element, layout, log1p)


def read_cells(path: Path) -> Any:
    """The whole AnnData, by the library that wrote it."""
    import anndata

    with reading(path, _kind(path)), warnings.catch_warnings(action="ignore"):
        if is_stored(path):
            return (anndata.read_zarr if path.is_dir() else anndata.read_h5ad)(path)
        return read_10x(path)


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
    path: Path | str, places: list[str], element: Callable[[str], Any], layout: Layout, log1p: Any
) -> Sheet:
    """A matrix is X, raw, or a layer or obsm entry by its name. `log1p` is scanpy's note in uns."""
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
    is_numeric = len(X.shape) == 2 and min(X.shape) > 0 and X.dtype.kind in "biuf"
    # Scaling shows in any few rows.
    first_rows = Rows.of(X[:200]).load() if is_numeric and var is not None else None
    deviations = None if first_rows is None else _divided_by(first_rows, var)
    is_centred = first_rows is not None and negative_share(first_rows) > STRAY_NEGATIVES
    is_unusable = deviations is not None or (is_centred and layout.any_counts)
    if is_unusable and not layout.matrix and "raw" in names and place != "raw/X":
        raw = _sheet(path, places, element, replace(layout, matrix="raw"), log1p)
        return raw.noting(f"{name} has been scaled, so raw was used.")

    notes = []
    if is_numeric and is_lazy(X):
        X = Rows.of(X)
    if deviations is not None:
        X = Rows.of(X).then(partial(_times, deviations))
        notes.append(f"{name} was divided by var['std'], which was undone.")
    base = 0.0
    if isinstance(log1p, Mapping) and place in ("X", "raw/X"):
        base = float(log1p.get("base") or np.e)
    annotations = numbered(pd.DataFrame(obs))
    sheet = Sheet(path, annotations, as_ids(obs.index), X, features, var, tuple(names))
    return _genes_only(replace(sheet, stated_base=base).noting(*notes))


def _genes_only(sheet: Sheet) -> Sheet:
    """Antibodies' and guides' counts are far higher than genes', and would swamp a cell's total."""
    if sheet.var is None or "feature_types" not in sheet.var:
        return sheet
    kinds = sheet.var["feature_types"].astype(str)
    is_gene = kinds.isin(["Gene Expression", "GEX"]).to_numpy()
    if is_gene.all() or not is_gene.any():
        return sheet
    others = f"{np.sum(~is_gene):,} features of the type {listing(kinds[~is_gene].unique())}"
    return sheet.only(np.flatnonzero(is_gene)).noting(f"Only genes were used, and not {others}.")


def _divided_by(X: Matrix, var: Any) -> Array | None:
    """The deviations that scanpy's `scale` divided the genes by, if it did not centre them too.

    var keeps them even once X has been restored. Unscaled, all genes' values other than 0 are of
    about one size, so X is scaled if they agree better when multiplied back.
    """
    if "std" not in var or var["std"].dtype.kind != "f" or X.min() < 0:
        return None
    deviations = var["std"].to_numpy(float)
    counts = (X != 0).sum(axis=0)
    seen = (counts > 0) & (deviations > 0)
    if seen.sum() < 2 or not np.isfinite(deviations).all():
        return None
    sizes = X.sum(axis=0)[seen] / counts[seen]
    return deviations if np.log(sizes * deviations[seen]).std() < np.log(sizes).std() else None


def _times(factors: Array, X: Matrix) -> Matrix:
    return with_values(X, X.data * factors[X.indices]) if sparse.issparse(X) else X * factors
