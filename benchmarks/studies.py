"""Pairs of a reference and a query of cells, each with its types in obs["label"]."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData
from scipy import sparse

from common.seeds import stream

Pair = tuple[AnnData, AnnData]

# Studies of blood name and cut their types differently, and agree on these.
LINEAGES = {
    "myeloid": "CD14 Mono|CD16 Mono|DC|pDC|Mono_CD14|Mono_CD16|Dendritic|CD14. Monocyte",
    "B": "B|B Activated|CD19. B",
    "NK": "NK|CD56. NK",
    "T": r"CD4 Naive T|CD4 Memory T|CD8 T|T activated|T_CD4|T_CD8|CD[48]\+.*",
}
# The finest types that ifnb and the protocols share.
_AS_IN_PROTOCOLS = {
    "CD14 Mono": "Mono_CD14",
    "CD16 Mono": "Mono_CD16",
    "CD4 Naive T": "T_CD4",
    "CD4 Memory T": "T_CD4",
    "B": "B",
    "B Activated": "B",
    "NK": "NK",
    "DC": "DC",
    "Mk": "MK",
}
_NO_TYPE = ["Unknown", "Ambiguous"]
# A type with fewer cells cannot be both learnt and tested.
_FEWEST_CELLS = 10
_HELD_OUT_MOUSE = "20180424_BZ14_control"
# The eight tasks that are not of blood.
TISSUES = [
    "Zeisel to Tasic",
    "Tasic to Zeisel",
    "human to mouse",
    "mouse to human",
    "STARmap, a new mouse",
    "MERFISH",
    "kidney",
    "endocrinogenesis",
]


def lineage(labels: pd.Series) -> pd.Series:
    labels = pd.Series(np.asarray(labels, object))
    lineages = pd.Series("other", labels.index, object)
    for name, members in LINEAGES.items():
        lineages[labels.str.fullmatch(members)] = name
    return lineages


@cache
def studies(data: Path) -> dict[str, AnnData]:
    ifnb = _labelled(sc.read_h5ad(data / "ifnb-subset.h5ad"), "seurat_annotations")
    files = {
        "protocols": "pbmc-protocols",
        "Zeisel": "cells/interneurons_zeisel",
        "Tasic": "cells/interneurons_tasic",
        "human": "cells/pancreas_baron_human",
        "mouse": "cells/pancreas_baron_mouse",
        "STARmap": "cells/starmap_mpfc",
        "MERFISH": "cells/merfish_poa",
        "kidney": "cells/kidney_young",
        "endocrinogenesis": "cells/endocrinogenesis",
    }
    return {
        "ifnb": ifnb,
        "CTRL": ifnb[ifnb.obs.stim == "CTRL"].copy(),
        "STIM": ifnb[ifnb.obs.stim == "STIM"].copy(),
        "68k": _labelled(sc.datasets.pbmc68k_reduced().raw.to_adata(), "bulk_labels"),
        **{name: _labelled(sc.read_h5ad(data / f"{file}.h5ad")) for name, file in files.items()},
    }


def halves(cells: AnnData, run: int = 0) -> Pair:
    """Each type is split evenly, at random."""
    order = pd.Series(stream("halves", run).uniform(size=cells.n_obs), cells.obs_names)
    first = (order.groupby(cells.obs.label).rank(pct=True) <= 0.5).to_numpy()
    return cells[first].copy(), cells[~first].copy()


def within(data: Path) -> dict[str, Pair]:
    names = "CTRL", "protocols", "Tasic", "STARmap", "MERFISH", "kidney", "endocrinogenesis"
    return {name: halves(studies(data)[name]) for name in names}


def between(data: Path) -> dict[str, Pair]:
    """The query is of another study, condition, species, protocol or animal."""
    return {name: (first.copy(), second.copy()) for name, first, second in _between(studies(data))}


def _between(cells: dict[str, AnnData]) -> Iterator[tuple[str, AnnData, AnnData]]:
    for first, second in [("CTRL", "STIM"), ("Zeisel", "Tasic"), ("human", "mouse")]:
        yield f"{first} to {second}", cells[first], cells[second]
        yield f"{second} to {first}", cells[second], cells[first]

    mice = cells["STARmap"]
    held_out = mice.obs.donor == _HELD_OUT_MOUSE
    yield "STARmap, a new mouse", mice[~held_out], mice[held_out]
    protocols = cells["protocols"]
    five_prime = protocols.obs.protocol == "5p"
    yield "3' to 5'", protocols[~five_prime], protocols[five_prime]

    ifnb = _relabelled(cells["CTRL"], cells["CTRL"].obs.label.map(_AS_IN_PROTOCOLS))
    shared = protocols[protocols.obs.label.isin(ifnb.obs.label)]
    yield "CTRL to protocols", ifnb, shared
    yield "protocols to CTRL", shared, ifnb
    for name in ("CTRL", "protocols"):
        pair = [_by_lineage(cells[each]) for each in (name, "68k")]
        yield f"{name} to 68k", pair[0], pair[1]


def _labelled(cells: AnnData, column: str = "cell_type") -> AnnData:
    labels = cells.obs[column].astype(str)
    is_type = ~labels.isin(_NO_TYPE) & (labels.map(labels.value_counts()) >= _FEWEST_CELLS)
    return _relabelled(cells, labels.where(is_type))


def _by_lineage(cells: AnnData) -> AnnData:
    lineages = lineage(cells.obs.label)
    return _relabelled(cells, lineages.where(lineages != "other"))


def _relabelled(cells: AnnData, labels: pd.Series) -> AnnData:
    """Cells with no label are dropped."""
    obs = cells.obs.filter(["donor", "stim", "protocol"]).assign(label=labels.to_numpy(object))
    return AnnData(cells.X, obs, cells.var[[]])[labels.notna().to_numpy()].copy()


def thinned(cells: AnnData, rate: float) -> AnnData:
    """As if each molecule had been caught with this probability."""
    cells = cells.copy()
    counts = stream("thinned", rate).binomial(cells.X.data.astype(int), rate)
    cells.X.data = counts.astype(cells.X.dtype)
    return cells


def barcodes(cells: AnnData, count: int, molecules: int) -> AnnData:
    """Droplets that hold no cell, but about this many molecules from the cells' mixed contents."""
    profile = np.ravel(cells.X.sum(axis=0)) / cells.X.sum()
    X = sparse.csr_matrix(stream("barcodes").poisson(molecules * profile, (count, len(profile))))
    obs = pd.DataFrame({"label": "empty"}, [f"empty{number}" for number in range(count)])
    return AnnData(X.astype(cells.X.dtype), obs, cells.var)


def balanced_error(truth: pd.Series, predicted: pd.Series) -> float:
    truth = np.asarray(truth, object)
    return pd.Series(np.asarray(predicted, object) != truth).groupby(truth).mean().mean()
