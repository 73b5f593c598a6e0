"""A user's figures, which are drawn as ifnb's are."""

from typing import TYPE_CHECKING

from forecasts.plot import real_learning_curves
from real_data.plot import real_error_vs_pi, real_error_vs_tau, real_reliability
from steps import drawing
from truncation.plot import real_logits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

PLOTS = {
    "logits": real_logits,
    "error_vs_tau": real_error_vs_tau,
    "error_vs_pi": real_error_vs_pi,
    "reliability": real_reliability,
    "learning_curves": real_learning_curves,
}

if __name__ == "__main__":
    drawing.plot(snakemake, PLOTS)
