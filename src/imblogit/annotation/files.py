"""`imblogit predict`: from one file to another."""

import shutil
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from imblogit.annotation.model import Prediction, write_annotations
from imblogit.annotation.storage import load
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.executors import connected
from imblogit.core.files import atomic_write, refuse_overwriting
from imblogit.core.spreadsheet import write_csv
from imblogit.readers.cells import holds_cells, read_cells
from imblogit.readers.formats import PARQUET, SPREADSHEETS
from imblogit.readers.sheet import Layout

_UNWRITTEN = *SPREADSHEETS, ".zarr", ".npz", ".npy", ".h5", ".json", ".zip", ".xz", ".tar"


def predict(
    model: Path,
    data: Path,
    out: Path,
    objective: str | None = None,
    recentre: bool = True,
    dask: str | None = None,
    **layout: Any,
) -> Prediction:
    """The format follows the name of `out`. An .h5ad is a copy of the cells, annotated."""
    refuse_overwriting([out], [model / "model.npz" if model.is_dir() else model, data])
    suffix = out.suffix.lower()
    if suffix in _UNWRITTEN:
        raise InputError(f"Predictions are written as CSV, .tsv, .parquet or .h5ad, not {suffix}.")
    saved = load(model)
    with connected(dask):
        prediction = saved.apply(saved.source.read(data, Layout(**layout)), objective, recentre)
    table = prediction.table
    with atomic_write(out) as draft:
        if suffix == ".h5ad":
            can_be_copied = holds_cells(data) and not layout.get("transpose")
            _write_cells(saved.classes, table, data if can_be_copied else None, draft)
        elif suffix in PARQUET:
            table.reset_index().to_parquet(draft, index=False)
        else:
            write_csv(table.reset_index(), draft, "\t" if ".tsv" in out.suffixes else ",")
    return prediction


def _write_cells(classes: Array, table: pd.DataFrame, source: Path | None, path: Path) -> None:
    """An .h5ad is copied and added to, so that its matrices are never loaded."""
    import anndata
    import h5py

    with anndata.settings.override(allow_write_nullable_strings=True):
        if source and source.suffix.lower() == ".h5ad":
            with h5py.File(shutil.copyfile(source, path), "r+") as root:
                if "encoding-type" in root.attrs:
                    # Its constructor would warn of repeated names.
                    cells = SimpleNamespace(obs=anndata.io.read_elem(root["obs"]), obsm={})
                    write_annotations(cells, table, classes)
                    anndata.io.write_elem(root, "obs", cells.obs)
                    obsm = root.require_group("obsm")
                    anndata.io.write_elem(obsm, "probabilities", cells.obsm["probabilities"])
                    return
        cells = read_cells(source) if source else anndata.AnnData(obs=table[[]])
        write_annotations(cells, table, classes)
        cells.write_h5ad(path)
