"""Diagnose one of the user's data sets."""

from pathlib import Path
from typing import TYPE_CHECKING

from imblogit.pipelines.diagnose import diagnose
from imblogit.report.page import TEMPLATES
from steps.logs import producing
from steps.provenance import used

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

if __name__ == "__main__":
    with producing(snakemake):
        options = snakemake.params.settings
        for template in TEMPLATES:
            used(template)
        files = {key: Path(path) for key, path in snakemake.input.items() if key in options}
        print(diagnose(out=Path(snakemake.output.page).parent, **options | files))
