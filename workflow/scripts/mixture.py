"""Draw the synthetic mixture."""

from typing import Any

from imblogit.seeds import stream
from imblogit.sources.mixture import gaussian_mixture
from imblogit.workflow.artifacts import save_dataset
from imblogit.workflow.jobs import producing

snakemake: Any

with producing(snakemake):
    rng = stream(snakemake.params.seed, "mixture")
    save_dataset(gaussian_mixture(rng, **snakemake.params.settings), snakemake.output[0])
