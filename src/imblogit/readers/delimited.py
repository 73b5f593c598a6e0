"""CSV, TSV and R's write.table, plain or gzipped."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from imblogit.core.errors import InputError, listing
from imblogit.core.files import reading
from imblogit.core.options import option
from imblogit.readers.sheet import MISSING, Sheet, loose, numbered, positional
from imblogit.readers.tables import is_id_name

# A title and a header lie within this many lines, with enough rows below to show the separator.
_SAMPLE_LINES = 40
# Of a wide table, these lines and this many more cells are enough.
_FEWEST_LINES = 6
_SAMPLE_CELLS = 100_000
# This many numbers are not all distinct integers, or all rising, in one row alone by chance.
_BEYOND_CHANCE = 8
# GEO's series matrix has its table below the study's description.
_GEO_TABLE = re.compile(r"(?s)!series_matrix_table_begin[^\n]*\n(.*)!series_matrix_table_end")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


def read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    remedy = "Text must be UTF-8: in a spreadsheet, save as CSV UTF-8."
    with reading(path, "text", remedy), opener(path, "rt", encoding="utf-8-sig") as file:
        text = file.read()
        if "\0" in text[:1000]:
            raise InputError("it is binary or UTF-16")
    if table := _GEO_TABLE.search(text) if text.startswith("!") else None:
        text = table[1]
    return text.replace('\\"', '""') if _has_escaped_quotes(text) else text


def _has_escaped_quotes(text: str) -> bool:
    """R's write.table puts a backslash before a quote, where the standard doubles it."""

    def is_standard(line: str, separator: str) -> bool:
        try:
            cells = next(csv.reader([line], delimiter=separator, strict=True))
        except csv.Error:
            return False
        return len(cells) > 1 or line.startswith('"')

    lines = [line for line in text.splitlines() if '\\"' in line] if '\\"' in text else []
    return any(not any(is_standard(line, s) for s in "\t;, ") for line in lines[:_SAMPLE_LINES])


def separator_of(text: str, candidates: str = "\t;,| ") -> str | None:
    """The one that splits the most lines alike; of equals, the one least likely inside a cell."""

    def agreement(separator: str) -> int:
        widths = Counter(
            len(cells) for _, cells in _sample(text, separator, strict=True) if len(cells) > 1
        )
        # R's header is one field short.
        return max(
            (count + min(widths[width - 1], 1) for width, count in widths.items()), default=0
        )

    scores = {separator: agreement(separator) for separator in candidates}
    lines = len(_sample(text, "\t"))
    enough = [
        s for s, score in scores.items() if score >= max(scores.values()) - 1 and 2 * score >= lines
    ]
    return enough[0] if enough and lines else None


def read_delimited(
    path: Path,
    text: str,
    separator: str,
    wanted: Collection[str],
    as_text: Collection[str],
    has_header: bool | None = None,
) -> Sheet:
    """`wanted` names help to tell the header from a title; `as_text` columns stay as written."""
    sample = _sample(text, separator)
    if not sample:
        raise InputError(f"{path} is empty.")
    names = {loose(name) for name in wanted}
    start = _header_row(sample, names)
    line, header = sample[start]
    body = [cells for _, cells in sample[start + 1 :]]
    if has_header is None:
        named = any(loose(cell) in names and not _NUMBER.fullmatch(cell) for cell in header)
        has_header = named or _is_header(path, header, body)
    if not has_header:
        line = line - 1
        body = [header, *body]
        header = [str(i) for i in range(len(header))]
    elif body and all(len(cells) == len(header) + 1 for cells in body) and any(c[-1] for c in body):
        header = ["", *header]

    literal = {loose(name) for name in as_text}
    width = max(len(cells) for cells in [header, *body])
    header += [""] * (width - len(header))
    strings = [i for i, name in enumerate(header) if loose(name) in literal or is_id_name(name)]
    other_cells = [[cell for i, cell in enumerate(row) if i not in strings] for row in body]
    decimal = _decimal_mark(path, other_cells, separator)
    with reading(path, "a table"):
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            names=range(width),
            skiprows=line,
            # With `dtype`, pandas would make a Series of every column, which doubles the time.
            converters=dict.fromkeys(strings, _text_or_none),
            decimal=decimal,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=sorted(MISSING),
            low_memory=False,
        )
    if decimal == ",":
        _refuse_thousands(path, frame.drop(columns=strings))
    empty = frame.isna()
    unnamed = [i for i, name in enumerate(header) if not name and empty[i].all()]
    # This copies the table once, and joins its columns into blocks, which is faster from here on.
    frame = frame.drop(index=frame.index[empty.all(axis=1)], columns=unnamed).copy()
    frame = frame.set_axis([header[i] for i in frame.columns], axis=1)
    return Sheet(path, numbered(frame), from_text=True)


def _text_or_none(cell: str) -> str | None:
    return cell or None


