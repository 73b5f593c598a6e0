"""The experiments on ifnb, run on a user's data set."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from numpy.random import Generator

from common.dataset import Dataset
from common.seeds import stream
from common.tables import stacked
from forecasts.fit import repeated_learning_curves
from imblogit.core.errors import InputError
from real_data.fit import real_rebalancing, real_reliability
from steps import run
from steps.artifacts import load_dataset, save_table
from steps.logs import producing
from truncation.fit import real_logits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def logits(rng: Generator, data: Dataset, **settings: Any) -> pd.DataFrame:
    return real_logits(rng, data.halved(rng), **settings)


FITS: run.Functions = {
    "logits": logits,
    "rebalancing": real_rebalancing,
    "reliability": real_reliability,
    "learning_curves": repeated_learning_curves,
}


def fitted(experiment: str, data: Dataset, *, seed: int, **settings: Any) -> pd.DataFrame:
    """If the rows cannot give the experiment, an empty table whose `obstacle` says why."""
    try:
        fits = FITS[experiment](stream(seed, experiment), data, **settings)
    except InputError as error:
        obstacle = " ".join(f"This figure cannot be drawn from {data.source}. {error}".split())
        return stacked(pd.DataFrame(columns=["run"]), obstacle=obstacle)
    return fits if "run" in fits else fits.assign(run=0)


if __name__ == "__main__":
    with producing(snakemake):
        data = load_dataset(snakemake.input.data)
        fits = fitted(snakemake.params.experiment, data, **snakemake.params.settings)
        save_table(fits, snakemake.output[0])
