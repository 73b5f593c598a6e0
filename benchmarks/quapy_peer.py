"""QuaPy's quantifiers, on logistic regression: PYTHON quapy_peer.py FOLDER.

FOLDER has data.npz, with the training rows `X` and their classes `y`, the `query`, and the rows of
the query that make up each of the `samples`. It gets peer.npz, with each method's shares.
"""

import sys
from pathlib import Path

import numpy as np
from quapy.method.aggregative import EMQ, PACC, KDEyML
from sklearn.linear_model import LogisticRegression

folder = Path(sys.argv[1])
data = dict(np.load(folder / "data.npz"))
methods = {
    "EMQ": EMQ(LogisticRegression(max_iter=1000)),
    "EMQ, recalibrated": EMQ(LogisticRegression(max_iter=1000), val_split=5, calib="bcts"),
    "PACC": PACC(LogisticRegression(max_iter=1000)),
    "KDEy": KDEyML(LogisticRegression(max_iter=1000)),
}
shares = {}
for name, method in methods.items():
    method.fit(data["X"], data["y"])
    shares[name] = [method.predict(data["query"][rows]) for rows in data["samples"]]
np.savez(folder / "peer.npz", **shares)
