"""CellTypist at its defaults, on scanpy's 2,000 variable genes: PYTHON celltypist_peer.py FOLDER.

It needs an older scikit-learn than we do, so it runs in an environment of its own. FOLDER has
reference.h5ad, with the column `label`, and query.h5ad. It gets peer.json. With `--weighted`, that
also has the predictions of class-weighted logistic regression on those genes that both files have.
"""

import json
import sys
import time
from pathlib import Path

import celltypist
import scanpy as sc
from sklearn.linear_model import LogisticRegression


def normalised(path: Path) -> sc.AnnData:
    cells = sc.read_h5ad(path)
    if cells.X.max() > 20 or not (cells.X.data % 1).any():
        sc.pp.normalize_total(cells, target_sum=1e4)
        sc.pp.log1p(cells)
    return cells


folder = Path(sys.argv[1])
start = time.perf_counter()
reference = normalised(folder / "reference.h5ad")
if reference.n_vars > 2000:
    sc.pp.highly_variable_genes(reference, n_top_genes=2000, subset=True)
model = celltypist.train(reference, "label", check_expression=False)
answer = {"seconds": time.perf_counter() - start}

query = normalised(folder / "query.h5ad")
answer["predicted"] = celltypist.annotate(query, model).predicted_labels.predicted_labels.tolist()
if "--weighted" in sys.argv:
    genes = reference.var_names.intersection(query.var_names)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    regression.fit(reference[:, genes].X, reference.obs.label)
    answer["weighted"] = regression.predict(query[:, genes].X).tolist()
(folder / "peer.json").write_text(json.dumps(answer))
