"""Remembering results, so that threads which want the same one compute it once.

A pickled copy starts empty. cachetools' decorators would need a lock in every object, which could
then not be sent to a worker, and its LRUCache alone would replace only three lines of `Memo`.
"""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class _Slot:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._results: list[Any] = []

    def get(self, compute: Callable[[], T]) -> T:
        with self._lock:
            if not self._results:
                self._results.append(compute())
        return self._results[0]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty: locks do not pickle, and what is remembered can be made again."""
        return _Slot, ()


class Memo:
    """Keeps the most recently used results whose weights fit the capacity, and always the last."""

    def __init__(self, capacity: float) -> None:
        self._capacity = capacity
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[_Slot, float]] = OrderedDict()

    def get(self, key: Any, compute: Callable[[], T], weight: float = 1) -> T:
        with self._lock:
            slot, _ = self._slots.setdefault(key, (_Slot(), weight))
            self._slots.move_to_end(key)
            while len(self._slots) > 1 and sum(w for _, w in self._slots.values()) > self._capacity:
                self._slots.popitem(last=False)
        return slot.get(compute)

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._capacity,)


def remembered(capacity: int) -> Callable[[F], F]:
    """For methods with hashable positional arguments. The results die with their object."""

    def decorate(method: F) -> F:
        @functools.wraps(method)
        def wrapper(self: Any, *arguments: Hashable) -> Any:
            memo = vars(self).setdefault(f"_{method.__name__}_memo", Memo(capacity))
            return memo.get(arguments, lambda: method(self, *arguments))

        return cast(F, wrapper)

    return decorate


class once(Generic[T]):
    """A cached property. Python 3.11's own has one lock for all objects, so tabs would queue."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self._method = method
        self._name = method.__name__
        self.__doc__ = method.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        slot = vars(instance).setdefault(f"_{self._name}_slot", _Slot())
        value = vars(instance)[self._name] = slot.get(lambda: self._method(instance))
        return value
