"""A figure's fits, table, claims and caption in this process, as the workflow's steps make them."""

from functools import cache
from importlib import import_module
from inspect import getfullargspec

import pandas as pd
import yaml

from common.seeds import stream
from common.tables import drawn
from common.verdict import as_table
from helpers import ROOT
from steps.captions import caption
from steps.config import completed
from summaries import claims

TOPICS = {
    name: path.parent.name
    for path in ROOT.glob("workflow/scripts/*/captions.yaml")
    for name in yaml.safe_load(path.read_bytes())
    if path.parent.name != "user_data"
}


@cache
def configured(overlay):
    return completed(yaml.safe_load((ROOT / f"config/{overlay}.yaml").read_bytes()))


def fitted(config, name, data=(), seed=0):
    fit = import_module(f"{TOPICS[name]}.fit").FITS[name]
    settings, takes = config["figures"][name], getfullargspec(fit)
    keys = settings.keys() & takes.kwonlyargs if takes.varkw is None else settings.keys() - {"runs"}
    taken = {key: settings[key] for key in keys}
    runs = range(settings.get("runs", 1))
    fits = [fit(stream(seed, name, run), *data, **taken).assign(run=run) for run in runs]
    return pd.concat(fits, ignore_index=True)


def tabled(config, name, fits):
    settings = config["figures"][name]
    make = import_module(f"{TOPICS[name]}.theory").TABLES[name]
    table = make(*([] if fits is None else [fits]), **settings)
    table.attrs = settings | getattr(fits, "attrs", {}) | table.attrs
    return table


def judged(config, name, fits):
    rows = claims.judged(name, TOPICS[name], tabled(config, name, fits))
    return as_table(rows, [name], config["too_small"])


def captioned(config, name, fits):
    return caption(TOPICS[name], name, drawn(tabled(config, name, fits)))
