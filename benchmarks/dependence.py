"""`diagnose` on related rows and on gaps: python benchmarks/dependence.py DATA [RUNS]."""

import logging
import sys
import warnings
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

import imblogit
from common.seeds import stream
from incomplete_kinds import INCOMPLETE
from related_kinds import Kind, independent, related

STRENGTHS = 0, 0.25, 0.5, 1, 2, 4
FAR = 0.1


def measure(name: str, kind: Kind, strength: float, run: int) -> dict[str, object]:
    logging.disable(logging.WARNING)
    training, new = kind(stream("dependence", name, strength, run), strength)
    with warnings.catch_warnings(action="ignore"):
        result = imblogit.diagnose(training, label="label")
    # A subject's number that was taken for a feature says nothing of a new subject.
    unknown = training.select_dtypes("number").drop(columns=new.columns, errors="ignore").mean()
    predicted = result.model.predict(new.assign(**unknown)).predicted
    wrong = predicted != new.label
    truth = wrong.groupby(new.label).mean().mean()
    stated = result.summary["balanced_error"]
    found = {
        "kind": name,
        "strength": strength,
        "chosen": result.summary["groups"] is not None,
        "stated": stated["error"],
        "truth": truth,
        "width": stated["high"] - stated["low"],
        "covered": stated["low"] <= truth <= stated["high"],
        "far": not stated["low"] - FAR <= truth <= stated["high"] + FAR,
    }
    if kind is independent:
        plain = imblogit.diagnose(training, label="label", groups=False).summary["balanced_error"]
        found["plain width"] = plain["high"] - plain["low"]
    return found


def _runs(data: Path, name: str, runs: int) -> list[dict[str, object]]:
    kind = (related(data) | INCOMPLETE).get(name, independent)
    return [measure(name, kind, strength, run) for strength in STRENGTHS for run in range(runs)]


def main(data: Path, runs: int = 12) -> None:
    sets = {"related": list(related(data)), "incomplete": list(INCOMPLETE), "idle": ["independent"]}
    for title, names in sets.items():
        count = 3 * runs if title == "idle" else runs
        by_kind = Parallel(-1)(delayed(_runs)(data, name, count) for name in names)
        fits = pd.concat(map(pd.DataFrame, by_kind))
        by_name = fits.groupby("kind", sort=False).mean().drop(columns="strength")
        print(f"\n{title}:\n{by_name.round(3).to_string()}")
        print(fits.drop(columns="kind").groupby("strength").mean().round(3))
        covered = fits.covered.mean()
        print(f"Of {len(fits):,} fits, {covered:.1%} cover; {fits.far.sum()} are far off.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
