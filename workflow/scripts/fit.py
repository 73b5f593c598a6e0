"""Run one shard of a figure's experiment. Each run has a random stream of its own."""

from typing import Any

import pandas as pd

from imblogit.errors import NotSeparableError
from imblogit.seeds import stream
from imblogit.workflow.artifacts import load_dataset, save_table
from imblogit.workflow.jobs import function, logged

snakemake: Any

with logged(snakemake):
    params, figure = snakemake.params, snakemake.wildcards.figure
    experiment = function(params.function)
    data = [load_dataset(path) for path in snakemake.input.data]
    try:
        runs = [
            experiment(stream(params.seed, figure, run), *data, **params.settings).assign(run=run)
            for run in params.runs
        ]
    except NotSeparableError as error:
        raise ValueError(
            f"The settings under figures.{figure} gave an inseparable sample, which has no margin. "
            "Use fewer rows per feature, or more signal."
        ) from error
    save_table(pd.concat(runs, ignore_index=True), snakemake.output[0])