def _refuse_thousands(path: Path, frame: pd.DataFrame) -> None:
    """Among decimal commas, a column with a point has been left as text."""
    for _, column in frame.select_dtypes(exclude=["number", "bool"]).items():
        cells = column.dropna().astype(str).str.strip()
        if len(doubtful := cells[cells.str.fullmatch(_THOUSANDS)]):
            raise _doubt(path, "point", doubtful.iloc[0])


def _doubt(path: Path, mark: str, cell: str) -> InputError:
    return InputError(
        f"{path}: the {mark} in {cell!r} may mark decimals or thousands. Save the numbers "
        "with one decimal mark and without thousands separators."
    )


def _sample(text: str, separator: str, strict: bool = False) -> list[tuple[int, list[str]]]:
    """The first rows that hold anything, each with its record's number."""
    lines = (line[0].rstrip("\n") for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
    spaces = separator == " "
    records = csv.reader(
        (line.strip() if spaces else line for line in lines),
        delimiter=separator,
        strict=strict,
        skipinitialspace=True,
    )
    filled = (
        (n, [c.strip() for c in cells])
        for n, cells in enumerate(records, 1)
        if "".join(cells).strip()
    )
    try:
        first = list(islice(filled, _FEWEST_LINES))
        width = max((len(cells) for _, cells in first), default=1)
        more = min(_SAMPLE_LINES - _FEWEST_LINES, _SAMPLE_CELLS // width)
        return first + list(islice(filled, more))
    except csv.Error:
        # Under the wrong separator, quotes fall inside fields, and a wide line is one huge field.
        return []


def _header_row(sample: list[tuple[int, list[str]]], wanted: set[str]) -> int:
    """The first row that names the columns, past any title."""
    rows = [cells for _, cells in sample]
    filled = [sum(map(bool, cells)) for cells in rows]
    typical = sorted(filled)[len(filled) // 2]

    def heads_table(i: int) -> bool:
        if filled[i] != typical - 1 or i + 1 == len(rows):
            return filled[i] >= typical
        # One name short is a header without the ids' name, unless a full header follows.
        later = {cell for cells in rows[i + 2 :] for cell in cells}
        return any(_NUMBER.fullmatch(cell) or cell in later for cell in rows[i + 1] if cell)

    first = next(filter(heads_table, range(len(rows))))
    if all(map(_NUMBER.fullmatch, rows[first])):
        return first

    def names_columns(i: int) -> bool:
        """A feature's name among numbers, or above another, is in a table the other way round."""
        below = rows[i + 1] if i + 1 < len(rows) else []
        known_names = sum(
            loose(cell) in wanted and loose(next_cell) not in wanted
            for cell, next_cell in zip_longest(rows[i], below, fillvalue="")
        )
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in rows[i])
        return (
            filled[i] >= typical / 2
            and known_names > 0
            and (2 * numbers < filled[i] or 2 * known_names > filled[i])
        )

    named = filter(names_columns, range(min(first + 5, len(rows))))
    return next(named, first)


def _is_header(path: Path, first: list[str], body: list[list[str]]) -> bool:
    """Numbers can name columns too: positions, wavelengths, or ids such as Entrez's."""
    if not body or len(body[0]) != len(first):
        return not all(map(_NUMBER.fullmatch, first)) or bool(body)
    numeric = [i for i, cell in enumerate(body[0]) if _NUMBER.fullmatch(cell)]
    if not numeric or not all(_NUMBER.fullmatch(first[i]) for i in numeric):
        return True

    # A title such as "call" stands above a few values that repeat, and is none of them.
    below = [set(cells) for cells in zip(*body, strict=False)]
    titles = [
        not _NUMBER.fullmatch(cell) and cell not in cells and 2 * len(cells) < len(body)
        for cell, cells in zip(first, below, strict=False)
    ]
    if sum(titles) >= _BEYOND_CHANCE:
        return True

    def name_like(cells: list[str]) -> set[str]:
        values = pd.to_numeric([cells[i].replace(",", ".") for i in numeric], errors="coerce")
        ids = len(set(values)) == len(values) and all(cells[i].isdigit() for i in numeric)
        if ids:
            return {"ids"}
        return {"rising"} if np.all(np.diff(values) > 0) else set()

    if "" in first or [first[i] for i in numeric] == positional(len(numeric)) != ["0"]:
        return True
    if not name_like(first).difference(*(name_like(row) for row in body if len(row) == len(first))):
        # Text beside the numbers leaves it open.
        if len(numeric) == len(first) or not name_like(first):
            return False
    elif len(numeric) >= _BEYOND_CHANCE:
        return True
    raise InputError(
        f"{path}: its first row, {listing(first, 4)}, may be names or data. Say which with "
        f"{option('header', True)} or {option('header', False)}."
    )


def _decimal_mark(path: Path, body: list[list[str]], separator: str) -> str:
    numbers = [cell for cells in body for cell in cells if _NUMBER.fullmatch(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell and not _THOUSANDS.fullmatch(cell) for cell in numbers):
        return "."
    if separator != ";" and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise _doubt(path, "comma", commas[0])
    return ","
