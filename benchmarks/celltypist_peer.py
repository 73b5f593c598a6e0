"""CellTypist at its defaults, on scanpy's 2,000 variable genes: PYTHON celltypist_peer.py FOLDER.

It needs an older scikit-learn than we do, so it runs in an environment of its own. FOLDER has
reference.h5ad, with raw counts and the column `label`, and query.h5ad. It gets peer.json.
"""

import json
import sys
import time
from pathlib import Path

import celltypist
import scanpy as sc


def normalised(path: Path) -> sc.AnnData:
    cells = sc.read_h5ad(path)
    if not (cells.X.data % 1).any():
        sc.pp.normalize_total(cells, target_sum=1e4)
        sc.pp.log1p(cells)
    return cells


folder, start = Path(sys.argv[1]), time.perf_counter()
reference = normalised(folder / "reference.h5ad")
sc.pp.highly_variable_genes(reference, n_top_genes=2000, subset=True)
model = celltypist.train(reference, "label", check_expression=False)
seconds = time.perf_counter() - start
found = celltypist.annotate(normalised(folder / "query.h5ad"), model).predicted_labels
answer = {"seconds": seconds, "predicted": found.predicted_labels.tolist()}
(folder / "peer.json").write_text(json.dumps(answer))
