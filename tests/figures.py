"""A figure's fits, table and claims in this process, as the workflow's scripts make them."""

from functools import cache

import pandas as pd
import yaml
from snakemake.utils import update_config

from helpers import ROOT
from imblogit.claims.summary import as_table
from imblogit.seeds import stream
from imblogit.workflow.config import checked
from imblogit.workflow.jobs import function
from imblogit.workflow.plan import Plan


@cache
def plan(*overlays):
    config = {}
    for name in ("config", *overlays):
        update_config(config, yaml.safe_load((ROOT / f"config/{name}.yaml").read_text("utf-8")))
    return Plan(checked(config, ROOT / "workflow/schemas/config.schema.yaml"), ROOT)


def fitted(plan, name, data=(), seed=0):
    step = plan.step("experiments", name)
    if not step.takes:
        return None
    runs = [
        function(step.function)(stream(seed, name, run), *data, **step.settings).assign(run=run)
        for run in range(plan.config["figures"][name].get("runs", 1))
    ]
    return pd.concat(runs, ignore_index=True)


def judged(plan, name, fits):
    step, given = plan.step("tables", name), [] if fits is None else [fits]
    table = function(step.function)(*given, **step.settings)
    table.attrs = getattr(fits, "attrs", {}) | table.attrs
    step = plan.step("claims", name)
    claims = list(function(step.function)(table, **step.settings))
    return as_table({name: claims}, plan.config["too_small"])
