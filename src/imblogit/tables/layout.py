"""Rows of the tidy tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from imblogit.arrays import Numbers
from imblogit.theory.gaussian import class_errors

CLASSES = {1: "minority", -1: "majority"}


def simulation(
    settings: pd.DataFrame, measured: Mapping[str, Any], limits: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Average over runs; the three arguments have a row for each run of each setting."""
    rows = pd.concat(
        settings.assign(
            quantity=name, value=np.asarray(values), limit=(limits or {}).get(name, np.nan)
        )
        for name, values in measured.items()
    )
    summary = rows.groupby([*settings, "quantity"], sort=False).agg(
        value=("value", "mean"),
        se=("value", "sem"),
        runs=("value", "count"),
        limit=("limit", "mean"),
    )
    return summary.reset_index().assign(part="simulation")


def curves(settings: pd.DataFrame, values: Mapping[str, Any], part: str = "theory") -> pd.DataFrame:
    return pd.concat(
        settings.assign(part=part, quantity=name, value=v) for name, v in values.items()
    )


def errors(
    signal: Numbers, beta0: Numbers, pi: Numbers, spread: Numbers = 1.0
) -> dict[str, Numbers]:
    """Exact test errors, so a simulation needs no test set."""
    found = {
        name.removeprefix("err_"): e for name, e in class_errors(signal, beta0, spread).items()
    }
    return found | {"total": pi * found["minority"] + (1 - pi) * found["majority"]}


def stacked(*parts: pd.DataFrame, **facts: Any) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True)
    table.attrs = facts
    return table[["part", *table.columns.drop("part")]]
