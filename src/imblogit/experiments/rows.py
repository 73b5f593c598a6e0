"""The layout in which experiments return logits."""

from typing import Any

import pandas as pd

from imblogit.arrays import Array


def logit_rows(logits: Array, y: Array, rows: str, **labels: Any) -> pd.DataFrame:
    """`rows` says which they are: training, test or left-out. A positive y is the minority."""
    return pd.DataFrame({**labels, "rows": rows, "y": 2 * (y > 0) - 1, "logit": logits})


def with_facts(table: pd.DataFrame, facts: dict[str, Any]) -> pd.DataFrame:
    """Facts travel with a table, down to its figure's caption."""
    table.attrs.update(facts)
    return table
