"""Diagnose one of the user's data sets."""

from pathlib import Path
from typing import Any

from common.jobs import producing
from common.receipts import record
from common.recipes import used
from imblogit.diagnosis.report import TEMPLATES
from imblogit.diagnosis.run import diagnose

snakemake: Any

with producing(snakemake):
    options = snakemake.params.settings
    for template in TEMPLATES:
        used(template)
    files = {key: Path(path) for key, path in snakemake.input.items() if key in options}
    print(diagnose(out=Path(snakemake.output.page).parent, **options | files))
    for path in snakemake.output:
        record(path)
