"""Predictions as files. The format follows the file's name."""

import shutil
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from imblogit.annotation import cells
from imblogit.annotation.model import Model
from imblogit.annotation.prediction import Prediction
from imblogit.core.errors import InputError
from imblogit.core.spreadsheet import write_csv
from imblogit.readers.cells import read_cells
from imblogit.readers.formats import PARQUET, SPREADSHEETS

_UNWRITTEN = *SPREADSHEETS, ".zarr", ".npz", ".npy", ".h5", ".json", ".zip", ".xz", ".tar"


def check_format(path: Path, may_be_cells: bool) -> None:
    suffix = path.suffix.lower()
    if suffix in _UNWRITTEN or (suffix == ".h5ad" and not may_be_cells):
        formats = "CSV, .tsv, .parquet or .h5ad" if may_be_cells else "CSV, .tsv or .parquet"
        raise InputError(f"{path.name} can be written as {formats}, not {suffix}.")


def write_table(table: pd.DataFrame, name: Path, draft: Path) -> None:
    if name.suffix.lower() in PARQUET:
        table.to_parquet(draft, index=False)
    else:
        write_csv(table, draft, "\t" if ".tsv" in name.suffixes else ",")


def write_cells(model: Model, prediction: Prediction, source: Any, prefix: str, path: Path) -> None:
    """An annotated copy of the `source`, which is an AnnData, a file of cells, or None.

    An .h5ad is copied and added to, so that its matrices are never loaded.
    """
    import anndata
    import h5py

    def annotate(adata: Any) -> None:
        cells.refuse_replacing(adata, prefix)
        cells.write_annotations(adata, prediction, model.classes, model.source, prefix)

    with anndata.settings.override(allow_write_nullable_strings=True):
        if isinstance(source, Path) and source.suffix.lower() == ".h5ad":
            with h5py.File(shutil.copyfile(source, path), "r+") as root:
                if "encoding-type" in root.attrs:
                    tables = _tables(root, prefix)
                    annotate(tables)
                    _write_tables(root, tables)
                    return
        if source is None:
            with warnings.catch_warnings(action="ignore"):
                adata = anndata.AnnData(obs=prediction.table[[]])
        else:
            adata = read_cells(source) if isinstance(source, Path) else source.to_memory(copy=True)
        annotate(adata)
        adata.write_h5ad(path)


def _tables(root: Any, prefix: str) -> SimpleNamespace:
    """Of an .h5ad, what an annotation touches. An AnnData would warn of repeated names."""
    from anndata.io import read_elem

    def entry(group: str, name: str) -> dict[str, Any]:
        return {name: read_elem(root[group][name])} if name in root.get(group, ()) else {}

    obsm = entry("obsm", f"{prefix}{cells.PROBABILITIES}")
    uns = entry("uns", f"{prefix}{cells.RECORD}")
    return SimpleNamespace(obs=read_elem(root["obs"]), obsm=obsm, uns=uns)


def _write_tables(root: Any, tables: SimpleNamespace) -> None:
    from anndata.io import write_elem

    write_elem(root, "obs", tables.obs)
    for group in ("obsm", "uns"):
        if group not in root:
            write_elem(root, group, {})
        for name, value in getattr(tables, group).items():
            write_elem(root[group], name, value)
