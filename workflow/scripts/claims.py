"""Measure every claim of every figure. A figure without a table is not tested."""

from pathlib import Path
from typing import Any

from imblogit.claims.summary import as_page, as_table
from imblogit.receipts import recorded
from imblogit.workflow.artifacts import load_table
from imblogit.workflow.jobs import blaming_settings, function, producing

snakemake: Any

with producing(snakemake):
    tables = {Path(path).stem: load_table(path) for path in snakemake.input.tables}
    found: dict[str, Any] = dict.fromkeys(snakemake.params.checks)
    for name, table in tables.items():
        check = snakemake.params.checks[name]
        with blaming_settings(name):
            found[name] = list(function(check["function"])(table, **check["settings"]))
    claims = as_table(found, snakemake.params.too_small)
    with recorded(snakemake.output.csv) as draft:
        claims.to_csv(draft, index=False, float_format="%.6g")
    with recorded(snakemake.output.html) as draft:
        draft.write_text(as_page(claims), encoding="utf-8")
