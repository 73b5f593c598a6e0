"""Set the theory beside a figure's fits, in the table that the figure draws."""

from typing import Any

import pandas as pd

from imblogit.workflow.artifacts import load_table, save_table
from imblogit.workflow.jobs import function, producing

snakemake: Any

with producing(snakemake):
    tabulate, settings = function(snakemake.params.function), snakemake.params.settings
    if snakemake.input.fits:
        fits = pd.concat([load_table(path) for path in snakemake.input.fits])
        # In run order, so that sums do not depend on the number of shards.
        table = tabulate(fits.sort_values("run", kind="stable", ignore_index=True), **settings)
        table.attrs = fits.attrs | table.attrs
    else:
        table = tabulate(**settings)
    save_table(table, snakemake.output[0])
