"""Gather the numbers and the claims of a sweep's figures, each in one tidy table."""

import json
from typing import TYPE_CHECKING, Any

import pandas as pd

from common.tables import drawn, values_last
from common.verdict import write_claims
from imblogit.core.files import atomic_write
from steps.artifacts import load_table
from steps.logs import producing
from summaries.claims import judged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def labelled(rows: pd.DataFrame, labels: dict[str, Any]) -> pd.DataFrame:
    """With the labels as the first columns. A list of settings is one value, as JSON."""
    cells = {k: json.dumps(v) if isinstance(v, list) else v for k, v in labels.items()}
    return rows.assign(**cells)[[*cells, *rows.columns.drop(list(cells), errors="ignore")]]


if __name__ == "__main__":
    with producing(snakemake):
        numbers, claims = [], []
        for entry, path in zip(snakemake.params.swept, snakemake.input.tables, strict=True):
            variant, figure = entry["variant"], entry["figure"]
            labels = {"variant": variant, **snakemake.params.varied[variant], "figure": figure}
            table = load_table(path)
            claims.append(labelled(judged(figure, entry["topic"], table), labels))
            if "obstacle" not in table.attrs:
                numbers.append(labelled(drawn(table), labels))
        gathered = pd.concat(numbers) if numbers else pd.DataFrame(columns=list(labels))
        with atomic_write(snakemake.output.numbers) as draft:
            values_last(gathered).to_csv(draft, index=False, float_format="%.10g")
        write_claims(pd.concat(claims), snakemake.output.claims)
