"""Judge each figure's table by its topic's claims.py, and gather the claims in one table."""

from importlib import import_module
from typing import TYPE_CHECKING

import pandas as pd

from common.judging import Claim
from common.verdict import as_table, write_claims
from steps.artifacts import load_table
from steps.logs import producing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def judged(figure: str, topic: str, table: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim. A user's figure is named DATASET/FIGURE."""
    if "obstacle" in table.attrs:
        claims = [Claim("All its claims: the figure cannot be drawn from these rows")]
    else:
        judge = import_module(f"{topic}.claims").CLAIMS[figure.rpartition("/")[2]]
        claims = list(judge(table, **table.attrs))
    return pd.DataFrame({"figure": figure} | vars(claim) for claim in claims)


if __name__ == "__main__":
    with producing(snakemake):
        params = snakemake.params
        tables = zip(params.topics.items(), snakemake.input.tables, strict=True)
        claims = pd.concat(judged(name, topic, load_table(path)) for (name, topic), path in tables)
        write_claims(as_table(claims, params.figures, params.too_small), snakemake.output[0])
