"""`imblogit theory` and `imblogit plan`."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import imblogit
from imblogit.cli.data import DATA, diagnosed, training_options

_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
_PI = "The minority's share of the rows."
_MU = "Half the distance between the class means, in noise deviations."


@click.command()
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


@click.command()
@click.argument("data", type=DATA, required=False)
@click.option("--target-error", type=float, required=True, help="The balanced error to reach.")
@click.option("--label", metavar="COLUMN", help="The column that holds the classes.")
@training_options
@click.option("--pi", type=float, help=_PI)
@click.option("--mu", type=float, help=_MU)
@click.option("--dim", type=int, help="The number of features.")
@_as_json
def plan(data: Path | None, target_error: float, as_json: bool, **options: Any) -> None:
    """How many rows a target balanced error takes.

    For DATA, which is read as by diagnose; or for the Gaussian mixture of --pi, --mu and --dim.
    """
    mixture = {name: options.pop(name) for name in ("pi", "mu", "dim")}
    if any((value is None) == (data is None) for value in mixture.values()):
        raise click.UsageError("Give either DATA, or all of --pi, --mu and --dim.")
    from imblogit.cli import explain

    if data:
        answer = diagnosed(data=data, **options).plan(target_error)
        _answer(answer, explain.data_plan_text, as_json)
    else:
        setting = mixture | {"target_error": target_error}
        _answer(setting | vars(imblogit.theory.plan(**setting)), explain.plan_text, as_json)


def _answer(
    answer: dict[str, Any], describe: Callable[[dict[str, Any]], str], as_json: bool
) -> None:
    # JSON has no infinity and no NaN.
    plain = {
        k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in answer.items()
    }
    click.echo(json.dumps(plain, indent=2) if as_json else describe(answer))
