"""The command line. Each command imports what it needs, so that --help is instant."""

import json
import math
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from imblogit.core.errors import InputError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_RATE = click.FloatRange(0, 1, min_open=True, max_open=True)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
_matrix = click.option(
    "--matrix",
    metavar="NAME",
    help="Of an .h5ad: X, raw, a layer or an obsm entry. Of an .npz: the array.",
)
_id_column = click.option(
    "--id-column", metavar="COLUMN", help="The rows' ids, if they are not found unaided."
)
_PI = "The minority's share of the rows."
_MU = "Half the distance between the class means, in noise deviations."


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Python would hold Ctrl-C back until a long factorisation returned. Outputs are written
        # whole, so the process may simply end.
        handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            return super().invoke(ctx)
        except (InputError, MemoryError) as error:
            raise click.ClickException(str(error)) from error
        finally:
            signal.signal(signal.SIGINT, handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="imblogit")
def main() -> None:
    """Honest errors, rebalancing and calibration for linear classifiers with a rare class."""


@main.command()
@click.option("--pi", type=float, help=_PI)
@click.option("--mu", type=float, help=_MU)
@click.option("--delta", type=float, help="Rows per feature, n / d.")
@click.option("--tau", default=1.0, help="Max-margin: the minority's margin over the majority's.")
@click.option("--l2", type=float, help="Logistic regression with this ridge penalty.")
@click.option("--minority-weight", default=1.0, help="Logistic regression: the minority's weight.")
@click.option(
    "--exponents",
    nargs=3,
    type=float,
    metavar="A B C",
    help="Instead, the phase at pi = d^-A, mu^2 = d^B and n = d^(C+1).",
)
@_as_json
def theory(exponents: tuple[float, float, float] | None, as_json: bool, **setting: Any) -> None:
    """What a linear classifier does on a Gaussian mixture.

    Gives max-margin's limit where the data are separable, and logistic regression's otherwise.
    """
    missing = [f"--{name}" for name in ("pi", "mu", "delta") if setting[name] is None]
    if missing and not exponents:
        raise click.UsageError(f"Missing {', '.join(missing)}.")
    from imblogit.cli import explain
    from imblogit.theory import high_imbalance

    if exponents:
        _answer(vars(high_imbalance(*exponents)), explain.phase_text, as_json)
    else:
        _answer(explain.limit(**setting), explain.limit_text, as_json)


@main.command()
@click.option("--pi", type=float, required=True, help=_PI)
@click.option("--mu", type=float, required=True, help=_MU)
@click.option("--dim", type=int, required=True, help="The number of features.")
@click.option("--target-error", type=float, required=True, help="The balanced error to reach.")
@_as_json
def plan(as_json: bool, **setting: Any) -> None:
    """How many rows a target balanced error takes."""
    from imblogit.cli import explain
    from imblogit.theory import plan

    _answer(setting | vars(plan(**setting)), explain.plan_text, as_json)


@main.command()
@click.argument("data", type=_FILE)
@click.option("--label", metavar="COLUMN", help="The column that holds the classes.")
@click.option("--labels", type=_FILE, help="A second file that holds them.")
@click.option("--positive", metavar="CLASS", help="Set this class against all the rest.")
@click.option("--groups", metavar="COLUMN", help="Leave out whole groups, such as donors.")
@click.option("--test", type=_FILE, help="Held-out rows, laid out like DATA.")
@click.option("--test-labels", type=_FILE, help="A second file with their classes.")
@click.option(
    "--recall",
    type=_RATE,
    help="Find at least this share of the positive, or else the rarer, class.",
)
@click.option(
    "--false-positive-rate", type=_RATE, help="Mistake at most this share of the rest for it."
)
@_matrix
@click.option(
    "--normalise/--no-normalise",
    default=None,
    help="Scale rows to 10,000 and take log1p. Default: for raw counts in an .h5ad.",
)
@click.option(
    "--top-features",
    type=click.IntRange(0),
    help=(
        "Use this many of the most variable features; 0 for all. Default: 2,000 genes of an .h5ad."
    ),
)
@_id_column
@click.option("--drop", metavar="COLUMN", multiple=True, help="Not a feature. May be repeated.")
@click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="A feature, though it looks like an id or a group.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the report, summary, logits and model.",
)
def diagnose(**options: Any) -> None:
    """Fit a rebalanced classifier and report its honest errors.

    DATA is an .h5ad, CSV, TSV, R table, Parquet, .npy or .npz file with a row for each sample.
    """
    from imblogit.diagnosis.run import diagnose

    summary = diagnose(**options)
    for note in summary["notes"]:
        click.echo(f"Note: {note}", err=True)
    click.echo("\n".join([*summary["verdict"], f"Report: {options['out'] / 'report.html'}"]))


@main.command()
@click.argument("model", type=click.Path(exists=True, path_type=Path))
@click.argument("data", type=_FILE)
@_matrix
@_id_column
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The CSV file to write.",
)
def predict(**options: Any) -> None:
    """Apply the model.npz that diagnose wrote to new rows."""
    from imblogit.diagnosis.predict import predict

    click.echo(f"Wrote {predict(**options):,} predictions to {options['out']}")


def _answer(
    answer: dict[str, Any], describe: Callable[[dict[str, Any]], str], as_json: bool
) -> None:
    # JSON has no infinity and no NaN.
    plain = {
        k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in answer.items()
    }
    click.echo(json.dumps(plain, indent=2) if as_json else describe(answer))
