"""A figure's fits, table and claims in this process, as the workflow's steps make them."""

from functools import cache
from importlib import import_module
from inspect import getfullargspec

import pandas as pd
import yaml
from snakemake.utils import update_config

from common.config import checked
from common.seeds import stream
from common.verdict import as_table
from helpers import ROOT

SCHEMA = ROOT / "workflow/schemas/config.schema.yaml"
TOPICS = {
    name: path.parent.name
    for path in ROOT.glob("workflow/scripts/*/captions.yaml")
    for name in yaml.safe_load(path.read_bytes())
}


@cache
def configured(*overlays):
    config = {}
    for name in ("config", *overlays):
        update_config(config, yaml.safe_load((ROOT / f"config/{name}.yaml").read_bytes()))
    return checked(config, SCHEMA)


def step(script, name):
    return getattr(import_module(f"{TOPICS[name]}.{script}"), name)


def fitted(config, name, data=(), seed=0):
    fit, settings = step("fit", name), config["figures"][name]
    takes = getfullargspec(fit)
    keys = settings.keys() & takes.kwonlyargs if takes.varkw is None else settings.keys() - {"runs"}
    taken = {key: settings[key] for key in keys}
    runs = range(settings.get("runs", 1))
    fits = [fit(stream(seed, name, run), *data, **taken).assign(run=run) for run in runs]
    return pd.concat(fits, ignore_index=True)


def tabled(config, name, fits):
    settings = config["figures"][name]
    table = step("theory", name)(*([] if fits is None else [fits]), **settings)
    table.attrs = settings | getattr(fits, "attrs", {}) | table.attrs
    return table


def judged(config, name, fits):
    table = tabled(config, name, fits)
    claims = pd.DataFrame(map(vars, step("claims", name)(table, **table.attrs)))
    return as_table(claims.assign(figure=name), [name], config["too_small"])
