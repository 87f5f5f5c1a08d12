"""What a control does. The browser names an action and its arguments; see assets/events.js."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lagwise.errors import SpecError


class Download(NamedTuple):
    name: str
    content: bytes


class GoTo(NamedTuple):
    href: str


Action = Callable[..., Download | GoTo | None]
A = TypeVar("A", bound=Action)
ACTIONS: dict[str, Action] = {}


def action(function: A) -> A:
    """Makes `function(tab, *arguments)` available to controls, under its own name."""
    known = ACTIONS.setdefault(function.__name__, function)
    assert known.__module__ == function.__module__, f"two actions are called {function.__name__}"
    return function


def decimal(typed: Any) -> float | None:
    """What was typed into a number field; None if it was emptied."""
    if typed is None or not str(typed).strip():
        return None
    try:
        if math.isfinite(value := float(typed)):
            return value
    except ValueError:
        pass
    raise SpecError(f"{typed} is not a number. Type one such as 12 or 0.5.")


def whole(typed: Any) -> int | None:
    value = decimal(typed)
    if value is not None and value % 1:
        raise SpecError(f"{typed} is not a whole number. Round it.")
    return None if value is None else int(value)
