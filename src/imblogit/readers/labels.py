"""Labels that come in a file, or an object, of their own."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option
from imblogit.readers.binary import from_frame, load_arrays, read_parquet
from imblogit.readers.delimited import read_delimited, separator_of
from imblogit.readers.formats import PARQUET, as_path, table_text
from imblogit.readers.sheet import Sheet, as_in_r, loose, numbered
from imblogit.readers.tables import with_ids


def read_labels(source: Any, label: str | None, groups: str | None, header: bool | None) -> Sheet:
    """If `label` is None, the only column that is no id or group is named "label"."""
    wanted = [name for name in (label, groups) if name]
    if path := as_path(source):
        labels = _read_file(path, wanted, header)
    else:
        labels = from_frame(pd.DataFrame(source), "labels")
    if labels.annotations.shape[1] > 1:
        taken = [name for name in labels.annotations if loose(name) in map(loose, wanted)]
        labels, id_column = with_ids(labels, None, taken)
        frame = labels.annotations.drop(columns=[id_column], errors="ignore")
        labels = replace(labels, annotations=frame)
    if label is not None and labels.annotations.shape[1] > 1:
        return labels
    others = [name for name in labels.annotations if loose(name) != loose(groups or "\0")]
    if len(others) != 1:
        columns = listing(labels.annotations)
        raise InputError(
            f"{labels.path} has the columns {columns}; name one with {option('label')}."
        )
    return replace(
        labels, annotations=labels.annotations.rename(columns={others[0]: label or "label"})
    )


def lined_up(labels: Sheet, sheet: Sheet) -> Sheet:
    """The labels in the order of the sheet's rows: by id if both have ids, or as they come."""
    frame = labels.annotations
    rows = len(sheet.annotations)
    filled = frame[(frame != "").any(axis=1)]
    notes = []
    if labels.ids is not None and sheet.ids is not None:
        positions = _positions(labels, labels.ids, sheet, sheet.ids)
        absent = sheet.ids[positions < 0]
        if len(absent):
            notes = [f"{len(absent):,} ids are not in {labels.path}: {listing(absent, 3)}."]
        frame = frame.reset_index(drop=True).reindex(positions)
    elif len(filled) == rows:
        # Blank lines are padding if the count is right without them, and else missing labels.
        frame = filled
    elif len(frame) != rows:
        columns = sheet.annotations.shape[1] if sheet.X is None else len(sheet.features)
        advice = "Is one missing, or is there a title above them?"
        if columns - len(frame) in (0, 1):
            advice = f"If each of its columns is a sample, add {option('transpose', True)}."
        raise InputError(
            f"{labels.path} has {len(frame):,} labels, and {sheet.path} has {rows:,} rows. "
            + " ".join([*labels.notes, advice])
        )
    return replace(labels, annotations=numbered(frame), ids=sheet.ids, notes=tuple(notes))


def name_the_columns(labels: Sheet, sheet: Sheet) -> bool:
    """Whether the labels' ids are mostly the sheet's column names, and so its rows are features."""
    if labels.ids is None or sheet.X is not None or all(map(str.isdigit, labels.ids)):
        return False
    columns = set(map(as_in_r, sheet.annotations))
    shared = sum(as_in_r(name) in columns for name in labels.ids)
    return 2 * shared > min(len(labels.ids), len(columns))


def _positions(labels: Sheet, theirs: Array, sheet: Sheet, ours: Array) -> Array:
    if np.array_equal(theirs, ours):
        return np.arange(len(ours))
    index = pd.Index(theirs)
    if index.has_duplicates:
        raise InputError(f"{labels.path} repeats the ids {listing(index[index.duplicated()])}.")
    # R counts rows from 1 and pandas from 0; matching those would shift every label.
    counts = [{str(row + first) for row in range(len(ours))} for first in (0, 1)]
    if [set(theirs), set(ours)] in (counts, counts[::-1]):
        raise InputError(
            f"One of {labels.path} and {sheet.path} numbers its rows from 0 and the other from 1. "
            "To pair the rows in order, remove the labels' numbers."
        )
    positions = index.get_indexer(ours)
    if positions.min() < 0:
        spelt = index.map(as_in_r)
        respelt = pd.Index(ours).map(as_in_r)
        if spelt.is_unique and respelt.nunique() == len(set(ours)):
            positions = spelt.get_indexer(respelt)
    if positions.max() < 0:
        raise InputError(
            f"{labels.path} and {sheet.path} have no id in common: {listing(theirs, 2)} against "
            f"{listing(ours, 2)}. To pair the rows in order, remove the labels' ids."
        )
    return positions


def _read_file(path: Path, wanted: list[str], header: bool | None) -> Sheet:
    if path.suffix.lower() in PARQUET:
        return read_parquet(path)
    if path.suffix.lower() == ".npy":
        vector = np.squeeze(load_arrays(path, ())["X"])
        if vector.ndim != 1:
            raise InputError(f"{path} has the shape {vector.shape}, and labels are one vector.")
        return Sheet(path, numbered(pd.DataFrame({"label": vector})))
    text = table_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    # A space separates columns only where it cannot be part of a label.
    first = text.lstrip().partition("\n")[0]
    named = set(wanted) & set(first.split()) and first.strip() not in wanted
    if separator := separator_of(text, "\t;, " if first.startswith('"') or named else "\t;,"):
        return read_delimited(path, text, separator, wanted, wanted, header)
    return _one_column(path, text, wanted, header)


def _one_column(path: Path, text: str, wanted: list[str], header: bool | None) -> Sheet:
    """The first line is a header if no other is like it. The count of rows never decides that,
    since a header and one label too few would then shift them all."""
    cells = ["".join(row).strip() for row in csv.reader(text.strip().split("\n"), delimiter="\t")]
    notes = []
    if header is None:
        header = loose(cells[0]) in map(loose, wanted) or cells[0] not in cells[1:]
        if header:
            remedy = option("labels_header", False)
            notes.append(f"{cells[0]!r} was taken for a header; if it is a label, add {remedy}.")
    frame = pd.DataFrame({"label": cells[1:] if header else cells})
    return Sheet(path, numbered(frame), notes=tuple(notes), from_text=True)
