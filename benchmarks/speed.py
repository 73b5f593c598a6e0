"""Us and the peers, side by side: python benchmarks/speed.py IFNB [SECTION ...] [--threads N]."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from commands import command_line, workflow
from estimators import leave_one_out, many_classes, rebalanced
from experiments import experiments, limits
from imblogit import MaxMarginClassifier
from solver import scaling, solver

SECTIONS = {
    section.__name__: section
    for section in (
        solver,
        experiments,
        limits,
        rebalanced,
        many_classes,
        leave_one_out,
        command_line,
        workflow,
        scaling,
    )
}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("ifnb", type=Path, help="an .h5ad of ifnb with a donor column")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; the default is all")
    parser.add_argument("--threads", type=int, default=1, help="for every contender alike")
    arguments = parser.parse_args()
    # Load the compiled code once, so that no timing includes it.
    for container in (np.array, sparse.csr_array):
        MaxMarginClassifier().fit(container([[0.0], [1.0]]), [0, 1])
    with threadpool_limits(arguments.threads):
        for name in arguments.sections or SECTIONS:
            table = SECTIONS[name](arguments.ifnb).to_markdown(floatfmt=".4g").replace("nan", "   ")
            print(f"\n{name}\n\n{table}", flush=True)
