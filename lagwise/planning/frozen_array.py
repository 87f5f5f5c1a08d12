"""Numbers as an immutable value, which can be compared, hashed and saved bit for bit."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lagwise.errors import SavedFileError

_FLOAT = np.dtype("<f8")


@dataclass(frozen=True)
class FrozenArray:
    shape: tuple[int, ...]
    content: bytes = field(repr=False)  # little-endian doubles, row by row

    def __post_init__(self) -> None:
        size = math.prod(self.shape) * _FLOAT.itemsize
        require_shape(min(self.shape, default=0) >= 0 and size == len(self.content))

    @classmethod
    def of(cls, values: ArrayLike) -> "FrozenArray":
        array = np.asarray(values, _FLOAT)
        return cls(array.shape, array.tobytes())

    @property
    def values(self) -> np.ndarray:
        return np.frombuffer(self.content, _FLOAT).reshape(self.shape)


def require_shape(is_right: bool) -> None:
    if not is_right:
        raise SavedFileError("Some numbers do not fit their labels. Open another copy.")
