"""A choice that the app proposes."""

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Suggestion(Generic[T]):
    value: T
    reason: str  # one sentence
