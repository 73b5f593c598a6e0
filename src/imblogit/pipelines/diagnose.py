"""`imblogit.diagnose`: read, fit, examine, test and summarise."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from imblogit.core.errors import InputError
from imblogit.core.executors import connected
from imblogit.core.files import check_writable, refuse_overwriting
from imblogit.core.options import option
from imblogit.diagnosis.evaluation import evaluate
from imblogit.diagnosis.findings import examine
from imblogit.diagnosis.fitting import fit_model, requested
from imblogit.diagnosis.reading import Selection, read_training
from imblogit.diagnosis.summary import summarise
from imblogit.readers.formats import as_path
from imblogit.readers.sheet import Layout
from imblogit.rebalanced.decisions import checked_objective
from imblogit.report.result import OUTPUTS, Diagnosis


def diagnose(
    data: Any,
    *,
    label: str | None = None,
    labels: Any = None,
    groups: Any = None,
    positive: str | None = None,
    ignore: Collection[str] = (),
    objective: str = "balanced",
    recall: float | None = None,
    false_positive_rate: float | None = None,
    prevalence: Mapping[Any, float] | None = None,
    normalise: bool | None = None,
    top_features: int | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    matrix: str | None = None,
    id_column: str | None = None,
    header: bool | None = None,
    labels_header: bool | None = None,
    transpose: bool = False,
    test: Any = None,
    test_label: str | None = None,
    test_labels: Any = None,
    test_matrix: str | None = None,
    out: str | Path | None = None,
    parquet: bool = False,
    dask: str | None = None,
) -> Diagnosis:
    """Fit a rebalanced classifier, and find its honest errors on new rows.

    Every estimate scores a row by a fit that left it out, since a classifier does too well on its
    own training rows, and most of all on those of a rare class [1]_.

    Parameters
    ----------
    data : AnnData, DataFrame, matrix or path
        A row for each sample. An AnnData may be in memory, backed or lazy. It is not changed.
    label : str, optional
        The column that holds the classes, in the table or in obs.
    labels : array-like, DataFrame or path, optional
        The classes, if they are kept apart from the data.
    groups : str, array-like or False, optional
        Each row's group, such as its donor, or the column that has it. Whole groups are left out,
        so estimates are for a new group. By default the other columns, the ids and the rows' order
        are searched for a grouping that changes the estimate. False takes rows as independent.
    positive : str, optional
        Set this class against all the rest.
    ignore : collection of str
        Leave out the rows that have these labels.
    objective : {"balanced", "f1", "accuracy"}, default "balanced"
        What the decisions serve, as for `RebalancedClassifier`.
    recall : float, optional
        Find at least this share of the positive class or, without one, of the rarer class.
    false_positive_rate : float, optional
        Instead, mistake at most this share of the other rows for that class.
    prevalence : dict, optional
        Each class's share of new rows, if that is not its share here. Precision, F1 and the
        probabilities are then for those shares. One class may be left out, to take the rest.
    normalise : bool, optional
        Scale each row to a total of 10,000 and take log1p. By default only cells' counts are.
    top_features : int, optional
        Use this many features, or all if it is 0. By default cells use the genes marked in
        var.highly_variable, or else 2,000, and a table uses all its features.
    drop : collection of str
        Columns that are not features.
    keep : collection of str
        Columns that are features, though they look like ids.
    matrix : str, optional
        Which of a source's matrices: X, raw, a layer or an obsm entry; an array; a worksheet.
    id_column : str, optional
        The column of the rows' ids, if it is not found unaided.
    header : bool, optional
        Whether a table's first row holds names, if that is in doubt.
    labels_header : bool, optional
        The same for a file of `labels`.
    transpose : bool, default False
        The file has a column for each sample.
    test : AnnData, DataFrame, matrix or path, optional
        A separate test set, on which the errors are measured too.
    test_label : str, optional
        Its column of classes, if that is not `label`.
    test_labels : array-like, DataFrame or path, optional
        Its classes, if they are kept apart from it.
    test_matrix : str, optional
        Its matrix, if that is not `matrix`.
    out : str or Path, optional
        A folder to save the result in.
    parquet : bool, default False
        Save logits.parquet in place of logits.csv.
    dask : str, optional
        The address of a Dask scheduler, whose workers then read the rows.

    Returns
    -------
    Diagnosis
        The errors by class, the model and the report.

    References
    ----------
    .. [1] Lyu, Zhou and Zhong (2025). A statistical theory of overfitting for imbalanced
       classification. arXiv:2502.11323.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> diagnose(load_wine(as_frame=True).frame, label="target").classes.n.tolist()
    [59, 71, 48]
    """
    inputs = [as_path(source) for source in (data, labels, test, test_labels)]
    if out is not None:
        refuse_overwriting([Path(out, name) for name in OUTPUTS], inputs)
        check_writable(Path(out).expanduser())
    if test is None:
        _refuse_given(test_label=test_label, test_labels=test_labels, test_matrix=test_matrix)
    checked_objective(objective)
    selection = Selection(
        layout=Layout(matrix, id_column, header, transpose),
        label=label,
        labels=labels,
        labels_header=labels_header,
        groups=groups,
        positive=positive,
        ignore=_as_names(ignore),
        drop=_as_names(drop),
        keep=_as_names(keep),
    )
    test_selection = replace(
        selection,
        layout=replace(selection.layout, matrix=test_matrix),
        label=test_label or label,
        labels=test_labels,
    )

    with _progress_bar() as progress, connected(dask):
        training = read_training(data, selection)

        _advance(progress, "Fitting")
        classifier = requested(training, objective, recall, false_positive_rate, prevalence)
        fitted = fit_model(training, classifier, normalise, top_features)

        _advance(progress, "Examining")
        findings = examine(fitted)
        evaluation = None if test is None else evaluate(test, test_selection, training, fitted)
        summary = summarise(training, fitted, findings, evaluation)

    result = Diagnosis(summary, fitted.model, fitted.forecast, inputs)
    if out is not None:
        result.save(out, parquet=parquet)
    return result


def _refuse_given(**test_options: Any) -> None:
    for name, value in test_options.items():
        if value is not None:
            raise InputError(f"{option(name)} needs {option('test')}.")


def _as_names(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def _progress_bar() -> tqdm:
    style = "{desc} {bar:12} {n}/{total} [{elapsed}]"
    return tqdm(total=3, desc="Reading", leave=False, bar_format=style, disable=None)


def _advance(progress: tqdm, stage: str) -> None:
    progress.update()
    progress.set_description_str(stage)
