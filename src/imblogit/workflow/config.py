"""Check the workflow's config against its schema."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from imblogit.errors import unknown


def checked(
    config: dict[str, Any], schema_path: Path, files: Iterable[str | Path] = ()
) -> dict[str, Any]:
    """The config with each value in its type, or a ValueError that names the key at fault.

    Unless the schema says otherwise, a mapping takes exactly the keys that it lists. `files` are
    those that the config was read from, the one that overrides the others first.
    """
    schema = yaml.safe_load(schema_path.read_text(encoding="utf-8"))
    written = []
    for file in files:
        # JSON need not be valid YAML, but quotes its text.
        with suppress(yaml.YAMLError):
            written.append(yaml.load(Path(file).read_bytes(), yaml.BaseLoader))
    config = _typed(config, schema, "", written)
    if error := best_match(Draft202012Validator(schema).iter_errors(config)):
        key = ".".join(str(part) for part in error.absolute_path)
        raise ValueError(f"Config key {key}: {error.message}.")
    return config


def _typed(value: Any, schema: dict[str, Any], key: str, written: list[Any]) -> Any:
    """`written` has what each file says at this key, with every scalar as text."""
    if "properties" in schema and not isinstance(value, dict):
        raise ValueError(f"Config key {key.rstrip('.')}: {value!r} is not a mapping.")
    if isinstance(value, dict):
        return _mapping(value, schema, key, [w for w in written if isinstance(w, dict)])
    if isinstance(value, list):
        lists = [w for w in written if isinstance(w, list) and len(w) == len(value)]
        items = schema.get("items", {})
        return [_typed(v, items, key, [w[i] for w in lists]) for i, v in enumerate(value)]
    if "string" in schema.get("type", "") and value is not None:
        return _as_written(value, written)
    return _scalar(value, schema.get("type"), key)


def _mapping(value: dict, schema: dict[str, Any], key: str, written: list[dict]) -> dict[str, Any]:
    known, others = schema.get("properties", {}), schema.get("additionalProperties")
    defaults = {name: entry["default"] for name, entry in known.items() if "default" in entry}
    names = [name for each in written for name in each]
    value = defaults | {_as_written(name, names): entry for name, entry in value.items()}
    for name in value.keys() - known.keys() if others is None else ():
        raise ValueError(unknown("config key", f"{key}{name}", [key + k for k in known]))
    for name in set(schema.get("required", known)) - value.keys():
        raise ValueError(f"Config key {key}{name} is missing.")
    return {
        k: _typed(v, known.get(k, others), f"{key}{k}.", [w[k] for w in written if k in w])
        for k, v in value.items()
    }


def _as_written(value: Any, written: list[Any]) -> str:
    """YAML reads yes as True, 01 as 1 and 1.10 as 1.1, and a class may be named any of them."""
    for text in [] if isinstance(value, str) else written:
        with suppress(yaml.YAMLError):
            if isinstance(text, str) and repr(yaml.safe_load(text)) == repr(value):
                return text
    return str(value)


def _scalar(value: Any, kind: str | None, key: str) -> Any:
    # Nested values from --config arrive as text, and so does YAML's 1e-6.
    if isinstance(value, str) and kind == "boolean":
        return {"true": True, "false": False}.get(value.lower(), value)
    if isinstance(value, str) and re.fullmatch(r"[-+.\deE]+", value):
        with suppress(ValueError):
            value = int(value) if value.isdigit() else float(value)
    if isinstance(value, float) and value != value:
        raise ValueError(f"Config key {key.rstrip('.')}: nan is not a number.")
    # 2 and 2.0 must be one setting, or the same figure would be fitted twice.
    if type(value) is int and kind == "number":
        return float(value)
    whole = isinstance(value, float) and value.is_integer() and kind != "number"
    return int(value) if whole else value
