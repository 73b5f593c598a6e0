"""`imblogit predict`: from one file to another."""

import shutil
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from imblogit.core.errors import InputError
from imblogit.core.executors import connected
from imblogit.core.files import refuse_overwriting, whole
from imblogit.diagnosis.model import Model, Prediction
from imblogit.diagnosis.spreadsheet import write_csv
from imblogit.diagnosis.storage import load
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
    if (suffix := out.suffix.lower()) in _UNWRITTEN:
        raise InputError(f"Predictions are written as CSV, .tsv, .parquet or .h5ad, not {suffix}.")
    saved = load(model)
    with connected(dask):
        found = saved.apply(saved.read(data, Layout(**layout)), objective, recentre)
    with whole(out) as draft:
        if suffix == ".h5ad":
            whole_cells = holds_cells(data) and not layout.get("transpose")
            _write_cells(saved, found.table, data if whole_cells else None, draft)
        elif suffix in PARQUET:
            found.table.reset_index().to_parquet(draft, index=False)
        else:
            write_csv(found.table.reset_index(), draft, "\t" if ".tsv" in out.suffixes else ",")
    return found


def _write_cells(model: Model, table: pd.DataFrame, source: Path | None, path: Path) -> None:
    """An .h5ad is copied and added to, so that its matrices are never loaded."""
    import anndata
    import h5py

    with anndata.settings.override(allow_write_nullable_strings=True):
        if source and source.suffix.lower() == ".h5ad":
            with h5py.File(shutil.copyfile(source, path), "r+") as root:
                if "encoding-type" in root.attrs:
                    # Its constructor would warn of repeated names.
                    cells = SimpleNamespace(obs=anndata.io.read_elem(root["obs"]), obsm={})
                    anndata.io.write_elem(root, "obs", model.written_into(cells, table).obs)
                    obsm = root.require_group("obsm")
                    anndata.io.write_elem(obsm, "probabilities", cells.obsm["probabilities"])
                    return
        cells = read_cells(source) if source else anndata.AnnData(obs=table[[]])
        model.written_into(cells, table).write_h5ad(path)
