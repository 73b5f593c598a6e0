"""The pictures in the report of `imblogit diagnose`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from imblogit.diagnosis.findings import Contest
from imblogit.diagnosis.style import GREY, INK, MAJORITY, MINORITY, OTHERS, key, legend, panels
from imblogit.diagnosis.words import visible

MOST_PANELS = 16


def logits(contests: list[Contest]) -> Figure:
    figure, cells = _grid(contests, "logit, for the class", "density")
    for ax, contest in cells:
        for own, rows in contest.logits.groupby("own"):
            colour, values = MINORITY if own else MAJORITY, rows[["training", "left_out"]]
            edges = np.histogram_bin_edges(values, int(np.clip(1.6 * np.sqrt(len(rows)), 6, 40)))
            heights = np.histogram(rows.training, edges, density=True)[0]
            ax.stairs(heights, edges, fill=True, color=colour, alpha=0.35, linewidth=0)
            ax.stairs(*np.histogram(rows.left_out, edges, density=True), color=colour)
        ax.axvline(0, color=INK, linewidth=0.7)
        ax.set_title(f"{_short(contest.name)}\nagainst {_short(contest.rival)}", parse_math=False)
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
    classes = {"the class": Patch(color=MINORITY), "its rival": Patch(color=MAJORITY)}
    legend(
        figure,
        classes | {"training": Patch(color=GREY, alpha=0.45, linewidth=0), "left out": key(GREY)},
    )
    return figure


def trade_off(contests: list[Contest]) -> Figure:
    figure, cells = _grid(contests, "false positive rate", "share of the class missed")
    for ax, contest in cells:
        curve = contest.trade_off
        ax.step(curve.false_positive_rate, curve.error, color=INK, where="post", clip_on=True)
        ax.plot(*contest.operating_point, "o", color=OTHERS[0], markersize=6, clip_on=False)
        ax.set(xlim=(0, min(1, max(0.05, 4 * contest.operating_point[0]))), ylim=(0, 1))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
    return figure


def shape(contests: list[Contest]) -> Figure:
    figure, cells = _grid(contests, "Gaussian quantile", "left-out logit, standardised")
    for ax, contest in cells:
        ax.axline((0, 0), slope=1, color=GREY, linestyle=":")
        ax.plot(contest.quantiles.gaussian, contest.quantiles.observed, ".", color=MINORITY)
    return figure


def reliability(bins: pd.DataFrame) -> Figure:
    figure, [[ax]] = panels(1, 1, 3, 3.4)
    ax.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    ax.errorbar(
        bins.confidence,
        bins.frequency,
        np.array([bins.frequency - bins.low, bins.high - bins.frequency]),
        fmt="o",
        color=OTHERS[0],
    )
    ax.set(xlabel="stated probability", ylabel="share that had the class", aspect="equal")
    return figure


def more_rows(outlooks: dict[str, dict], row: str) -> Figure:
    figure, [axes] = panels(1, len(outlooks), 2.1, min(0.8 + 2.2 * len(outlooks), 7), sharey=True)
    for ax, (name, curve) in zip(axes, outlooks.items(), strict=True):
        ax.fill_between(curve["n"], curve["low"], curve["high"], color=OTHERS[0], alpha=0.2, lw=0)
        ax.plot(curve["n"], curve["error"], color=OTHERS[0])
        ax.plot(curve["rows"], curve["error"][curve["n"].index(curve["rows"])], "o", color=INK)
        ax.set(xscale="log", xlabel=f"its training {row}s")
        ticks = curve["rows"] * np.array([1, 2, 4, 8])
        ax.set_xticks(ticks, [f"{n / 1000:.0f}k" if n >= 10_000 else str(n) for n in ticks])
        ax.set_xticks([], minor=True)
        ax.set_title(_short(name), parse_math=False)
    axes[0].set(ylabel="error", ylim=(0, None))
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[0].locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    return figure


def _grid(contests: list[Contest], x: str, y: str) -> tuple[Figure, Iterator[tuple[Axes, Contest]]]:
    contests = contests[:MOST_PANELS]
    columns = min(len(contests), 4)
    rows = -(-len(contests) // columns)
    figure, axes = panels(
        rows, columns, *((2.9, 4.6) if len(contests) == 1 else (0.8 + 1.4 * rows, 7))
    )
    for ax in axes.flat[len(contests) :]:
        ax.set_visible(False)
    for index, (ax, contest) in enumerate(zip(axes.flat, contests, strict=False)):
        ax.set_title(_short(contest.name), parse_math=False)
        if index + columns >= len(contests):
            ax.set_xlabel(x)
    figure.supylabel(y)
    return figure, zip(axes.flat, contests, strict=False)


def _short(name: str) -> str:
    name = " ".join(visible(name).split())
    return name if len(name) <= 22 else name[:21] + "…"
