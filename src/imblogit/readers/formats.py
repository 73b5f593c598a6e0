"""Choose a reader by the object's type or the file's name."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imblogit.core import memory
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.files import reading
from imblogit.core.options import option
from imblogit.core.tensors import from_tensor
from imblogit.readers import cells
from imblogit.readers.binary import as_pandas, from_frame, from_matrix, read_parquet
from imblogit.readers.delimited import read_delimited, read_text, separator_of
from imblogit.readers.sheet import Layout, Sheet, View

PARQUET = (".parquet", ".pq")
SPREADSHEETS = (".xlsx", ".xlsm")
_UNREAD = (".xls", ".ods", ".rds", ".rda", ".rdata", ".loom", ".pkl", ".pickle", ".pt")


def as_path(data: Any) -> Path | None:
    return Path(data).expanduser() if isinstance(data, str | PathLike) else None


def read_sheet(
    data: Any, layout: Layout, text_columns: Collection[str] = (), features: Collection[str] = ()
) -> Sheet:
    """`text_columns` stay as written. They and `features` help to find a table's header."""
    if isinstance(data, View):
        return _read_view(data, layout, text_columns, features)
    if path := as_path(data):
        return _read_file(path, layout, text_columns, features)
    if hasattr(data, "obs_names"):
        return cells.from_anndata(data, layout)
    data = as_pandas(data)
    return from_frame(data) if isinstance(data, pd.DataFrame) else from_matrix(data)


def _read_view(
    view: View, layout: Layout, text_columns: Collection[str], features: Collection[str]
) -> Sheet:
    def cut(array: Any) -> Any:
        if view.layer is None:
            return from_tensor(array)
        layer = np.asarray(from_tensor(array[:, view.layer]))
        # NumPy's arithmetic in half precision is several times slower.
        return layer.astype(np.float32) if layer.dtype == np.float16 else layer

    if isinstance(view.data, Sheet):
        sheet = replace(view.data, X=cut(view.data.X))
    else:
        sheet = read_sheet(cut(view.data), layout, text_columns, features)
    return replace(sheet, path=view.name) if view.name else sheet


def _read_file(
    path: Path, layout: Layout, text_columns: Collection[str], features: Collection[str]
) -> Sheet:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if cells.is_stored(path):
        return cells.read_stored(path, layout)
    if cells.holds_cells(path):
        return cells.from_anndata(cells.read_cells(path), layout, path)
    if ".mtx" in path.suffixes:
        raise InputError(f"{path} has no names. Give its folder, with the features and barcodes.")
    if suffix in _UNREAD:
        formats = ".safetensors or .npz" if suffix == ".pt" else ".h5ad, .xlsx or CSV"
        raise InputError(f"{path}: {suffix} files are not read. Save it as {formats}.")
    if layout.matrix is not None and suffix not in SPREADSHEETS:
        raise InputError(f"{path} is one table, so {option('matrix')} has nothing to choose.")
    if suffix in PARQUET:
        return read_parquet(path)
    memory.require(12 * path.stat().st_size, f"Reading {path}", "Save it as .h5ad or .npz.")
    text = table_text(path, layout.matrix)
    wanted = [*text_columns, *features]
    return read_delimited(
        path, text, separator_of(text) or ",", wanted, text_columns, layout.header
    )


def table_text(path: Path, worksheet: str | None = None) -> str:
    """A worksheet becomes tab-separated text, so that titles and empty rows are treated alike."""
    if path.suffix.lower() not in SPREADSHEETS:
        return read_text(path)
    # openpyxl warns of formatting that it could not write back.
    with reading(path, "a spreadsheet"), warnings.catch_warnings(action="ignore"):
        book = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    filled = [name for name, frame in book.items() if frame.size] or list(book)
    if worksheet is not None and worksheet not in book:
        raise InputError(f"{path}: {unknown('worksheet', worksheet, book)}")
    if worksheet is None and len(filled) > 1:
        raise InputError(
            f"{path} has the worksheets {listing(filled)}. Choose one with {option('matrix')}."
        )
    return book[worksheet or filled[0]].to_csv(sep="\t", header=False, index=False)
