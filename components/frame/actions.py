"""What a control does. The browser names an action and its arguments; see assets/events.js."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar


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
