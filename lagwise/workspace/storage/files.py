"""Writing a file that the user has named."""

import os
from pathlib import Path

from lagwise.errors import SpecError


def write_whole(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a full disk does not cost last month's file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "wb") as file:
                if path.exists():  # a private file stays private
                    draft.chmod(path.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SpecError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
