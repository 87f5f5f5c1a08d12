"""A memo for work in progress, which other visitors' work must not push out."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from lagwise.core.memo import Memo

T = TypeVar("T")


class HeldMemo(Memo):
    """Also finds a result that it has dropped, for as long as anything else holds it."""

    def __init__(self, capacity: float) -> None:
        super().__init__(capacity)
        self._held: WeakValueDictionary[Any, Any] = WeakValueDictionary()

    def get(self, key: Any, compute: Callable[[], T], weight: float = 1) -> T:
        def found() -> T:
            held = self._held.get(key)
            return self._held.setdefault(key, compute()) if held is None else held

        return super().get(key, found, weight)
