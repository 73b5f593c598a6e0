"""Errors by layer, and what is stated for the best layer beside what is true."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from common.style import compare, source_line
from common.tables import where
from common.theme import GREY, INK, OTHERS, key, legend, panels
from steps import drawing

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# quantity: its colour and marker.
_KINDS = {"training": (GREY, "v"), "left-out": (OTHERS[0], "o"), "test": (INK, "s")}
_NAMES = "best layer,\nits own error", "best layer,\ncorrected", "blend of\nall layers"


def probe_layers(table: pd.DataFrame) -> Figure:
    figure, [[left, right]] = panels(1, 2, 3.4)
    for quantity, (colour, marker) in _KINDS.items():
        compare(left, where(table, panel="layers", quantity=quantity), "layer", colour, marker)
    left.set(title="each layer", xlabel="layer", ylabel="balanced error", ylim=(0, None))
    left.xaxis.set_major_locator(MaxNLocator(integer=True))

    chosen = where(table, panel="chosen").set_index("quantity")
    stated = ["least left-out", "corrected", "blend stated"]
    true = ["test", "test", "blend test"]
    for kind, quantities, shift in (("left-out", stated, -0.1), ("test", true, 0.1)):
        rows = chosen.loc[quantities].assign(place=[shift, 1 + shift, 2 + shift])
        compare(right, rows.reset_index(), "place", *_KINDS[kind], linestyle="none")
    right.set_xticks(range(3), _NAMES)
    right.set(title="after choosing among them", ylabel="balanced error", xlim=(-0.5, 2.5))
    legend(figure, {name: key(*look) for name, look in _KINDS.items()}, 3)
    source_line(figure, table.attrs["data"])
    return figure


PLOTS = {"probe_layers": probe_layers}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
