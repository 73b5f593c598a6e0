"""Messages name an option as their reader would write it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Interface = Literal["python", "command line", "config"]

_interface: ContextVar[Interface] = ContextVar("interface", default="python")


@contextmanager
def called_from(interface: Interface) -> Iterator[None]:
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def option(name: str, value: object = None) -> str:
    """An option, by its name in Python, with the value to give it if there is one.

    >>> option("normalise", False)
    'normalise=False'
    >>> with called_from("command line"):
    ...     option("normalise", False), option("top_features")
    ('--no-normalise', '--top-features')
    """
    interface = _interface.get()
    if interface == "python":
        return f"`{name}`" if value is None else f"{name}={value!r}"
    if interface == "config":
        written = str(value).lower() if isinstance(value, bool) else value
        return f"`{name}`" if value is None else f"`{name}: {written}`"
    flag = name.replace("_", "-")
    if value is False:
        return f"--no-{flag}"
    return f"--{flag}" if value is None or value is True else f"--{flag} {value}"
