"""What `common.forking` loads once for all jobs. A module of ours would enter every recipe."""
# ruff: noqa: F401

import gc

import jinja2
import matplotlib.backends.backend_agg
import matplotlib.backends.backend_pdf
import numba
import pandas
import pyarrow.dataset
import pyarrow.pandas_compat
import pyarrow.parquet
import scipy.optimize.elementwise
import scipy.stats
import sklearn.linear_model
import snakemake.cli

# Numba loads most of itself at its first call.
numba.njit(lambda: None)()
# The collector would write to every object, and so copy it into each job's memory.
gc.freeze()
