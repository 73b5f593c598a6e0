"""Left-out errors are honest for each layer, but not for the one that they pick."""

import pandas as pd

from common.judging import Claim, Claims, Judges, exceeds, near
from common.tables import where

# Leaving one of twenty positives out costs about a point of error.
_ALLOWANCE = 0.015


def probe_layers(table: pd.DataFrame, **_: object) -> Claims:
    def is_nil(claim: str, quantity: str) -> Claim:
        rows = where(table, quantity=quantity)
        bounds = {"allowance": _ALLOWANCE, "resolution": 0.1}
        return near(claim, rows.value, 0, se=rows.se, runs=rows.runs, **bounds)

    yield is_nil("The layers' left-out errors follow their test errors", "left-out less test")
    claim = "Their training errors are lower"
    yield exceeds(claim, where(table, quantity="training optimism"), least=0.05)
    claim = "The least left-out error is more hopeful than the other layers'"
    yield exceeds(claim, where(table, quantity="optimism of the least"), least=0.01)
    yield is_nil(
        "The best layer's corrected error is no more hopeful than the other layers'",
        "optimism of the corrected",
    )


CLAIMS: Judges = {"probe_layers": probe_layers}
