"""Diagnose one of the user's data sets."""

from pathlib import Path
from typing import Any

from imblogit.diagnosis.run import diagnose
from imblogit.receipts import record
from imblogit.workflow.jobs import producing

snakemake: Any

with producing(snakemake):
    options = snakemake.params.options
    files = {key: Path(path) for key, path in snakemake.input.items() if key in options}
    diagnose(out=Path(snakemake.output.page).parent, **options | files)
    for path in snakemake.output:
        record(path)
