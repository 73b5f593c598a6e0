"""Turn the images or texts that one figure needs into features."""

from pathlib import Path
from typing import Any

from imblogit.seeds import stream
from imblogit.sources.embedding import choose_rows, with_network, with_precomputed
from imblogit.workflow.artifacts import save_dataset
from imblogit.workflow.jobs import function, producing

snakemake: Any

with producing(snakemake):
    params, network = snakemake.params, dict(snakemake.params.network)
    corpus = function(f"sources.corpora.{params.corpus}")(Path(snakemake.input.archive))
    rng = stream(params.seed, params.corpus)
    data = choose_rows(rng, corpus, rows=network.pop("rows_per_class"), **params.settings)
    if snakemake.input.features:
        data = with_precomputed(data, corpus, Path(snakemake.input.features))
    else:
        data = with_network(data, corpus, Path("resources/embeddings"), **network)
    save_dataset(data, snakemake.output[0])
