"""Read, check, preprocess and split ifnb."""

from pathlib import Path
from typing import Any

from imblogit.seeds import stream
from imblogit.sources.cells import ifnb
from imblogit.workflow.artifacts import save_dataset
from imblogit.workflow.jobs import producing

snakemake: Any

with producing(snakemake):
    params = snakemake.params
    rng, path = stream(params.seed, "ifnb"), Path(snakemake.input.cells)
    data = ifnb(rng, path, must_be_full=params.downloaded, **params.settings)
    save_dataset(data, snakemake.output[0])
