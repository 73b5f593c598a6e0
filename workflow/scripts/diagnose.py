"""Diagnose one of the user's data sets."""

from pathlib import Path
from typing import Any

from imblogit.diagnosis.run import diagnose
from imblogit.receipts import record
from imblogit.workflow.jobs import logged

snakemake: Any

with logged(snakemake):
    files = {key: Path(path) for key, path in snakemake.input.items() if key != "code"}
    diagnose(out=Path(snakemake.output.page).parent, **snakemake.params.options | files)
    for path in snakemake.output:
        record(path)
