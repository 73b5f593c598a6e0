"""Cached tables (Parquet) and data sets (NumPy's .npz)."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from common.dataset import Dataset
from common.receipts import intact, recorded


def save_table(table: pd.DataFrame, path: str | Path) -> None:
    with recorded(path) as draft:
        table.to_parquet(draft, index=False)


def load_table(path: str | Path) -> pd.DataFrame:
    return pd.read_parquet(intact(path))


def save_dataset(data: Dataset, path: str | Path) -> None:
    with recorded(path) as draft:
        np.savez(draft, **{field.name: getattr(data, field.name) for field in fields(data)})


def load_dataset(path: str | Path) -> Dataset:
    with np.load(intact(path)) as saved:
        X, codes, training = saved["X"], saved["codes"], saved["training"]
        return Dataset(X, codes, training, saved["classes"].tolist(), str(saved["source"]))
