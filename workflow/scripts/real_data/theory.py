"""Real fits beside their forecasts, averaged over the splits.

Giving the minority τ times the majority's margin adds (τ − 1) / (τ + 1) margins to the logit. So a
ratio can shift the logit by less than one margin, and a shift s stands for τ = (1 + s) / (1 − s).
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from common.splits import class_average
from common.tables import Grid, stacked, where
from imblogit.core.arrays import Array, Numbers
from real_data.rows import Row, actual_share, against_forecast, as_frame
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def real_rebalancing(fits: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    by_tau = real_error_vs_tau(fits, **settings)
    by_pi = real_error_vs_pi(fits, **settings)
    return stacked(by_tau, by_pi, **by_tau.attrs, **by_pi.attrs)


def real_error_vs_tau(
    fits: pd.DataFrame, *, pi_for_tau: float, tau: Grid, **_: object
) -> pd.DataFrame:
    """At the share nearest to `pi_for_tau` that the rows allow."""
    size = min(fits.attrs["sizes"], key=lambda size: abs(size[0] - pi_for_tau))
    test = where(fits, pi=size[0], rows="test")
    forecasts = where(fits, pi=size[0], rows="forecast")
    share = actual_share(size)
    ratios = np.geomspace(tau["first"], tau["last"], tau["count"])
    rows: list[Row] = []
    for ratio in ratios:
        rows += [row | {"tau": ratio} for row in _measured(test, _shift(ratio), share)]
    fall = _wrong(test, _shift(ratios.min())) - _wrong(test, _shift(ratios.max()))
    rows.append(_check("fall", class_average(test, fall, minority_weight=1)))

    tau_opt = None
    if len(forecasts):
        mean = forecasts.groupby("shift")[["minority", "majority"]].mean()
        for ratio in np.geomspace(tau["first"], tau["last"], 61):
            rows += [row | {"tau": ratio} for row in _forecast(mean, _shift(ratio), share)]
        rows += against_forecast(rows, "tau")
        shift = _balancing_shift(mean)
        tau_opt = (1 + shift) / (1 - shift) if shift != 1 else np.inf
        rows.append(_check("regret", _regret(test, forecasts, ratios)))
    table = as_frame(rows).assign(panel="tau", margin="ratio", share=share)
    return stacked(table, tau_opt=tau_opt, size_for_tau=size)


def real_error_vs_pi(fits: pd.DataFrame, *, pi: list[float], **_: object) -> pd.DataFrame:
    """Plain, and rebalanced by the shift at which the split's own forecast has equal errors."""
    sizes = [size for size in fits.attrs["sizes"] if size[0] in pi] or fits.attrs["sizes"]
    rows: list[Row] = []
    gains = []
    for size in sizes:
        test = where(fits, pi=size[0], rows="test")
        forecasts = where(fits, pi=size[0], rows="forecast")
        share = actual_share(size)
        plain = list(_measured(test, 0, share))
        rebalanced: list[Row] = []
        if len(forecasts):
            test, shifts = _with_balancing_shifts(test, forecasts)
            rebalanced += _measured(test, shifts, share)
            curves = [curve.set_index("shift") for _, curve in forecasts.groupby("split")]
            plain += _mean_forecast(curves, [0.0] * len(curves), share)
            rebalanced += _mean_forecast(curves, list(map(_balancing_shift, curves)), share)
            gains.append(test.assign(gain=_wrong(test, 0) - _wrong(test, shifts)))
        rows += [row | {"share": share, "margin": "plain", "tau": 1} for row in plain]
        rows += [row | {"share": share, "margin": "rebalanced"} for row in rebalanced]
    rows += against_forecast(rows, "share", "margin")
    if len(gains) > 1:
        rows.append(_check("flattening", _difference_of_gains(gains[0], gains[-1])))
    return stacked(as_frame(rows).assign(panel="pi"), sizes_for_pi=sizes)


def _shift(tau: float) -> float:
    return (tau - 1) / (tau + 1)


def _minority_weights(share: float) -> dict[str, float]:
    return {"minority": 1, "majority": 0, "balanced": 0.5, "total": share}


def _wrong(test: pd.DataFrame, shift: Numbers) -> Array:
    return ((test.logit + shift > 0) != (test.y > 0)).to_numpy(float)


def _measured(test: pd.DataFrame, shift: Numbers, share: float) -> Iterator[Row]:
    wrong = _wrong(test, shift)
    for name, weight in _minority_weights(share).items():
        yield {"series": "fit", "quantity": name} | class_average(test, wrong, weight)


def _forecast(curve: pd.DataFrame, shift: float, share: float) -> Iterator[Row]:
    """`curve` has the two classes' forecast errors by shift."""
    minority = np.interp(shift, curve.index, curve.minority)
    majority = np.interp(shift, curve.index, curve.majority)
    for name, weight in _minority_weights(share).items():
        error = weight * minority + (1 - weight) * majority
        yield {"series": "forecast", "quantity": name, "value": error, "se": 0.0}


def _mean_forecast(curves: list[pd.DataFrame], shifts: list[float], share: float) -> list[Row]:
    pairs = zip(curves, shifts, strict=True)
    rows = pd.DataFrame(row for curve, shift in pairs for row in _forecast(curve, shift, share))
    means = rows.groupby(["series", "quantity"], sort=False).mean()
    return means.reset_index().to_dict("records")


def _balancing_shift(curve: pd.DataFrame) -> float:
    """Where the forecast errors meet; the middle, if they do so over a range."""
    gaps = (curve.minority - curve.majority).abs()
    return float(np.median(curve.index[gaps <= gaps.min() + 1e-9]))


def _with_balancing_shifts(
    test: pd.DataFrame, forecasts: pd.DataFrame
) -> tuple[pd.DataFrame, Array]:
    """The test rows of the splits that have a forecast, and for each row its split's shift."""
    curves = forecasts.set_index("shift").groupby("split")
    shifts = test.split.map({split: _balancing_shift(curve) for split, curve in curves})
    return test[shifts.notna()], shifts.dropna().to_numpy()


def _regret(test: pd.DataFrame, forecasts: pd.DataFrame, ratios: Array) -> Row:
    """How far the balanced error at the forecast's choice is above that at the best ratio."""
    test, shifts = _with_balancing_shifts(test, forecasts)
    by_ratio = [_wrong(test, _shift(ratio)) for ratio in ratios]
    best = min(by_ratio, key=lambda wrong: class_average(test, wrong, 0.5)["value"])
    return class_average(test, _wrong(test, shifts) - best, 0.5)


def _difference_of_gains(rarest: pd.DataFrame, commonest: pd.DataFrame) -> Row:
    """How much more rebalancing gains at one share than another; their errors count as apart."""
    first, second = (class_average(rows, rows.gain, 0.5) for rows in (rarest, commonest))
    return {
        "value": first["value"] - second["value"],
        "se": np.hypot(first["se"], second["se"]),
        "runs": min(first["runs"], second["runs"]),
    }


def _check(quantity: str, numbers: Row) -> Row:
    return {"series": "check", "quantity": quantity, "limit": 0.0} | numbers


TABLES: run.Functions = {"real_rebalancing": real_rebalancing}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
