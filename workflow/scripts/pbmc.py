"""Split scanpy's bundled PBMC data."""

from typing import Any

from imblogit.seeds import stream
from imblogit.sources.cells import pbmc
from imblogit.workflow.artifacts import save_dataset
from imblogit.workflow.jobs import producing

snakemake: Any

with producing(snakemake):
    rng = stream(snakemake.params.seed, "pbmc")
    save_dataset(pbmc(rng, minority=snakemake.params.minority), snakemake.output[0])
