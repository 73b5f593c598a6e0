"""Fail if a claim fails, or if a figure or any artifact behind it is not what its job wrote."""

from typing import Any

import pandas as pd

from common.jobs import logged
from common.receipts import intact
from common.recipes import noted
from common.verdict import verify

snakemake: Any

with logged(snakemake):
    waiting = list(snakemake.input)
    while waiting:
        waiting += [path for path in noted(intact(waiting.pop()))["inputs"] if noted(path)]
    verify(pd.read_csv(snakemake.input.claims))
