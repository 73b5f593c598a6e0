"""Cached tables (Parquet) and data sets (NumPy's .npz)."""

from pathlib import Path

import numpy as np
import pandas as pd

from common.dataset import Dataset
from imblogit.core.files import atomic_write
from steps.provenance import intact


def save_table(table: pd.DataFrame, path: str | Path) -> None:
    with atomic_write(path) as draft:
        table.to_parquet(draft, index=False)


def load_table(path: str | Path) -> pd.DataFrame:
    return pd.read_parquet(intact(path))


def save_dataset(data: Dataset, path: str | Path) -> None:
    fields = {name: value for name, value in vars(data).items() if value is not None}
    with atomic_write(path) as draft:
        np.savez(draft, **fields)


def load_dataset(path: str | Path) -> Dataset:
    with np.load(intact(path)) as saved:
        return Dataset(
            X=saved["X"],
            codes=saved["codes"],
            training=saved["training"],
            classes=saved["classes"].tolist(),
            source=str(saved["source"]),
            groups=saved.get("groups"),
            C=float(saved["C"]),
        )
