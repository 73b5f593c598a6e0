"""Split the PBMC data (Zheng et al. 2017) that is bundled with scanpy."""

from typing import TYPE_CHECKING

import numpy as np
import scanpy as sc
from numpy.random import Generator

from common.dataset import Dataset, select
from imblogit.core.errors import InputError, unknown
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def pbmc(rng: Generator, *, minority: str) -> Dataset:
    """One cell type against the rest, on the scaled genes that scanpy ships."""
    cells = sc.datasets.pbmc68k_reduced()
    types = cells.obs["bulk_labels"].to_numpy(str)
    if minority not in types:
        raise InputError(unknown("PBMC cell type", minority, np.unique(types)))
    labels = np.where(types == minority, minority, "other cells")
    source = "pbmc68k_reduced (Zheng et al. 2017), as bundled with scanpy"
    return select(np.asarray(cells.X), labels, ["other cells", minority], source, rng)


if __name__ == "__main__":
    run.data(snakemake, pbmc)
