"""What a script does when a rule runs it.

A script ends with a table from each figure's name to its function, and the rule's `figure` chooses.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from common.dataset import Dataset
from common.seeds import stream
from common.tables import stacked
from steps.artifacts import load_dataset, load_table, save_dataset, save_table
from steps.logs import Job, blaming_settings, inputs, producing

Functions = Mapping[str, Callable[..., pd.DataFrame]]


def data(job: Job, source: Callable[..., Dataset]) -> None:
    """Make a data set from the input files. The rule's `stream` names its random draws."""
    with producing(job):
        settings = dict(job.params.settings)
        rng = stream(settings.pop("seed"), job.params.stream)
        save_dataset(source(rng, *map(Path, inputs(job)), **settings), job.output[0])


def fit(job: Job, functions: Functions) -> None:
    """Make one shard of the figure's runs. Each run has a random stream of its own."""
    with producing(job):
        figure = job.params.figure
        settings = dict(job.params.settings)
        seed = settings.pop("seed")
        first = int(job.wildcards.get("shard", 0))
        runs = range(first, settings.pop("runs", 1), job.params.get("shards", 1))
        datasets = [load_dataset(path) for path in inputs(job)]
        fits = []
        with blaming_settings(figure):
            for run in runs:
                rng = stream(seed, figure, run)
                fits.append(functions[figure](rng, *datasets, **settings).assign(run=run))
        save_table(stacked(*fits, **fits[0].attrs), job.output[0])


def theory(job: Job, functions: Functions) -> None:
    """Make the figure's table. Its `attrs` are the settings, and the facts that the steps found."""
    with producing(job):
        figure = job.params.figure
        settings = job.params.settings
        shards = [load_table(path) for path in inputs(job)]
        fits = [_in_run_order(shards)] if shards else []
        facts = shards[0].attrs if shards else {}
        if "obstacle" in facts:
            table = shards[0]
        else:
            with blaming_settings(figure):
                table = functions[figure](*fits, **settings)
        table.attrs = settings | facts | table.attrs
        save_table(table, job.output[0])


def _in_run_order(shards: list[pd.DataFrame]) -> pd.DataFrame:
    """So that sums do not depend on the number of shards."""
    fits = stacked(*shards, **shards[0].attrs)
    return fits.sort_values("run", kind="stable", ignore_index=True)
