"""Check the workflow's config against its schema."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from imblogit.errors import unknown


def checked(config: dict[str, Any], schema_path: Path) -> dict[str, Any]:
    """The config with its numbers as numbers, or a ValueError that names the key at fault.

    Unless the schema says otherwise, a mapping takes exactly the keys that it lists.
    """
    schema = yaml.safe_load(schema_path.read_text(encoding="utf-8"))
    config = _typed(config, schema, "")
    if error := best_match(Draft202012Validator(schema).iter_errors(config)):
        key = ".".join(str(part) for part in error.absolute_path)
        raise ValueError(f"Config key {key}: {error.message}.")
    return config


def _typed(value: Any, schema: dict[str, Any], key: str) -> Any:
    kind = schema.get("type")
    if "properties" in schema and not isinstance(value, dict):
        raise ValueError(f"Config key {key.rstrip('.')}: {value!r} is not a mapping.")
    if isinstance(value, dict):
        known = schema.get("properties", {})
        others = schema.get("additionalProperties")
        for name in value.keys() - known.keys() if others is None else ():
            raise ValueError(unknown("config key", f"{key}{name}", [key + k for k in known]))
        for name in set(schema.get("required", known)) - value.keys():
            raise ValueError(f"Config key {key}{name} is missing.")
        return {k: _typed(v, known.get(k, others), f"{key}{k}.") for k, v in value.items()}
    if isinstance(value, list):
        return [_typed(item, schema.get("items", {}), key) for item in value]
    # Nested values from --config arrive as text, and so does YAML's 1e-6.
    if isinstance(value, str) and kind == "boolean":
        return {"true": True, "false": False}.get(value.lower(), value)
    if isinstance(value, str) and re.fullmatch(r"[-+.\deE]+", value) and kind != "string":
        with suppress(ValueError):
            value = int(value) if value.isdigit() else float(value)
    if isinstance(value, float) and value != value:
        raise ValueError(f"Config key {key.rstrip('.')}: nan is not a number.")
    # 2 and 2.0 must be one setting, or the same figure would be fitted twice.
    if type(value) is int and kind == "number":
        return float(value)
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and kind != "number"
        else value
    )
