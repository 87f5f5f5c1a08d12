"""Writing a file that the user has named."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import psutil

from lagwise.errors import SpecError

DRAFTS: set[Path] = set()  # being written, for a signal handler to remove


def check_writable(path: Path) -> None:
    """So that no work is wasted. The superuser too leaves a read-only file alone."""
    try:
        target = path.resolve()
        folder = next(each for each in target.parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise SpecError(f"Cannot write in {folder}. Check the path and its permissions.")
        if target.exists() and not (
            target.stat().st_mode & stat.S_IWUSR and os.access(target, os.W_OK)
        ):
            raise SpecError(f"{path} is read-only. Make it writable, or write to another file.")
    except (OSError, RuntimeError) as error:  # the latter is a loop of links
        reason = getattr(error, "strerror", error)
        raise SpecError(f"Cannot write {path}: {reason}. Check the path.") from None


def write_whole(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a full disk does not cost last month's file.

    A symbolic link stays, and the file that it points to is written.
    """
    check_writable(path)
    target = path.resolve()
    prefix = f".{target.name}.draft-"
    draft = target.with_name(f"{prefix}{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_orphans(target.parent, prefix)
        DRAFTS.add(draft)
        with open(draft, "wb") as file:
            if target.exists():  # a private file stays private
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise SpecError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
    finally:
        remove_draft(draft)


def remove_draft(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    DRAFTS.discard(draft)


def _remove_orphans(folder: Path, prefix: str) -> None:
    """The drafts of processes that were killed outright."""
    for each in folder.iterdir():
        owner = each.name.removeprefix(prefix)
        if owner != each.name and owner.isdecimal() and not psutil.pid_exists(int(owner)):
            remove_draft(each)
