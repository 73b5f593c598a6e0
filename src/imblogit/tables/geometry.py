"""A two-dimensional fit's rows, boundary and margins."""

import numpy as np
import pandas as pd

from imblogit.tables.layout import CLASSES, stacked


def margin_geometry(fits: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for (tau, rows), (*slope, beta0) in zip(
        fits.groupby("tau", sort=False), fits.attrs["lines"], strict=True
    ):
        levels = {name: y * (y * rows.logit[rows.y == y]).min() for y, name in CLASSES.items()}
        for name, level in (levels | {"boundary": 0}).items():
            x1, x2 = (level - beta0) * np.array(slope)
            angle = np.arctan2(slope[1], slope[0])
            lines.append(
                {"tau": tau, "class": name, "logit": level, "x1": x1, "x2": x2, "angle": angle}
            )
    points = fits.assign(part="rows", **{"class": fits.y.map(CLASSES)}).drop(columns=["y", "run"])
    return stacked(points, pd.DataFrame(lines).assign(part="lines"))
