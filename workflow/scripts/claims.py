"""Gather the topics' claims into one table and one page."""

from typing import Any

import pandas as pd

from common.artifacts import load_table
from common.jobs import producing
from common.receipts import recorded
from common.verdict import as_page, as_table

snakemake: Any

with producing(snakemake):
    claims = as_table(pd.concat(map(load_table, snakemake.input)), *snakemake.params)
    with recorded(snakemake.output.csv) as draft:
        claims.to_csv(draft, index=False, float_format="%.6g")
    with recorded(snakemake.output.html) as draft:
        draft.write_text(as_page(claims), encoding="utf-8")
