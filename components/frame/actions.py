"""What a control does. The browser names an action and its arguments; see assets/events.js."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pydantic import validate_call
from pydantic_core import to_json

Json = dict[str, Any]


class Download(NamedTuple):
    name: str
    content: bytes


class GoTo(NamedTuple):
    href: str


Action = Callable[..., Download | GoTo | None]
A = TypeVar("A", bound=Action)
ACTIONS: dict[str, Action] = {}


def action(function: A) -> A:
    """Makes `function(tab, *arguments)` available to controls, under its own name.

    The arguments travel as JSON, and come back as the types that they are annotated with.
    """
    typed = validate_call(config={"arbitrary_types_allowed": True})(function)
    known = ACTIONS.setdefault(function.__name__, typed)
    assert known.__module__ == function.__module__, f"two actions are called {function.__name__}"
    return function


def as_json(value: Any) -> str:
    return to_json(value, exclude_none=True).decode()
