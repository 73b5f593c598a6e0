"""What a script does when a rule runs it: the rule STEP_NAME calls the script's function NAME.

Each takes the script's globals, among which Snakemake has put the job.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from common.artifacts import load_dataset, load_table, save_dataset, save_table
from common.dataset import Dataset
from common.jobs import blaming_settings, producing
from common.seeds import stream

Script = dict[str, Any]


def data(source: Callable[..., Dataset], script: Script) -> None:
    with producing(job := script["snakemake"]):
        settings = dict(job.params.settings)
        rng = stream(settings.pop("seed"), settings.get("corpus", job.rule))
        save_dataset(source(rng, *map(Path, job.input), **settings), job.output[0])


def fit(script: Script) -> None:
    """One shard of the figure's runs. Each run has a random stream of its own."""
    name = (job := script["snakemake"]).rule.removeprefix("fit_")
    with producing(job):
        settings, inputs = dict(job.params.settings), [load_dataset(path) for path in job.input]
        seed, runs = settings.pop("seed"), range(settings.pop("runs", 1))
        with blaming_settings(name):
            fits = [
                script[name](stream(seed, name, run), *inputs, **settings).assign(run=run)
                for run in runs[int(job.wildcards.get("shard", 0)) :: job.params.get("shards", 1)]
            ]
        save_table(pd.concat(fits, ignore_index=True), job.output[0])


def theory(script: Script) -> None:
    """The figure's table. Its `attrs` are the settings, and the facts that the steps found."""
    name = (job := script["snakemake"]).rule.removeprefix("theory_")
    with producing(job):
        shards, settings = [load_table(path) for path in job.input], job.params.settings
        # In run order, so that sums do not depend on the number of shards.
        fits = shards and [pd.concat(shards).sort_values("run", kind="stable", ignore_index=True)]
        with blaming_settings(name):
            table = script[name](*fits, **settings)
        table.attrs = settings | (fits[0].attrs if fits else {}) | table.attrs
        save_table(table, job.output[0])


def claims(script: Script) -> None:
    """The claims of all the topic's figures."""
    with producing(job := script["snakemake"]):
        found = []
        for name, table in ((Path(path).stem, load_table(path)) for path in job.input):
            with blaming_settings(name):
                found += [{"figure": name} | vars(c) for c in script[name](table, **table.attrs)]
        save_table(pd.DataFrame(found), job.output[0])
