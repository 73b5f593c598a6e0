"""Run one shard of a figure's experiment. Each run has a random stream of its own."""

from typing import Any

import pandas as pd

from imblogit.seeds import stream
from imblogit.workflow.artifacts import load_dataset, save_table
from imblogit.workflow.jobs import function, producing

snakemake: Any

with producing(snakemake):
    params, figure = snakemake.params, snakemake.wildcards.figure
    experiment = function(params.function)
    data = [load_dataset(path) for path in snakemake.input.data]
    runs = [
        experiment(stream(params.seed, figure, run), *data, **params.settings).assign(run=run)
        for run in params.runs
    ]
    save_table(pd.concat(runs, ignore_index=True), snakemake.output[0])
