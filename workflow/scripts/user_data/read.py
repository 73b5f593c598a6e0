"""Two classes of a user's data, read and preprocessed as `imblogit diagnose` does it."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from common.dataset import Dataset, first_rows
from common.seeds import stream
from common.simulation import max_margin
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, NotSeparableError, PrecisionError, listing
from imblogit.core.matrices import dense
from imblogit.diagnosis.reading import Selection, read_training, training_views
from imblogit.diagnosis.targets import against_the_rest
from imblogit.estimators.copies import originals
from imblogit.estimators.robust import Units
from imblogit.forecasting.margins import soft_margin_C
from imblogit.preprocessing.steps import Preprocessing
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import Layout
from steps.artifacts import save_dataset
from steps.logs import producing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# Of a class with this many rows, a third still shows the class's error to about ±0.1 at worst.
_ENOUGH_ROWS = 100
# The rows drawn of each class hold at most this many numbers, which is 200 MB.
_MOST_ENTRIES = 25_000_000


def two_classes(rng: Generator, options: Mapping[str, Any], rows: int) -> Dataset:
    """`options` are an entry of the config's `datasets`. At most `rows` rows of a class are kept.

    The data set is not split, and its `source` says all that was done to it.
    """
    table, view = _read(options)
    labels, choice = _two_labels(_spelt_out(table.labels))
    classes = pd.Series(labels).value_counts().index.tolist()
    codes = (labels == classes[1]).astype(int)
    steps, values, _ = Preprocessing.fit(
        table.sheet, options.get("normalise"), options.get("top_features")
    )
    kept = _sample(rng, codes, min(rows, max(_MOST_ENTRIES // values.width, _ENOUGH_ROWS)))
    X = dense(values[kept].load())
    notes = []
    if len(kept) < len(codes):
        drawn, whole = np.bincount(codes[kept]), np.bincount(codes)
        notes.append(f"{drawn[0]:,} + {drawn[1]:,} of its {whole[0]:,} + {whole[1]:,} rows")

    # A row with a copy in training would be tested on itself.
    units = Units.of(X)
    distinct = np.unique(originals(units.apply(X), units.surprise, codes[kept]))
    if copies := len(kept) - len(distinct):
        notes.append(f"less {copies:,} {'copy' if copies == 1 else 'copies'}")
    X, kept = X[distinct], kept[distinct]

    if steps.base:
        notes.append("log-normalised")
    elif not (steps.genes or _are_counts(X)):
        # Columns in different units would be weighed by those.
        X = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        notes.append("columns standardised")

    source = ", ".join([Path(options["data"]).name + view, *notes]) + choice
    groups = None if table.groups is None else pd.factorize(table.groups[kept])[0]
    data = Dataset(X, codes[kept], np.ones(len(kept), bool), classes, source, groups)
    return data if _is_separable(data) else replace(data, C=soft_margin_C(_total_variance(data)))


def _read(options: Mapping[str, Any]) -> tuple[Labelled, str]:
    """Also the words that say which view they are."""

    def given(kind: Any) -> dict[str, Any]:
        return {field.name: options[field.name] for field in fields(kind) if field.name in options}

    selection = Selection(Layout.of(**given(Layout)), **given(Selection))
    views = training_views(options["data"], selection)
    # The figures are of one matrix: the first that is named, or the middle layer.
    name = next(iter(views)) if selection.layout.matrices else list(views)[len(views) // 2]
    which = f", view {name}" if len(views) > 1 else ""
    return read_training(views[name], selection).rows, which


def _spelt_out(labels: Array) -> Array:
    """A caption could not tell a class named 1 from a number."""
    codes, names = pd.factorize(labels)
    bare = re.compile(r"[-+\d.]+|True|False")
    return np.array([f"class {n}" if bare.fullmatch(n) else n for n in names], object)[codes]


def _two_labels(labels: Array) -> tuple[Array, str]:
    """Of many classes, one against the rest; and the words that say which, and why."""
    sizes = pd.Series(labels).value_counts().sort_index().sort_values(kind="stable")
    if len(sizes) < 2:
        raise InputError(f"There is only one class, {listing(sizes.index)}; two are needed.")
    if len(sizes) == 2:
        return labels, ""
    if sizes.max() < _ENOUGH_ROWS:
        chosen, reason = sizes.index[-1], "the largest class"
    else:
        chosen = sizes.index[sizes >= _ENOUGH_ROWS][0]
        reason = f"the rarest class of at least {_ENOUGH_ROWS} rows"
    return against_the_rest(labels, chosen), f";\n{chosen} is {reason}"


def _sample(rng: Generator, codes: Array, most: int) -> Array:
    """Sorted rows. The classes keep their shares, unless that leaves too few of the minority."""
    majority, minority = np.bincount(codes)
    fraction = min(most / majority, 1)
    counts = most, max(round(fraction * minority), most // 5)
    members = (rng.permutation(np.flatnonzero(codes == code)) for code in (0, 1))
    return np.sort(first_rows(list(members), counts))


def _are_counts(X: Array) -> bool:
    """Whole numbers, mostly 0: scaling would blow up the rare columns of such a table."""
    return bool(np.all(X >= 0) and np.all(X % 1 == 0) and np.mean(X == 0) > 0.5)


def _is_separable(data: Dataset) -> bool:
    """If all the rows are, so is every training set that is drawn from them."""
    try:
        max_margin(data.X, 2.0 * data.codes - 1)
    except (NotSeparableError, PrecisionError):
        return False
    return True


def _total_variance(data: Dataset) -> float:
    variance = np.mean([data.X[data.codes == code].var(axis=0).sum() for code in (0, 1)])
    return float(variance) or 1.0


if __name__ == "__main__":
    with producing(snakemake):
        settings = snakemake.params.settings
        options = snakemake.params.options
        files = {key: Path(path) for key, path in snakemake.input.items() if key in options}
        data = two_classes(stream(settings["seed"], "dataset"), options | files, settings["rows"])
        save_dataset(data, snakemake.output[0])
