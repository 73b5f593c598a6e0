"""Labels that come in a file, or an object, of their own."""

import csv
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option
from imblogit.core.tensors import from_tensor
from imblogit.readers.binary import as_pandas, from_frame, load_arrays, read_parquet
from imblogit.readers.delimited import read_delimited, separator_of
from imblogit.readers.formats import PARQUET, as_path, table_text
from imblogit.readers.keys import Key, counts_rows
from imblogit.readers.sheet import Sheet, loose, numbered
from imblogit.readers.tables import is_id_name, with_ids


def read_labels(source: Any, label: str | None, groups: str | None, header: bool | None) -> Sheet:
    if path := as_path(source):
        return _read_file(path, [name for name in (label, groups) if name], header)
    if isinstance(source, Mapping):
        source = {name: as_pandas(from_tensor(column)) for name, column in source.items()}
    return from_frame(pd.DataFrame(as_pandas(from_tensor(source))), "labels")


def lined_up(
    labels: Sheet, sheet: Sheet, key: Key | None, label: str | None, groups: str | None
) -> Sheet:
    """The labels in the order of the sheet's rows, with the classes under `label` or "label"."""
    frame = labels.annotations
    if key:
        frame = frame.drop(columns=[key.theirs] if key.theirs not in (None, groups) else [])
        lines = key.lines
        notes = _about_join(labels, sheet, key)
    else:
        lines = _in_order(labels, sheet, [name for name in (label, groups) if name])
        notes = [f"The labels share no key with {sheet.path}, so they were paired in order."]
    frame = numbered(frame.reset_index(drop=True).reindex(lines))
    if key is None and labels.annotations.shape[1] == 1 and not isinstance(labels.path, Path):
        notes = []
    frame = frame.rename(columns={_class_column(labels, frame, label, groups): label or "label"})
    return replace(labels, annotations=frame, ids=sheet.ids, notes=tuple(notes))


def _class_column(labels: Sheet, frame: pd.DataFrame, label: str | None, groups: str | None) -> str:
    """The one that is named, or else the only one that is no id or group."""
    if label is not None and (frame.shape[1] > 1 or loose(label) in map(loose, frame)):
        return labels.column_name(label)
    others = [name for name in frame if loose(name) != loose(groups or "\0")]
    if len(others) > 1:
        others = [name for name in others if not is_id_name(name)]
    if len(others) > 1:
        others = [name for name in others if frame[name].nunique() < len(frame)]
    if len(others) != 1:
        columns = listing(labels.annotations)
        raise InputError(
            f"{labels.path} has the columns {columns}; name one with {option('label')}."
        )
    return others[0]


def _about_join(labels: Sheet, sheet: Sheet, key: Key) -> list[str]:
    known = labels.ids if key.theirs is None else labels.text(key.theirs)
    assert known is not None
    if not np.array_equal(known, key.values) and pd.Index(known[known != ""]).has_duplicates:
        index = pd.Index(known)
        raise InputError(f"{labels.path} repeats the ids {listing(index[index.duplicated()])}.")
    # R counts rows from 1 and pandas from 0; matching those would shift every label.
    counts = [{str(row + first) for row in range(len(known))} for first in (0, 1)]
    if [set(known), set(key.values)] in (counts, counts[::-1]):
        raise InputError(
            f"One of {labels.path} and {sheet.path} numbers its rows from 0 and the other from 1. "
            "To pair the rows in order, remove the labels' numbers."
        )
    notes = [f"The labels were joined by their column {key.theirs!r}."] if key.theirs else []
    if len(absent := key.values[key.lines < 0]):
        notes.append(f"{len(absent):,} ids are not in {labels.path}: {listing(absent, 3)}.")
    return notes


def _in_order(labels: Sheet, sheet: Sheet, wanted: list[str]) -> Array:
    """Each row's line, unless both have ids, which would then have matched."""
    frame = labels.annotations
    taken = [name for name in frame if loose(name) in map(loose, wanted)]
    theirs = with_ids(labels, None, taken)[0].ids if frame.shape[1] > 1 else labels.ids
    if theirs is not None and sheet.ids is not None and not counts_rows(theirs):
        index = pd.Index(theirs)
        if index.has_duplicates and index.isin(sheet.ids).any():
            raise InputError(f"{labels.path} repeats the ids {listing(index[index.duplicated()])}.")
        raise InputError(
            f"{labels.path} and {sheet.path} have too few ids in common: {listing(theirs, 2)} "
            f"against {listing(sheet.ids, 2)}. To pair the rows in order, remove the labels' ids."
        )
    rows = len(sheet.annotations)
    # Blank lines are padding if the count is right without them, and else missing labels.
    filled = np.flatnonzero((frame != "").any(axis=1))
    if len(filled) == rows:
        return filled
    if len(frame) == rows:
        return np.arange(rows)
    columns = sheet.annotations.shape[1] if sheet.X is None else len(sheet.features)
    advice = "Is one missing, or is there a title above them?"
    if columns - len(frame) in (0, 1):
        advice = f"If each of its columns is a sample, add {option('transpose', True)}."
    raise InputError(
        f"{labels.path} has {len(frame):,} labels, and {sheet.path} has {rows:,} rows. "
        + " ".join([*labels.notes, advice])
    )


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
