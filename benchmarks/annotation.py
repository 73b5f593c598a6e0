"""Cell annotation beside CellTypist: python benchmarks/annotation.py DATA PYTHON.

PYTHON is that of an environment with `pip install celltypist 'scikit-learn<1.7'`.
"""

import json
import logging
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData
from sklearn.metrics import f1_score, recall_score

import imblogit
from common.seeds import stream

# Studies name and cut their types differently, and agree on these. Other cells are not scored.
LINEAGES = {
    "myeloid": [
        "CD14 Mono",
        "CD16 Mono",
        "DC",
        "pDC",
        "Mono_CD14",
        "Mono_CD16",
        "Dendritic",
        "CD14+ Monocyte",
    ],
    "B": ["B", "B Activated", "CD19+ B"],
    "NK": ["NK", "CD56+ NK"],
    "T": ["CD4 Naive T", "CD4 Memory T", "CD8 T", "T activated", "T_CD4", "T_CD8"],
}
UNSEEN = {"myeloid": LINEAGES["myeloid"], "B": LINEAGES["B"], "cytotoxic": ["NK", "CD8 T", "T_CD8"]}


def labelled(cells: AnnData, column: str) -> AnnData:
    return AnnData(
        cells.X, cells.obs[[column]].astype(str).set_axis(["label"], axis=1), cells.var[[]]
    )


def lineage(labels: pd.Series) -> pd.Series:
    names = {label: name for name, members in LINEAGES.items() for label in members}
    labels = pd.Series(np.asarray(labels, object))
    return labels.map(names).mask(labels.str.match(r"CD[48]\+"), "T").fillna("other")


def predictions(reference: AnnData, query: AnnData, python: str) -> dict[str, pd.Series]:
    with TemporaryDirectory() as folder:
        reference.copy().write_h5ad(Path(folder, "reference.h5ad"))
        query.copy().write_h5ad(Path(folder, "query.h5ad"))
        peer = [python, Path(__file__).with_name("celltypist_peer.py"), folder]
        subprocess.run(peer, check=True, capture_output=True)
        found = {"CellTypist": json.loads(Path(folder, "peer.json").read_text())["predicted"]}
    model = imblogit.diagnose(reference, label="label").model
    return found | {
        name: model.predict(query, objective=name).predicted for name in ("balanced", "f1")
    }


def transfers(studies: dict[str, AnnData], python: str) -> Iterator[dict[str, object]]:
    for source, target in [("CTRL", "STIM"), ("STIM", "CTRL")]:
        truth = studies[target].obs.label
        for method, found in predictions(studies[source], studies[target], python).items():
            error = 1 - recall_score(truth, found, average="macro")
            scores = {"balanced error": error, "macro-F1": f1_score(truth, found, average="macro")}
            yield {"task": f"{source} to {target}", "method": method} | scores
    for source, target in [("ifnb", "protocols"), ("ifnb", "68k"), ("protocols", "68k")]:
        scored = (truth := lineage(studies[target].obs.label)) != "other"
        for method, found in predictions(studies[source], studies[target], python).items():
            pair, macro = (
                (truth[scored], lineage(found)[scored]),
                {"labels": list(LINEAGES), "average": "macro"},
            )
            scores = {
                "balanced error": 1 - recall_score(*pair, **macro),
                "macro-F1": f1_score(*pair, **macro),
            }
            yield {"task": f"{source} to {target}, lineages", "method": method} | scores


def unseen(cells: AnnData, names: list[str], run: int) -> dict[str, float]:
    """60% of the cells, less these types, are the reference, and the other 40% the query."""
    training = stream("annotation", run).uniform(size=cells.n_obs) < 0.6
    result = imblogit.diagnose(cells[training & ~cells.obs.label.isin(names)], label="label")
    flagged, labels = result.model.predict(cells[~training]).unfamiliar, cells.obs.label[~training]
    known = labels.isin(result.classes.index)
    return {
        "unseen flagged": flagged[labels.isin(names)].mean(),
        "known flagged": flagged[known].mean(),
    }


def main(data: Path, python: str) -> None:
    logging.disable(logging.WARNING)
    ifnb = sc.read_h5ad(data / "ifnb-subset.h5ad")
    studies = {
        name: labelled(ifnb[ifnb.obs.stim == name], "seurat_annotations")
        for name in ("CTRL", "STIM")
    }
    studies["ifnb"] = labelled(ifnb, "seurat_annotations")
    studies["protocols"] = labelled(sc.read_h5ad(data / "pbmc-protocols.h5ad"), "cell_type")
    studies["68k"] = labelled(sc.datasets.pbmc68k_reduced().raw.to_adata(), "bulk_labels")
    print(pd.DataFrame(transfers(studies, python)).to_markdown(index=False, floatfmt=".3f"))
    flags = pd.DataFrame(
        {"study": study, "taken out": kind} | unseen(studies[study], names, run)
        for study in ("CTRL", "STIM", "protocols")
        for kind, names in UNSEEN.items()
        for run in range(3)
    )
    print(f"\n{flags.groupby(['study', 'taken out']).mean().round(3)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
