"""The tables of a user's figures, which are made as ifnb's are."""

from typing import TYPE_CHECKING

from forecasts.theory import real_learning_curves
from real_data.confidence import real_reliability
from real_data.theory import real_error_vs_pi, real_error_vs_tau
from steps import run
from truncation.theory import real_logits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

TABLES: run.Functions = {
    "logits": real_logits,
    "error_vs_tau": real_error_vs_tau,
    "error_vs_pi": real_error_vs_pi,
    "reliability": real_reliability,
    "learning_curves": real_learning_curves,
}

if __name__ == "__main__":
    run.theory(snakemake, TABLES)
