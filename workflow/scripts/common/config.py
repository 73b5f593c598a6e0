"""Check the workflow's config against its schema."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from imblogit.core.errors import InputError, unknown


def checked(
    config: dict[str, Any], schema_path: Path, files: Iterable[str | Path] = ()
) -> dict[str, Any]:
    """The config with each value in its type, or an InputError that names the key at fault.

    `files` are those that the config was read from, the one that overrides the others first.
    """
    schema, written = yaml.load(schema_path.read_bytes(), yaml.CSafeLoader), []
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


def _typed(value: Any, schema: dict[str, Any], written: list[Any]) -> Any:
    """With the schema's defaults. `written` has what each file says here, all as text."""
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
