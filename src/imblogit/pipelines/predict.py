"""`imblogit.predict`: apply a model, and write its predictions, shares and report."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from imblogit.annotation import files
from imblogit.annotation.model import Model
from imblogit.annotation.prediction import Prevalence, Settings
from imblogit.annotation.storage import load
from imblogit.core.errors import InputError
from imblogit.core.executors import connected
from imblogit.core.files import atomic_write, refuse_overwriting
from imblogit.core.options import option
from imblogit.diagnosis.reading import name_of
from imblogit.readers.cells import holds_cells
from imblogit.readers.formats import PARQUET, as_path
from imblogit.readers.sheet import Layout
from imblogit.readers.views import paths_in
from imblogit.report.query import Annotation


def predict(
    model: Model | str | Path,
    data: Any,
    *,
    sample: Any = None,
    prevalence: Prevalence = None,
    objective: str | None = None,
    recentre: bool = True,
    out: str | Path | None = None,
    shares: str | Path | None = None,
    report: str | Path | None = None,
    prefix: str = "",
    dask: str | None = None,
    **layout: Any,
) -> Annotation:
    """Apply a model to new rows, and get their predictions, their shares and a report at once.

    Parameters
    ----------
    model : Model, str or Path
        A model, or where one is saved.
    data : AnnData, DataFrame, matrix or path
        The new rows.
    sample : str or array-like, optional
        As for `Model.predict`.
    prevalence : dict or "estimate", optional
        As for `Model.predict`.
    objective : {"balanced", "f1", "accuracy"}, optional
        As for `Model.predict`.
    recentre : bool, default True
        As for `Model.predict`.
    out : str or Path, optional
        A CSV, .tsv or .parquet for the predictions, or an .h5ad for an annotated copy of the cells.
    shares : str or Path, optional
        A CSV, .tsv or .parquet for the table of `Model.shares` [1]_.
    report : str or Path, optional
        An HTML file for the report.
    prefix : str, default ""
        What the new names in an annotated copy begin with.
    dask : str, optional
        The address of a Dask scheduler, whose workers then read the rows.
    **layout
        As for `Model.predict`.

    Returns
    -------
    Annotation
        The `predictions`, the `shares`, the `notes` and the `report`.

    References
    ----------
    .. [1] Saerens, Latinne and Decaestecker (2002). Adjusting the outputs of a classifier to new a
       priori probabilities: a simple procedure. Neural Computation 14.
    """
    out, shares, report = map(as_path, (out, shares, report))
    _check_outputs(out, shares, report, prefix, [_model_file(model), *paths_in(data)])
    saved = model if isinstance(model, Model) else load(model)
    settings = Settings(objective, recentre, sample, prevalence)
    with connected(dask):
        prediction = saved.apply(saved.source.read(data, Layout.of(**layout), sample), settings)
    result = Annotation(prediction, saved, name_of(data, otherwise="the new data"))

    # No file takes its place until all are written.
    with ExitStack() as drafts:
        if shares:
            files.write_table(
                prediction.shares(), shares, drafts.enter_context(atomic_write(shares))
            )
        if report:
            drafts.enter_context(atomic_write(report)).write_text(result.report, encoding="utf-8")
        if out and out.suffix.lower() == ".h5ad":
            source = None if layout.get("transpose") else _cells(data)
            files.write_cells(
                saved, prediction, source, prefix, drafts.enter_context(atomic_write(out))
            )
        elif out:
            # Text has the labels as they were written, and Parquet has their type.
            table = result.predictions if out.suffix.lower() in PARQUET else prediction.table
            files.write_table(table.reset_index(), out, drafts.enter_context(atomic_write(out)))
    return result


def _check_outputs(
    out: Path | None,
    shares: Path | None,
    report: Path | None,
    prefix: str,
    inputs: list[Path | None],
) -> None:
    outputs = [path for path in (out, shares, report) if path]
    refuse_overwriting(outputs, inputs)
    if len({path.resolve() for path in outputs}) < len(outputs):
        names = f"{option('out')}, {option('shares')} and {option('report')}"
        raise InputError(f"{names} must be different files.")
    if out:
        files.check_format(out, may_be_cells=True)
    if shares:
        files.check_format(shares, may_be_cells=False)
    if prefix and not (out and out.suffix.lower() == ".h5ad"):
        raise InputError(f"{option('prefix')} applies only if {option('out')} is an .h5ad.")


def _model_file(model: Model | str | Path) -> Path | None:
    path = as_path(model)
    return path / "model.npz" if path and path.is_dir() else path


def _cells(data: Any) -> Any:
    """The AnnData or the file of cells that the data is, or else None."""
    if path := as_path(data):
        return path if holds_cells(path) else None
    return data if hasattr(data, "obs_names") else None
