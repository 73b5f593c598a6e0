"""Read, check, preprocess and split ifnb (Kang et al. 2018)."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scanpy as sc
from anndata import AnnData, read_h5ad
from numpy.random import Generator
from scipy import sparse

from common.dataset import Dataset, select
from data.archives import members
from data.seurat import read_seurat
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.files import reading
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# The archive has no published checksum, so the full data is known by its stimulated cells.
_FULL = {"cells": 7451, "CD4 Naive T": 1526, "CD4 Memory T": 903, "non-zero counts": 5_161_421}
# (condition, cell type), as SeuratData and as pertpy name them.
_COLUMNS = [("stim", "seurat_annotations"), ("label", "cell_type")]


def ifnb(rng: Generator, path: Path, *, classes: list[str], genes: int, full: bool) -> Dataset:
    X, types, source = stimulated_cells(path, genes, must_be_full=full)
    return select(X, types, classes, source, rng)


def stimulated_cells(
    path: Path, genes: int, must_be_full: bool = False
) -> tuple[Array, Array, str]:
    """Log-normalised variable genes, cell types, and an honest name for the data."""
    cells = read_cells(path)
    columns = next((pair for pair in _COLUMNS if set(pair) <= set(cells.obs)), None)
    if columns is None:
        raise InputError(f"{path} is not ifnb: it lacks the columns stim and seurat_annotations.")
    cells = cells[cells.obs[columns[0]].astype(str).str.upper() == "STIM"].copy()
    if not cells.n_obs:
        raise InputError(f"{path} has no stimulated cells: {columns[0]} is never STIM.")
    cells.X = sparse.csr_matrix(cells.X, dtype=np.float64)
    if not cells.X.data.min() >= 0:
        raise InputError(f"{path} has negative or missing values; counts or log-counts are needed.")
    types = cells.obs[columns[1]].astype(str).to_numpy(str)

    found = {name: np.sum(types == name) for name in _FULL}
    found |= {"cells": cells.n_obs, "non-zero counts": cells.X.count_nonzero()}
    source = "ifnb (Kang et al. 2018), stimulated cells"
    if found != _FULL:
        if must_be_full:
            differences = [
                f"{found[k]:,} {k}, not {n:,}" for k, n in _FULL.items() if found[k] != n
            ]
            raise InputError(
                f"{path} is not the published ifnb: it has {'; '.join(differences)}. "
                "Delete it to download it again."
            )
        source = f"{path.name}, not the full ifnb: {cells.n_obs:,} stimulated cells against 7,451"

    if np.all(cells.X.data % 1 == 0):
        sc.pp.normalize_total(cells, target_sum=1e4)
        sc.pp.log1p(cells)
    sc.pp.highly_variable_genes(cells, n_top_genes=genes, subset=True)
    return cells.X.toarray(), types, source


def read_cells(path: Path) -> AnnData:
    suffix = path.suffix.lower()
    if suffix == ".h5ad":
        with reading(path, "an AnnData file"):
            return read_h5ad(path)
    if suffix in (".rda", ".rdata"):
        content = path.read_bytes()
    else:
        content = members(path, r"data/ifnb\.rda").popitem()[1]
    with reading(path, "a Seurat object"):
        return read_seurat(content)


if __name__ == "__main__":
    run.data(snakemake, ifnb)
