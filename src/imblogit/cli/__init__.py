"""The command line. Each command imports what it needs, so that --help is instant."""

import atexit
import gc
import signal
from typing import Any

import click

from imblogit.cli import data, theory
from imblogit.core.errors import InputError
from imblogit.core.options import called_from


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Python would hold Ctrl-C back until a long factorisation returned. Outputs are written
        # whole, so the process may simply end.
        handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
        # Collecting all that was imported would add a quarter of a second at exit.
        atexit.register(gc.freeze)
        try:
            with called_from("command line"):
                return super().invoke(ctx)
        except (InputError, MemoryError) as error:
            raise click.ClickException(str(error)) from error
        finally:
            signal.signal(signal.SIGINT, handler)


@click.group(
    cls=_Commands,
    commands=[data.diagnose, data.predict, theory.plan, theory.theory],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="imblogit")
def main() -> None:
    """Honest errors, rebalancing and calibration for linear classifiers with a rare class."""
