"""Captions, filled in from a figure's table, as plain text and for LaTeX.

A caption is a Jinja template in its topic's captions.yaml. It is given the figure's settings, the
facts that the steps found, and `rows` and `ends`, by which it quotes the numbers drawn. A finding
that is quoted so stays true at any settings.
"""

import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, FunctionLoader, StrictUndefined
from pylatexenc.latexencode import (
    RULE_REGEX,
    UnicodeToLatexConversionRule,
    UnicodeToLatexEncoder,
)

from common.tables import where
from steps.provenance import used

# The captions' formulas, which letter-by-letter conversion would spoil.
_FORMULAS = {
    "τ_opt": r"\tau_\mathrm{opt}",
    "δ_c": r"\delta_c",
    "β₀": r"\beta_0",
    "W₂": "W_2",
    "‖μ‖": r"\|\mu\|",
    "‖w‖₁": r"\|w\|_1",
    "‖w‖²": r"\|w\|^2",
    "√π": r"\sqrt{\pi}",
    "√n": r"\sqrt{n}",
    "⌈nπ⌉": r"\lceil n\pi\rceil",
    "d⁻ᵃ": "d^{-a}",
    "d^(b/2)": "d^{b/2}",
    "·": r"\cdot",
    "−": "-",
    "|": "|",
}


def caption(topic: str, figure: str, table: pd.DataFrame) -> str:
    """A caption may include another, as "TOPIC/FIGURE", or import a .jinja file of macros."""
    environment = Environment(
        loader=FunctionLoader(_template), undefined=StrictUndefined, finalize=_readable
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["rounded"] = lambda value: float(f"{value:.2g}")
    # An unbiased estimate of one can fall below 0.
    environment.filters["squared_error"] = lambda value: f"{max(value, 0):.4f}"
    environment.globals |= {"rows": partial(where, table), "ends": partial(_ends, table)}
    text = environment.get_template(f"{topic}/{figure}").render(table.attrs)
    return " ".join(text.split())


def as_latex(text: str, label: str) -> str:
    """A `\\caption` and a `\\label`, to `\\input` within a figure. It needs no package."""
    formulas: list[tuple[re.Pattern, Any]] = [
        (re.compile(re.escape(plain)), lambda _, formula=formula: f"${formula}$")
        for plain, formula in _FORMULAS.items()
    ]
    formulas.append((re.compile(r"\b(\d[\d.]*)e(?:\+|(-))0*(\d+)\b"), _power_of_ten))
    rules = [UnicodeToLatexConversionRule(RULE_REGEX, formulas), "defaults"]
    encoder = UnicodeToLatexEncoder(conversion_rules=rules, unknown_char_warning=False)
    return f"\\caption{{{encoder.unicode_to_latex(text)}}}\n\\label{{fig:{label}}}\n"


def _power_of_ten(match: re.Match) -> str:
    digits, sign, exponent = match.groups("")
    factor = "" if digits == "1" else rf"{digits}\times"
    return f"${factor}10^{{{sign}{exponent}}}$"


def _template(name: str) -> str:
    path = Path(__file__).parents[1] / name
    if path.suffix == ".jinja":
        return used(path).read_text("utf-8")
    captions = used(path.with_name("captions.yaml"))
    return yaml.load(captions.read_bytes(), yaml.CSafeLoader)[path.name]["caption"]


def _ends(table: pd.DataFrame, axis: str, **wanted: Any) -> dict[str, Any]:
    """The `low` and `high` ends of an axis, and the mean measured value `at_low` and `at_high`."""
    rows = where(table, **{"series": ["simulation", "fit"]} | wanted)
    means = rows.groupby(axis).value.mean()
    places = means.index.tolist()
    return {
        "low": places[0],
        "high": places[-1],
        "at_low": means.iloc[0],
        "at_high": means.iloc[-1],
    }


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_readable, value))
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e6):
        return f"{value:.4g}"
    return f"{value:z,.0f}" if isinstance(value, int | float) else str(value)
