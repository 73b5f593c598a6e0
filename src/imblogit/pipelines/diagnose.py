"""`imblogit.diagnose`: read, fit, examine, test and summarise."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

from tqdm import tqdm

from imblogit.core.errors import InputError, listing
from imblogit.core.executors import connected
from imblogit.core.files import check_writable, refuse_overwriting
from imblogit.core.options import option
from imblogit.diagnosis.evaluation import evaluate
from imblogit.diagnosis.findings import examine
from imblogit.diagnosis.fitting import fit_models
from imblogit.diagnosis.reading import Selection, name_of, training_views
from imblogit.diagnosis.summary import summarise
from imblogit.readers.formats import as_path
from imblogit.readers.sheet import Layout, loose
from imblogit.readers.views import paths_in
from imblogit.rebalanced.decisions import checked_objective
from imblogit.report.result import OUTPUTS, Diagnosis


@overload
def diagnose(data: Any, *, label: str | None = None, **options: Any) -> Diagnosis: ...
@overload
def diagnose(data: Any, *, label: list[str], **options: Any) -> dict[str, Diagnosis]: ...
def diagnose(  # type: ignore[misc]
    data: Any,
    *,
    label: str | Sequence[str] | None = None,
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
    matrix: str | Sequence[str] | None = None,
    transforms: bool = True,
    id_column: str | None = None,
    header: bool | None = None,
    labels_header: bool | None = None,
    transpose: bool = False,
    test: Any = None,
    test_label: str | None = None,
    test_labels: Any = None,
    test_matrix: str | Sequence[str] | None = None,
    out: str | Path | None = None,
    parquet: bool = False,
    dask: str | None = None,
) -> Diagnosis | dict[str, Diagnosis]:
    """Fit a rebalanced classifier, and find its honest errors on new rows.

    Every estimate scores a row by a fit that left it out, since a classifier does too well on its
    own training rows, and most of all on those of a rare class [1]_.

    Parameters
    ----------
    data : AnnData, DataFrame, array, tensor, dict or path
        A row for each sample. An AnnData may be in memory, backed or lazy. It is not changed.
        An array of rows × layers × width, or a dict of matrices, has several views of the rows.
        They are blended, and each row is left out of the blend's weights too.
    label : str or list of str, optional
        The column that holds the classes, in the table, in obs or in `labels`. With a list, each
        column gets a diagnosis of its own, and several views share the work that needs no label.
    labels : array-like, DataFrame, dict or path, optional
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
        Scale each row to a total of 10,000 and take log1p. By default only cells' counts are
        scaled, and a gene panel's to its median total.
    top_features : int, optional
        Use this many features, or all if it is 0. By default cells use the genes marked in
        var.highly_variable, or else 2,000, and a table uses all its features.
    drop : collection of str
        Columns that are not features.
    keep : collection of str
        Columns that are features, though they look like ids.
    matrix : str or list of str, optional
        Which of a source's matrices: X, raw, a layer or an obsm entry; an array; a worksheet.
        Several are views of the same rows.
    transforms : bool, default True
        Blend one table with two transforms of its rows, or a gene panel's scaled counts with its
        unscaled ones. False keeps the classifier linear in the values.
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
    test_matrix : str or list of str, optional
        Its matrix, if that is not `matrix`.
    out : str or Path, optional
        A folder to save the result in. Each of several labels has a folder within it.
    parquet : bool, default False
        Save logits.parquet in place of logits.csv.
    dask : str, optional
        The address of a Dask scheduler, whose workers then read the rows.

    Returns
    -------
    Diagnosis or dict of Diagnosis
        The errors by class, the model and the report; by label, if `label` is a list.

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
    inputs = [*paths_in(data), *paths_in(test), as_path(labels), as_path(test_labels)]
    is_one = label is None or isinstance(label, str)
    concepts: Sequence[Any] = [label] if is_one else _checked_concepts(label, test_label)
    folders = [_folder(Path(out), None if is_one else each) for each in concepts] if out else []
    for folder in folders:
        refuse_overwriting([folder / name for name in OUTPUTS], inputs)
        check_writable(folder.expanduser())
    if test is None:
        _refuse_given(
            test_label=test_label, test_labels=test_labels, test_matrix=test_matrix or None
        )
    selection = Selection(
        layout=Layout.of(matrix, id_column=id_column, header=header, transpose=transpose),
        labels=labels,
        labels_header=labels_header,
        groups=groups,
        positive=positive,
        ignore=_as_names(ignore),
        drop=_as_names(drop),
        keep=_as_names(keep),
        all_labels=[name for name in concepts if name],
        normalise=normalise,
        top_features=top_features,
        transforms=transforms,
        objective=checked_objective(objective),
        recall=recall,
        false_positive_rate=false_positive_rate,
        prevalence=prevalence,
    )
    test_layout = Layout.of(test_matrix, id_column=id_column, header=header, transpose=transpose)
    name = name_of(data, otherwise=f"the {type(data).__name__}")

    results = []
    with _progress_bar() as progress, connected(dask):
        views = training_views(data, selection)

        _advance(progress, "Fitting")
        for fitted in fit_models(views, [replace(selection, label=each) for each in concepts]):
            findings = examine(fitted)
            evaluation = None
            if test is not None:
                column = test_label or fitted.data.selection.label
                tested = replace(selection, layout=test_layout, label=column, labels=test_labels)
                evaluation = evaluate(test, tested, fitted)
            summary = summarise(name, fitted, findings, evaluation)
            results.append(Diagnosis(summary, fitted.model, fitted.forecast, inputs))

    for result, folder in zip(results, folders, strict=False):
        result.save(folder, parquet=parquet)
    return results[0] if is_one else dict(zip(map(str, concepts), results, strict=True))


def _checked_concepts(labels: Any, test_label: str | None) -> list[str]:
    names = [str(name) for name in labels]
    if not 0 < len(set(map(loose, names))) == len(names):
        raise InputError(f"{option('label')} must name each column once; got {listing(names)}.")
    if test_label is not None:
        raise InputError(f"{option('test_label')} applies to one label, and there are several.")
    return names


def _folder(out: Path, label: str | None) -> Path:
    if label is None:
        return out
    if not re.fullmatch(r"\w[\w .,+()-]*", label):
        raise InputError(f"The label {label!r} cannot name a folder. Rename its column.")
    return out / label


def _refuse_given(**test_options: Any) -> None:
    for name, value in test_options.items():
        if value is not None:
            raise InputError(f"{option(name)} needs {option('test')}.")


def _as_names(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def _progress_bar() -> tqdm:
    style = "{desc} {bar:12} {n}/{total} [{elapsed}]"
    return tqdm(total=2, desc="Reading", leave=False, bar_format=style, disable=None)


def _advance(progress: tqdm, stage: str) -> None:
    progress.update()
    progress.set_description_str(stage)
