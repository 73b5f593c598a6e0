"""Predictions written into an AnnData, beside whatever its owner keeps there."""

from typing import Any

import numpy as np
import pandas as pd

from imblogit.annotation import notes
from imblogit.annotation.prediction import Prediction
from imblogit.annotation.source import Source
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option

COLUMNS = ["predicted", "probability", "unfamiliar", "novelty"]
PROBABILITIES = "probabilities"
RECORD = "imblogit"


def refuse_replacing(adata: Any, prefix: str) -> None:
    """`adata` needs only obs, obsm and uns."""
    if "/" in prefix:
        raise InputError(f"{option('prefix')} cannot hold a /, which AnnData's files do not allow.")
    taken = [f"{prefix}{name}" for name in COLUMNS if f"{prefix}{name}" in adata.obs]
    if f"{prefix}{PROBABILITIES}" in adata.obsm:
        taken.append(f"{prefix}{PROBABILITIES}")
    written = _written(adata, prefix)
    if written is None and f"{prefix}{RECORD}" in adata.uns:
        taken.append(f"{prefix}{RECORD}")
    if theirs := [name for name in taken if name not in (written or [])]:
        raise InputError(
            f"The cells already have {listing(theirs)}, which would be overwritten. Choose other "
            f"names with {option('prefix', 'new_')}, or remove those."
        )


def write_annotations(
    adata: Any, prediction: Prediction, classes: Array, source: Source, prefix: str
) -> None:
    table = prediction.table
    labels = source.labels(classes)
    codes = pd.Index(classes).get_indexer(table.predicted)
    columns = {name: table[name].to_numpy() for name in COLUMNS if name in table}
    columns["predicted"] = pd.Categorical.from_codes(codes, labels)
    # An earlier model may have written a column that this one does not.
    for name in _written(adata, prefix) or []:
        if name in adata.obs and name.removeprefix(prefix) not in columns:
            del adata.obs[name]
    for name, values in columns.items():
        adata.obs[f"{prefix}{name}"] = values

    probabilities = table[[f"p_{name}" for name in classes]]
    probabilities = probabilities.set_axis(_keys(labels), axis=1).set_axis(adata.obs.index)
    adata.obsm[f"{prefix}{PROBABILITIES}"] = probabilities
    record = {
        "written": [f"{prefix}{name}" for name in [*columns, PROBABILITIES]],
        "notes": notes.lines(prediction),
    }
    if prediction.samples:
        record["shares"] = prediction.shares().astype({"sample": str})
    adata.uns[f"{prefix}{RECORD}"] = record


def _keys(classes: Any) -> list[str]:
    """AnnData's files allow no / in a name, so it becomes the look-alike division slash."""
    return [str(name).replace("/", "\N{DIVISION SLASH}") for name in classes]


def _written(adata: Any, prefix: str) -> list[str] | None:
    """The names that an earlier annotation wrote, but for predictions that were edited since."""
    record = adata.uns.get(f"{prefix}{RECORD}")
    if not (isinstance(record, dict) and "written" in record):
        return None
    predicted = f"{prefix}predicted"
    return [name for name in record["written"] if name != predicted or not _edited(adata, prefix)]


def _edited(adata: Any, prefix: str) -> bool:
    """As written, each row's `probability` is that of its `predicted` class."""
    probabilities = adata.obsm.get(f"{prefix}{PROBABILITIES}")
    names = [f"{prefix}predicted", f"{prefix}probability"]
    if not (isinstance(probabilities, pd.DataFrame) and set(names) <= set(adata.obs)):
        return True
    codes, classes = pd.factorize(adata.obs[names[0]], use_na_sentinel=False)
    columns = probabilities.columns.get_indexer(_keys(classes))[codes]
    own = probabilities.to_numpy()[np.arange(len(codes)), columns]
    return bool(np.any(columns < 0) or not np.array_equal(own, adata.obs[names[1]]))
