"""CSV files that a spreadsheet will not run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from imblogit.core.matrices import row_blocks

_FORMULA = r"^(?![-+]?\d+(\.\d+)?$)(?=[=+\-@\t\r])"


def write_csv(table: pd.DataFrame, path: Path, separator: str = ",") -> None:
    """Text that would be taken for a formula gets a leading apostrophe; -1 and +1 stay numbers."""
    with pa.output_stream(path) as file, np.errstate(over="ignore"):
        file.write(table[:0].to_csv(sep=separator, index=False).encode())
        for part in row_blocks(table):
            rows = table[part]
            columns = {name: _as_written(column) for name, column in rows.items()}
            texts = (column for column in columns.values() if column.dtype.kind == "O")
            # Arrow quotes all text or none.
            plain = not any(set("".join(column)) & set(f'{separator},"\r\n') for column in texts)
            options = csv.WriteOptions(
                include_header=False,
                delimiter=separator,
                quoting_style="none" if plain else "needed",
            )
            csv.write_csv(pa.table(columns), file, options)


def _as_written(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f":
        return column.to_numpy(np.float32)
    codes, values = pd.factorize(column)
    return values.astype(str).str.replace(_FORMULA, "'", regex=True).to_numpy(object)[codes]
