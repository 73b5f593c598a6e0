"""`imblogit diagnose` and `imblogit predict`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click import option

import imblogit

DATA = click.Path(exists=True, path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)
_RATE = click.FloatRange(0, 1, min_open=True, max_open=True)
_OBJECTIVE = click.Choice(["balanced", "f1", "accuracy"], case_sensitive=False)


def _prevalence(
    context: click.Context, parameter: click.Parameter, entries: tuple[str, ...]
) -> Any:
    if not entries:
        return None
    if entries == ("estimate",) and context.command is predict:
        return "estimate"
    shares = {}
    for entry in entries:
        name, _, share = entry.rpartition("=")
        if not name or name in shares:
            raise click.BadParameter(f"Give each class once, as CLASS=SHARE; got {entry!r}.")
        shares[name] = _RATE(share, parameter, context)
    return shares


def _together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for each in reversed(options):
            command = each(command)
        return command

    return decorate


layout_options = _together(
    option(
        "--matrix",
        metavar="NAME",
        multiple=True,
        help="X, raw, a layer or an obsm entry; an array; a worksheet. Repeat it for views.",
    ),
    option("--id-column", metavar="COLUMN", help="The rows' ids, if they are not found unaided."),
    option("--header/--no-header", default=None, help="Whether a table's first row is names."),
    option("--transpose", is_flag=True, help="The file has a column for each sample."),
    option("--dask", metavar="ADDRESS", help="A Dask scheduler, whose workers read the rows."),
)
training_options = _together(
    option("--labels", type=DATA, help="A second file that holds them."),
    option(
        "--labels-header/--no-labels-header", default=None, help="Whether it starts with a name."
    ),
    option("--positive", metavar="CLASS", help="Set this class against all the rest."),
    option(
        "--ignore", metavar="LABEL", multiple=True, help="Leave these rows out. May be repeated."
    ),
    option("--groups", metavar="COLUMN", help="Leave out whole groups, such as donors."),
    option(
        "--no-groups", is_flag=True, help="Take rows as independent. Default: search for groups."
    ),
    option(
        "--normalise/--no-normalise",
        default=None,
        help="Scale rows to 10,000 and take log1p. Default: for the counts of cells.",
    ),
    option(
        "--top-features",
        type=click.IntRange(0),
        help="Use this many; 0 for all. Default: var.highly_variable, or else 2,000 genes.",
    ),
    option(
        "--transforms/--no-transforms",
        default=True,
        help="Blend a table with transforms of its rows, or a gene panel's two scales.",
    ),
    option("--drop", metavar="COLUMN", multiple=True, help="Not a feature. May be repeated."),
    option(
        "--keep", metavar="COLUMN", multiple=True, help="A feature, though it looks like an id."
    ),
    layout_options,
)


def diagnosed(no_groups: bool, groups: str | None, **options: Any) -> Any:
    if no_groups and groups:
        raise click.UsageError("Give --groups or --no-groups, not both.")
    return imblogit.diagnose(groups=False if no_groups else groups, **options)


@click.command()
@click.argument("data", type=DATA)
@option(
    "--label",
    metavar="COLUMN",
    multiple=True,
    help="The column that holds the classes. Repeat it for a folder of results on each.",
)
@training_options
@option("--objective", type=_OBJECTIVE, default="balanced", help="What the decisions serve.")
@option("--recall", type=_RATE, help="Find this share of the positive, or else the rarer, class.")
@option("--false-positive-rate", type=_RATE, help="Mistake at most this share of the rest for it.")
@option(
    "--prevalence",
    metavar="CLASS=SHARE",
    multiple=True,
    callback=_prevalence,
    help="A class's share of new rows. Repeat it for all classes but one.",
)
@option("--test", type=DATA, help="Held-out rows.")
@option("--test-label", metavar="COLUMN", help="Their classes' column, if it has another name.")
@option("--test-labels", type=DATA, help="A second file with their classes.")
@option(
    "--test-matrix", metavar="NAME", multiple=True, help="Their matrix, if it has another name."
)
@option("--parquet", is_flag=True, help="Write logits.parquet in place of logits.csv.")
@option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the report, summary, logits and model.",
)
def diagnose(label: tuple[str, ...], **options: Any) -> None:
    """Fit a rebalanced classifier and report its honest errors.

    DATA is an .h5ad, a .zarr, 10x Genomics' .h5 or folder, or a CSV, TSV, R, Excel, Parquet, .npy,
    .npz or .safetensors file with a row for each sample. An array may be rows × layers × width.
    """
    out = options["out"]
    if len(label) < 2:
        _tell(diagnosed(label=label[0] if label else None, **options).summary, out)
        return
    for name, result in diagnosed(label=list(label), **options).items():
        click.echo(f"\n{name}")
        _tell(result.summary, out / name)


def _tell(summary: dict[str, Any], folder: Path) -> None:
    click.echo("\n".join(summary["verdict"]))
    for note in summary["notes"]:
        click.echo(f"Note: {note}", err=True)
    click.echo(f"Report: {folder / 'report.html'}")


@click.command()
@click.argument("model", type=DATA)
@click.argument("data", type=DATA)
@option("--objective", type=_OBJECTIVE, help="Decide for this, not for the model's own.")
@option("--sample", metavar="COLUMN", help="Each sample has its own shift and shares.")
@option(
    "--prevalence",
    metavar="CLASS=SHARE",
    multiple=True,
    callback=_prevalence,
    help="For the probabilities: repeat it for all classes but one, or give `estimate`.",
)
@option(
    "--recentre/--no-recentre", default=True, help="Adapt to the cells' depth, shift and shares."
)
@option("--prefix", default="", help="What the new names in an annotated .h5ad begin with.")
@option("--shares", type=_FILE, help="Write the shares by sample to this table.")
@option("--report", type=_FILE, help="Write a report on the new rows to this HTML file.")
@layout_options
@option(
    "--out",
    type=_FILE,
    required=True,
    help="The CSV, .tsv or .parquet to write, or an .h5ad for an annotated copy.",
)
def predict(**options: Any) -> None:
    """Apply the model.npz that diagnose wrote to new rows."""
    result = imblogit.predict(**options)
    click.echo(result)
    click.echo(f"Wrote {len(result.predictions):,} predictions to {options['out']}")
