"""`imblogit predict`: from one file to another."""

from pathlib import Path
from typing import Any

import anndata

from imblogit.core.errors import InputError
from imblogit.core.files import refuse_overwriting, whole
from imblogit.diagnosis.model import Prediction
from imblogit.diagnosis.spreadsheet import write_csv
from imblogit.diagnosis.storage import load
from imblogit.readers.cells import holds_cells, read_cells
from imblogit.readers.formats import PARQUET, SPREADSHEETS
from imblogit.readers.sheet import Layout


def predict(
    model: Path,
    data: Path,
    out: Path,
    objective: str | None = None,
    recentre: bool = True,
    **layout: Any,
) -> Prediction:
    """The format follows the name of `out`. An .h5ad is a copy of the cells, annotated."""
    refuse_overwriting([out], [model / "model.npz" if model.is_dir() else model, data])
    if (suffix := out.suffix.lower()) in (*SPREADSHEETS, ".zarr", ".npz", ".npy", ".h5", ".json"):
        raise InputError(f"Predictions are written as CSV, .tsv, .parquet or .h5ad, not {suffix}.")
    saved = load(model)
    found = saved.apply(saved.read(data, Layout(**layout)), objective, recentre)
    with whole(out) as draft:
        if suffix == ".h5ad":
            whole_cells = holds_cells(data) and not layout.get("transpose")
            cells = read_cells(data) if whole_cells else anndata.AnnData(obs=found.table[[]])
            with anndata.settings.override(allow_write_nullable_strings=True):
                saved.written_into(cells, found.table).write_h5ad(draft)
        elif suffix in PARQUET:
            found.table.reset_index().to_parquet(draft, index=False)
        else:
            write_csv(found.table.reset_index(), draft, "\t" if ".tsv" in out.suffixes else ",")
    return found
