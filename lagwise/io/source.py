"""The bytes to read."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lagwise.errors import LimitError, ReadError
from lagwise.io.limits import MAX_BYTES, out_of_memory


def too_large(name: str, limit: int = MAX_BYTES) -> LimitError:
    return LimitError(
        f"{name} is larger than the limit of {limit >> 20} MB. "
        "Remove the columns or years that you do not need."
    )


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """A file or pasted text, identified by its name and the hash of its content."""

    name: str
    content: bytes

    @classmethod
    def from_path(cls, path: str | os.PathLike[str], most: int = MAX_BYTES) -> "Source":
        """Reads only enough of a larger file to know that it is too large."""
        try:
            with open(path, "rb") as file:
                return cls(Path(path).name, file.read(most + 1))
        except MemoryError:
            raise out_of_memory() from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise ReadError(f"Cannot open {path}: {reason}. Check the path.") from error

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def is_saved_analysis(self) -> bool:
        return self.name.lower().endswith(".json") or bool(
            re.match(rb'\s*{\s*"format"', self.content)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Source) and (self.name, self.digest) == (other.name, other.digest)

    def __hash__(self) -> int:
        return hash((self.name, self.digest))

    def __repr__(self) -> str:
        return f"Source({self.name!r}, {len(self.content):,} bytes)"
