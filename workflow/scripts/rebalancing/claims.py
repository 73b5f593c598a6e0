"""A wider margin for the minority evens out the errors, and moves only the intercept."""

from pathlib import Path

import numpy as np
import pandas as pd

from common.judging import ERRORS, Claim, Claims, Judges, above, error_allowance, matches, near
from common.tables import where
from steps.provenance import used

_PUBLISHED_RUNS = 100
_BY_TAU = {
    "simulation": "The errors follow their limits",
    "optimum": "The three errors meet at τ_opt",
}


def error_vs_tau(table: pd.DataFrame, **_: object) -> Claims:
    for (n, d), rows in table.groupby(["n", "d"]):
        size, errors = f"n = {n:g}, d = {d:g}", where(rows, quantity=ERRORS)
        for series, claim in _BY_TAU.items():
            cells = where(errors, series=series)
            yield matches(f"{claim} at {size}", cells, error_allowance(d, cells.share * n), 0.15)
    keys, balanced = ["n", "d", "pi"], where(table, quantity="balanced")
    least = where(balanced, series="theory").groupby(keys).value.min()
    at_optimum = where(balanced, series="optimum").set_index(keys).limit
    claim = "No τ has a lower limiting balanced error than τ_opt (largest gain)"
    yield near(claim, (at_optimum - least).clip(lower=0), 0, allowance=1e-12)


def error_vs_pi(table: pd.DataFrame, **_: object) -> Claims:
    simulated = where(table, series="simulation")
    for (n, d, margin), rows in simulated.groupby(["n", "d", "margin"]):
        size, cells = f"n = {n:g}, d = {d:g}", where(rows, quantity=ERRORS)
        claim = f"The {margin} errors follow their limits at {size}"
        yield matches(claim, cells, error_allowance(d, cells.share * n))
        if margin == "plain":
            cells = where(rows, quantity=["rho", "beta0", "kappa"])
            allowance = 2 * error_allowance(d, cells.share * n) * np.maximum(cells.limit.abs(), 1)
            yield matches(f"ρ, β₀ and κ follow their limits at {size}", cells, allowance, 0.25)

    published = pd.read_csv(used(Path(__file__).with_name("published.csv")), comment="#")
    published = published.melt(["pi", "mu", "margin"], var_name="quantity", value_name="theirs")
    ours = where(simulated, n=1000, d=500)
    both = ours.assign(pi=ours.pi.round(4)).merge(published.assign(pi=published.pi.round(4)))
    yield near(
        "Errors, ρ, β₀ and κ equal the authors' published means at n = 1000, d = 500",
        both.value,
        both.theirs,
        se=both.se * np.sqrt(1 + both.runs / _PUBLISHED_RUNS),
        runs=both.runs,
        # The authors measured errors on sampled test sets, with as few as 100 minority rows.
        allowance=0.002,
    )


def optimal_tau(table: pd.DataFrame, **_: object) -> Claims:
    wide = table.pivot(index="pi", columns="quantity", values="value")
    rarest = wide[wide.index <= 10 * wide.index.min()]
    exponent = np.polyfit(np.log(rarest.index), np.log(rarest.tau_opt.abs()), 1)[0]
    # A factor √log(1/π) changes the exponent by this much.
    logarithm = 1 / (2 * np.log(1 / rarest.index.max()))
    claim = "|τ_opt| grows as 1/√π up to a logarithm (exponent over the last decade)"
    yield near(claim, exponent, -0.5, allowance=3 * logarithm)
    ratio = (wide["shift"] / wide.reference).iloc[0]
    claim = "The balancing shift approaches half of 1/√(πδ) (ratio)"
    yield near(claim, ratio, 0.5, allowance=10 * wide.index.min() ** 0.5)
    if (pole := table.attrs["pole"]) is None:
        yield Claim("τ_opt changes sign at a pole, which is outside this range of π")
        return
    common = wide.tau_opt[(wide.index > pole) & (wide.index < 0.49)]
    yield above(f"τ_opt exceeds 1 above its pole at π = {pole:.3g}", common - 1)
    yield above("Below the pole τ_opt is under −1", -1 - wide.tau_opt[wide.index < pole])


def margin_geometry(table: pd.DataFrame, **_: object) -> Claims:
    along = where(table, series="boundary").groupby("tau")[["x1", "x2"]].diff().dropna()
    claim = "τ leaves the slope as it is (range of its angle)"
    yield near(claim, np.ptp(np.arctan2(along.x2, along.x1)), 0, allowance=1e-9)
    levels = table.pivot_table("logit", "tau", "series")
    ratios = -levels["minority margin"] / levels["majority margin"]
    claim = "The nearest rows' distances are in the ratio τ"
    yield near(claim, ratios, ratios.index, allowance=1e-7)


CLAIMS: Judges = {
    "margin_geometry": margin_geometry,
    "error_vs_tau": error_vs_tau,
    "error_vs_pi": error_vs_pi,
    "optimal_tau": optimal_tau,
}
