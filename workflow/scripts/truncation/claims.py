"""Training logits are test logits truncated at the margin."""

import pandas as pd

from common.judging import REAL_DATA_ALLOWANCE, Claim, Claims, Judges, exceeds, matches
from common.tables import where

# The two classes have similar numbers of support vectors, which are more of the minority.
_LEAST_INSIDE = {"minority": 0.15, "majority": 0.02}


def gmm_logits(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    for name, symbol in {"rho": "ρ", "beta0": "β₀", "kappa": "κ"}.items():
        yield matches(f"The fit's {symbol} is its limit", where(table, quantity=name), 4 / d, 0.25)
    for name, rows in where(table, quantity="truncation").groupby("class"):
        claim = f"The {name}'s training logits are its test law truncated at κ"
        yield matches(f"{claim} (Kolmogorov distance)", rows, 4 / d, 0.25)


def real_logits(table: pd.DataFrame, **_: object) -> Claims:
    claim = "The minority's test error exceeds the majority's"
    yield exceeds(claim, where(table, quantity="test error"), least=0.1)
    if len(rows := where(table, quantity=["forecast error", "forecast share"])):
        claim = "A forecast from other rows gives each class's test error and share on the margin"
        yield matches(claim, rows, REAL_DATA_ALLOWANCE, 0.25)
    if not table.attrs["separable"]:
        yield Claim("Training logits are truncated at the margin: these rows are not separable")
        return
    for name, rows in where(table, series="check").groupby("class"):
        claim = f"More of the {name}'s test rows than training rows lie inside the margin (share)"
        yield exceeds(claim, where(rows, quantity="inside the margin"), least=_LEAST_INSIDE[name])
        claim = f"The {name}'s training logits are its test logits truncated"
        gaps = where(rows, quantity="truncation")
        yield matches(f"{claim} (distribution functions)", gaps, REAL_DATA_ALLOWANCE, 0.25)
    claim = "Weakly penalised logistic regression is close to max-margin (correlation of logits)"
    yield matches(claim, where(table, quantity="agreement"), 0.01)


CLAIMS: Judges = {
    "gmm_logits": gmm_logits,
    "ifnb_logits": real_logits,
    "pbmc_logits": real_logits,
    "cifar_logits": real_logits,
    "imdb_logits": real_logits,
}
