"""Fail if a claim fails, or if an artifact is not what its job wrote."""

from typing import Any

import pandas as pd

from imblogit.claims.summary import verdict
from imblogit.receipts import intact
from imblogit.workflow.jobs import logged

snakemake: Any

with logged(snakemake):
    for path in snakemake.input:
        intact(path)
    print(verdict(pd.read_csv(snakemake.input.claims)))
