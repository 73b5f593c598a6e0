"""CSV files that a spreadsheet will not run."""

from pathlib import Path

import pandas as pd


def write_csv(table: pd.DataFrame, path: Path, separator: str = ",") -> None:
    """Text that would be taken for a formula gets a leading apostrophe; -1 and +1 stay numbers."""
    formula = r"^(?![-+]?\d+(\.\d+)?$)(?=[=+\-@\t\r])"
    texts = [name for name, kind in table.dtypes.items() if kind.kind == "O"]
    safe = table.assign(
        **{name: table[name].str.replace(formula, "'", regex=True) for name in texts}
    )
    safe.to_csv(path, sep=separator, index=False, float_format="%.8g")
