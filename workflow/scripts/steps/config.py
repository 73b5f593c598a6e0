"""The workflow's config: its defaults, its schema, and the variants of a sweep."""

import os
from argparse import ArgumentParser
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from snakemake.utils import update_config

from imblogit.core.errors import InputError, unknown
from steps.changes import flattened

Config = dict[str, Any]

_CHECKOUT = Path(__file__).parents[3]
_DEFAULTS = _CHECKOUT / "config/config.yaml"
_SCHEMA = _CHECKOUT / "workflow/schemas/config.schema.yaml"


def completed(given: Config) -> Config:
    """The given values laid over the defaults, and checked.

    The `configfile` directive would not do: Snakemake skips it in a module that is given a config.
    """
    config = deepcopy(_parsed(_DEFAULTS))
    update_config(config, given)
    return checked(config, [*reversed(_files_on_the_command_line()), _DEFAULTS])


def variants(config: Config) -> dict[str, Config]:
    """The whole config of each of the sweep's variants, with a folder of its own."""
    if bool(config["sweep"]["figures"]) != bool(config["sweep"]["variants"]):
        raise InputError("Config key sweep needs both `figures` and `variants`.")
    configs = {}
    for name, overrides in config["sweep"]["variants"].items():
        if name == "default":
            raise InputError("Config key sweep.variants: 'default' names the unchanged settings.")
        for key in overrides.keys() & {"folder", "sweep"}:
            raise InputError(f"Config key sweep.variants.{name}: a variant cannot set {key!r}.")
        variant = deepcopy(config)
        update_config(variant, overrides)
        variant["folder"] = str(Path(config["folder"], "sweeps", name))
        variant["sweep"] = {"figures": [], "variants": {}}
        try:
            configs[name] = checked(variant)
        except InputError as error:
            raise InputError(f"In sweep.variants.{name}: {error}") from None
    return configs


def varied_settings(config: Config) -> dict[str, Config]:
    """For the default and for each variant, the value of each key that any variant sets."""
    keys = [key for each in config["sweep"]["variants"].values() for key in flattened(each)]
    configs = {"default": config} | variants(config)
    return {name: {key: flattened(each).get(key) for key in keys} for name, each in configs.items()}


def checked(config: Config, files: Iterable[str | Path] = ()) -> Config:
    """The config with each value in its type, or an InputError that names the key at fault.

    `files` are those that the config was read from, the one that overrides the others first.
    """
    schema = _parsed(_SCHEMA)
    written = []
    for file in files:
        # JSON need not be valid YAML, but quotes its text.
        with suppress(yaml.YAMLError):
            written.append(yaml.load(Path(file).read_bytes(), yaml.CBaseLoader))
    config = _typed(config, schema, written)
    if not (error := best_match(Draft202012Validator(schema).iter_errors(config))):
        return config
    key = "".join(f"{part}." for part in error.absolute_path)
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        stray = next(name for name in error.instance if name not in known)
        raise InputError(unknown("config key", key + stray, [key + name for name in known]))
    raise InputError(f"Config{' key ' * bool(key)}{key[:-1]}: {error.message}.")


@cache
def _parsed(path: Path) -> Config:
    return yaml.load(path.read_bytes(), yaml.CSafeLoader)


def _files_on_the_command_line() -> list[Path]:
    """Those after `--configfile`, for `_as_written`. Snakemake hands on only their values."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    # With --directory, Snakemake has left the folder that the names start from.
    started_in = os.getenv("PWD", "")
    names = parser.parse_known_args()[0].configfile
    candidates = (Path(folder, name) for name in names for folder in (started_in, ""))
    return [path for path in candidates if path.is_file()]


def _typed(value: Any, schema: dict[str, Any], written: list[Any]) -> Any:
    """With the schema's defaults. `written` has what each file says here, all as text."""
    if not schema:
        return value
    if isinstance(value, dict):
        known, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        written = [each for each in written if isinstance(each, dict)]
        names = [name for each in written for name in each]
        entries = {_as_written(name, names): entry for name, entry in value.items()}
        entries |= {
            k: e["default"] for k, e in known.items() if "default" in e and k not in entries
        }
        return {
            name: _typed(entry, known.get(name, others), [w[name] for w in written if name in w])
            for name, entry in entries.items()
        }
    if isinstance(value, list):
        lists = [each for each in written if isinstance(each, list) and len(each) == len(value)]
        return [
            _typed(v, schema.get("items", {}), [w[i] for w in lists]) for i, v in enumerate(value)
        ]
    if "string" in schema.get("type", "") and value is not None:
        return _as_written(value, written)
    return _scalar(value, schema.get("type"))


def _as_written(value: Any, written: list[Any]) -> str:
    """YAML reads yes as True, 01 as 1 and 1.10 as 1.1, and a class may be named any of them."""
    for text in [] if isinstance(value, str) else written:
        with suppress(yaml.YAMLError):
            if isinstance(text, str) and repr(yaml.safe_load(text)) == repr(value):
                return text
    return str(value)


def _scalar(value: Any, kind: str | None) -> Any:
    """Nested values from --config arrive as text, and so does YAML's 1e-6."""
    if kind == "boolean":
        return {"true": True, "false": False}.get(str(value).lower(), value)
    with suppress(ValueError):
        number = int(value) if kind == "integer" and str(value).isdigit() else float(str(value))
        # No bound of a schema excludes NaN, so it stays text.
        if number != number:
            return "nan"
        return int(number) if kind == "integer" and number % 1 == 0 else number
    return value
