"""Captions are true at any settings, and stay text in LaTeX."""

import numpy as np
import pytest

from common.tables import where
from figures import captioned, fitted, tabled
from steps.captions import as_latex
from steps.config import completed


@pytest.mark.parametrize(
    ("mu", "pi", "n"), [(1.5, [0.05, 0.3], 400), (1.5, [0.05], 400), (2.5, [0.02, 0.2], 100)]
)
def test_the_caption_says_that_the_errors_meet_only_where_their_curves_cross(mu, pi, n):
    settings = {"mu": mu, "pi": pi, "sizes": [{"n": n, "d": 200}], "runs": 2}
    config = completed({"figures": {"error_vs_tau": settings}})
    fits = fitted(config, "error_vs_tau")
    curves = where(tabled(config, "error_vs_tau", fits), series="theory")
    errors = curves.pivot(index=["pi", "tau"], columns="quantity", values="value")
    crossing = np.sign(errors.minority - errors.majority).groupby("pi").nunique() > 1
    text = captioned(config, "error_vs_tau", fits)
    assert ("meet" in text) == crossing.any()
    assert (
        not crossing.any() or f"In {crossing.sum()} of {len(pi)} panels, the three limits" in text
    )
    assert ("is negative" in text) == (mu == 1.5)


def test_a_caption_quotes_the_numbers_drawn_even_against_the_usual_trend():
    """At degrees this low, test error falls."""
    config = completed({"figures": {"polynomial_boundaries": {"degree": [1, 2, 3], "runs": 20}}})
    fits = fitted(config, "polynomial_boundaries")
    errors = where(fits, quantity="test error").groupby("degree").value.mean()
    assert errors[3] < errors[1]
    text = captioned(config, "polynomial_boundaries", fits)
    assert f"test error from {errors[1]:.1%} to {errors[3]:.1%}" in text


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("5% of a_b & #1", r"5\% of a\_b \& \#1"),
        (r"\input{x} $y$", r"{\textbackslash}input\{x\} \$y\$"),
        ("τ_opt at ‖μ‖ = 2", r"$\tau_\mathrm{opt}$ at $\|\mu\|$ = 2"),
        ("λ = 1e-08, C = 2.5e+08", r"\ensuremath{\lambda} = $10^{-8}$, C = $2.5\times10^{8}$"),
        ("well 3e5", "well 3e5"),
    ],
)
def test_latex(text, latex):
    assert as_latex(text, "a") == f"\\caption{{{latex}}}\n\\label{{fig:a}}\n"
