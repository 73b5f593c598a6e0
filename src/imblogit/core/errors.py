"""The package's exceptions, and the wording that several messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data, a file or an option cannot be used. The message says why."""


class NotSeparableError(InputError):
    """No hyperplane separates the two classes, so there is no hard margin."""


class PrecisionError(InputError, ArithmeticError):
    """The answer for this input cannot be certified in double precision."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(kind: str, name: str, known: Iterable[object]) -> str:
    """Say that `name` does not exist, with its close matches or else the choices."""
    choices = {str(choice).casefold(): choice for choice in known}
    close = [choices[match] for match in get_close_matches(name.casefold(), choices)]
    if close:
        return f"There is no {kind} {name!r}. Did you mean {listing(close)}?"
    return f"There is no {kind} {name!r}. The choices are: {listing(choices.values()) or 'none'}."
